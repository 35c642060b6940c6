package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

type dataCommand struct {
	Stats     statsCommand     `cmd:"" help:"Describe a data set, and list its problems."`
	Convert   convertCommand   `cmd:"" help:"Write a data set in another format."`
	Clean     cleanCommand     `cmd:"" help:"Tidy quiz questions, and remove duplicates and contradictions."`
	Sample    sampleCommand    `cmd:"" help:"Draw examples at random, equally from each category."`
	Split     splitCommand     `cmd:"" help:"Divide a data set into training, validation and test sets."`
	Translate translateCommand `cmd:"" help:"Have a language model translate a data set, and check that its answers still fit."`
}

// inOut are the arguments of a command that makes one file of another.
type inOut struct {
	In  string `arg:"" help:"A file, a folder, hf:OWNER/NAME/FILE, or - for standard input."`
	Out string `arg:"" help:"A .json (SQuAD 2.0), .jsonl, .parquet, .csv, .tsv or .xlsx file."`
	sourceFlags
}

// Validate is called by the parser. No result holds all of its input, be it only a workbook's other sheets.
func (c *inOut) Validate() error {
	in, _ := os.Stat(c.In)
	if out, _ := os.Stat(c.Out); os.SameFile(in, out) {
		return errors.New("the result would replace the original: name another file")
	}
	return nil
}

// written is the result of writing a file.
type written struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

func (w written) String() string { return fmt.Sprintf("%s: %d examples", w.Path, w.Count) }

func writeExamples(ctx context.Context, path string, examples []example.Example) (written, error) {
	return written{path, len(examples)}, datasets.Write(ctx, path, datasets.All(examples))
}

// printResult prints the result as JSON if that was asked for, and else the text.
func (c *console) printResult(result any, text string) error {
	if c.json {
		return c.printJSON(result)
	}
	_, err := fmt.Fprintln(c.out, text)
	return err
}

type convertCommand struct{ inOut }

func (*convertCommand) Help() string {
	return "Example:\n\n\tspanqa data convert quiz.xlsx quiz.jsonl"
}

func (c *convertCommand) Run(ctx context.Context, term *console) error {
	source, err := c.source(c.In, term)
	if err != nil {
		return err
	}
	report, err := source.Convert(ctx, c.Out)
	if err != nil {
		return err
	}
	term.noteProblems(&report)
	return term.printResult(struct {
		Path string `json:"path"`
		datasets.Report
	}{c.Out, report}, written{c.Out, report.Count}.String())
}

type cleanCommand struct {
	inOut
	LevelColumn string   `placeholder:"COLUMN" help:"The column whose mean merged duplicates get (default: level)."`
	Levels      []string `placeholder:"LEVEL" help:"Its values from the lowest, if they are not numbers."`
}

func (*cleanCommand) Help() string {
	return "Example:\n\n\tspanqa data clean quiz.csv clean.csv --levels easy,medium,hard"
}

func (c *cleanCommand) Run(ctx context.Context, term *console) error {
	set, err := c.load(ctx, c.In, term)
	if err != nil {
		return err
	}
	kept, done, err := datasets.Clean(set.Examples, datasets.CleanOptions{LevelColumn: c.LevelColumn, Levels: c.Levels})
	if err != nil {
		return err
	}
	file, err := writeExamples(ctx, c.Out, kept)
	if err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("%v of %d; %d tidied", file, len(set.Examples), len(done.Edited))}
	for _, ids := range done.Merged {
		lines = append(lines, fmt.Sprintf("merged into %s: %s", ids[0], strings.Join(ids[1:], ", ")))
	}
	for _, ids := range done.Conflicts {
		lines = append(lines, "deleted, as their answers differ: "+strings.Join(ids, ", "))
	}
	return term.printResult(struct {
		written
		datasets.Cleaning
	}{file, done}, strings.Join(lines, "\n"))
}

type sampleCommand struct {
	inOut
	Count int    `short:"n" required:"" placeholder:"N" help:"How many examples to draw, in all."`
	By    string `placeholder:"COLUMN" help:"Draw equally from each value of this column."`
	Seed  int64  `placeholder:"N" help:"The same seed gives the same sample."`
}

func (*sampleCommand) Help() string {
	return "Example:\n\n\tspanqa data sample mmlu/test sample.jsonl --count 200 --by subject"
}

func (c *sampleCommand) Run(ctx context.Context, term *console) error {
	set, err := c.load(ctx, c.In, term)
	if err != nil {
		return err
	}
	drawn, err := datasets.Sample(set.Examples, datasets.SampleOptions{Count: c.Count, By: c.By, Seed: c.Seed})
	if err != nil {
		return err
	}
	file, err := writeExamples(ctx, c.Out, drawn)
	if err != nil {
		return err
	}
	return term.printResult(file, file.String())
}

type splitCommand struct {
	In  string `arg:"" help:"A file, a folder, hf:OWNER/NAME/FILE, or - for standard input."`
	Dir string `arg:"" help:"The folder for the files train, validation and test."`
	sourceFlags
	Shares     []float64 `default:"80,10,10" help:"The sizes of the parts. Two give train and test."`
	GroupBy    string    `placeholder:"COLUMN" help:"Keep each value of this column in one part (default: each context)."`
	StratifyBy string    `placeholder:"COLUMN" help:"Divide each value of this column by the shares."`
	Seed       int64     `placeholder:"N" help:"The same seed gives the same split."`
	To         string    `enum:"json,jsonl,parquet,csv,tsv,xlsx" default:"jsonl" help:"The format to write."`
}

func (*splitCommand) Help() string {
	return "Example:\n\n\tspanqa data split pairs.json parts --shares 90,10 --group-by title"
}

func (c *splitCommand) Run(ctx context.Context, term *console) error {
	names := map[int][]string{2: {"train", "test"}, 3: {"train", "validation", "test"}}[len(c.Shares)]
	if names == nil {
		return usagef("--shares takes two or three numbers, such as 80,10,10")
	}
	set, err := c.load(ctx, c.In, term)
	if err != nil {
		return err
	}
	parts, err := datasets.Split(set.Examples, datasets.SplitOptions{Shares: c.Shares, GroupBy: c.GroupBy, StratifyBy: c.StratifyBy, Seed: c.Seed})
	if err != nil {
		return err
	}
	// Parts of two different splits would overlap, and one of them may be the input.
	for _, name := range []string{"train", "validation", "test"} {
		path := filepath.Join(c.Dir, name+"."+c.To)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists already: remove the earlier split, or choose another folder", path)
		}
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return err
	}
	files := map[string]written{}
	var lines []string
	for i, name := range names {
		file, err := writeExamples(ctx, filepath.Join(c.Dir, name+"."+c.To), parts[i])
		if err != nil {
			for _, earlier := range files {
				os.Remove(earlier.Path)
			}
			return err
		}
		files[name], lines = file, append(lines, file.String())
	}
	return term.printResult(files, strings.Join(lines, "\n"))
}
