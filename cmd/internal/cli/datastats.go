package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

type statsCommand struct {
	Data string `arg:"" help:"A file, a folder, hf:OWNER/NAME/FILE, or - for standard input."`
	sourceFlags
	By      string `placeholder:"COLUMN" help:"Also describe each value of this column."`
	Against string `placeholder:"DATA" help:"List the examples that overlap with this other set."`
}

// description is the result of `data stats`.
type description struct {
	*datasets.Stats
	datasets.Report
	Count   int                `json:"count"` // both have one
	Overlap *datasets.Overlaps `json:"overlap,omitempty"`
}

func (*statsCommand) Help() string {
	return "Example:\n\n\tspanqa data stats test.json --against train.json"
}

func (c *statsCommand) Run(ctx context.Context, term *console) error {
	source, err := c.source(c.Data, term)
	if err != nil {
		return err
	}
	var d description
	examples := source.Stream(ctx, &d.Report)
	if c.Against != "" {
		set, err := source.Load(ctx)
		if err != nil {
			return err
		}
		other, err := c.load(ctx, c.Against, term)
		if err != nil {
			return err
		}
		d.Report, d.Overlap, examples = set.Report, new(datasets.Overlap(set.Examples, other.Examples)), datasets.All(set.Examples)
	}
	if d.Stats, err = datasets.Describe(examples, c.By); err != nil {
		return err
	}
	d.Count = d.Stats.Count
	term.noteProblems(&d.Report)
	if term.json {
		return term.printJSON(d)
	}
	table := tabwriter.NewWriter(term.out, 0, 0, 2, ' ', 0)
	d.print(table)
	d.printGroups(table, c.By)
	return table.Flush()
}

func (d description) print(w io.Writer) {
	line := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "%s\t%s\n", name, value)
		}
	}
	lengths := func(l datasets.Lengths) string {
		if l.Max == 0 {
			return ""
		}
		return fmt.Sprintf("%d to %d, median %d, mean %.1f", l.Min, l.Max, l.Median, l.Mean)
	}
	line("kind", fmt.Sprintf("%s (%s)", d.Kind, d.Layout))
	line("examples", fmt.Sprint(d.Count))
	if d.Kind != example.KindDocument {
		line("answerable", fmt.Sprint(d.Answerable))
		line("unanswerable", fmt.Sprint(d.Unanswerable))
	}
	if d.Contexts > 0 {
		line("contexts", fmt.Sprint(d.Contexts))
	}
	line("context words", lengths(d.ContextWords))
	line("question words", lengths(d.QuestionWords))
	line("answer words", lengths(d.AnswerWords))
	line("question endings", listCounts(d.Endings, "%q"))
	line("options", listCounts(d.Options, "%d"))
	line("key, from 0", listCounts(d.Keys, "%d"))
	line("columns", strings.Join(d.Columns, ", "))
	line("problems", cmp.Or(listCounts(d.Counts, "%s"), "none"))
	if o := d.Overlap; o != nil {
		line("overlap", fmt.Sprintf("%d whole examples, %d by context, %d by question", len(o.Examples), len(o.Contexts), len(o.Questions)))
	}
}

func (d description) printGroups(w io.Writer, column string) {
	if column == "" {
		return
	}
	fmt.Fprintf(w, "\n%s\texamples\tanswerable\tmean question words\tquestion endings\n", column)
	values := slices.Sorted(maps.Keys(d.Groups))
	if !slices.ContainsFunc(values, func(value string) bool { return strings.Trim(value, "0123456789") != "" }) {
		slices.SortStableFunc(values, func(a, b string) int { return len(a) - len(b) }) // 2 before 10
	}
	for _, value := range values {
		g := d.Groups[value]
		fmt.Fprintf(w, "%.60s\t%d\t%d\t%.1f\t%s\n", cmp.Or(strings.Join(strings.Fields(value), " "), "(none)"),
			g.Count, g.Answerable, g.QuestionWords.Mean, listCounts(g.Endings, "%q"))
	}
}

func listCounts[K cmp.Ordered](counts map[K]int, verb string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, fmt.Sprintf(verb+": %d", key, counts[key]))
	}
	return strings.Join(all, ", ")
}
