package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/backends/tokenizer/fit"
	"github.com/spanqa/spanqa/backends/tokenizer/tiktoken"
	"github.com/spanqa/spanqa/datasets"
)

type tokensCommand struct {
	Data  []string `arg:"" help:"Texts, folders of them, or data sets; - is standard input."`
	Model []string `short:"m" aliases:"tokenizer" sep:"none" placeholder:"M" help:"A tokenizer: hf:OWNER/NAME[@REVISION], a folder, a file, or openai:NAME. Repeat it to compare. The default is the English reader's, XLM-R's and GPT-4o's."`
	sourceFlags
}

func (*tokensCommand) Help() string {
	return "Example:\n\n\tspanqa tokens notes/ -m hf:google-bert/bert-base-multilingual-cased -m openai:gpt-4o"
}

// A tokensRow is what one tokenizer makes of one corpus.
type tokensRow struct {
	Data  string `json:"data"`
	Model string `json:"model"`
	fit.Result
}

func (c *tokensCommand) Run(ctx context.Context, term *console) error {
	models := c.Model
	if len(models) == 0 {
		models = []string{encoder.English, "hf:FacebookAI/xlm-roberta-base", "openai:gpt-4o"}
	}
	counters := make([]backends.Counter, len(models))
	for i, model := range models {
		var err error
		if counters[i], err = openCounter(ctx, model); err != nil {
			return err
		}
	}
	var rows []tokensRow
	for _, path := range c.Data {
		source, err := c.source(path, term)
		if err != nil {
			return err
		}
		if source.Format == "" && len(c.Field) == 0 && isPlainText(&source) {
			source.Format = datasets.Text
		}
		var report datasets.Report
		results, err := fit.Measure(ctx, fit.Texts(source.Stream(ctx, &report)), counters...)
		if err != nil {
			return err
		}
		term.noteProblems(&report)
		for i, result := range results {
			rows = append(rows, tokensRow{path, models[i], result})
		}
	}
	if term.json {
		return term.printJSON(map[string]any{"results": rows})
	}
	table := tabwriter.NewWriter(term.out, 0, 0, 2, ' ', 0)
	for i, row := range rows {
		if i%len(models) == 0 {
			if i > 0 {
				fmt.Fprintln(table)
			}
			fmt.Fprintf(table, "%s\ttokens\tper word\tchars per token\tunknown\tlongest text\n", row.Data)
		}
		fmt.Fprintf(table, "  %s\t%d\t%.2f\t%.2f\t%.2f%%\t%d\n",
			row.Model, row.Tokens, row.TokensPerWord.Value, row.CharsPerToken, 100*row.Unknown, row.Longest)
	}
	return table.Flush()
}

// isPlainText reports whether a file such as wiki.uk, or standard input, is just text.
// Package datasets takes for a table whatever is not JSON and has no telling name.
func isPlainText(source *datasets.Source) bool {
	switch filepath.Ext(strings.ToLower(source.Path)) {
	case ".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".gz":
		return false
	}
	if source.Reader != nil {
		buffered := bufio.NewReader(source.Reader)
		source.Reader = buffered
		return startsAsText(buffered)
	}
	if info, err := os.Stat(source.Path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(source.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	return startsAsText(bufio.NewReader(file))
}

func startsAsText(r *bufio.Reader) bool {
	head, _ := r.Peek(256)
	return !startOfData.Match(head)
}

// startOfData matches JSON records, Parquet, a workbook, and gzip, whose content is not known yet.
var startOfData = regexp.MustCompile(`^(\x{FEFF}?[\s\[]*\{|PAR1\x15|PK\x03|\x1F)`)

func openCounter(ctx context.Context, model string) (backends.Counter, error) {
	switch kind, name, _ := strings.Cut(model, ":"); kind {
	case "openai":
		return tiktoken.New(name)
	case "llamacpp", "gguf", "ollama", "anthropic", "cohere", "replicate":
		return nil, usagef("the tokenizer of %s is not at hand: name its hf:OWNER/NAME, a folder, a file, or openai:NAME", model)
	default:
		return tokenizer.Open(ctx, model)
	}
}
