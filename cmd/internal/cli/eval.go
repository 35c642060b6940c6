package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/qa/eval"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/models/evalmodels"
)

type evalCommand struct {
	Data        []string `arg:"" optional:"" help:"A file, a folder, hf:OWNER/NAME/FILE, or - for standard input. Several make a grid."`
	Out         string   `placeholder:"DIR" help:"The run's folder. The same command goes on in it."`
	Config      string   `placeholder:"F.yaml" help:"Settings, or a grid of them. Flags override it."`
	DryRun      bool     `help:"Show a prompt, and estimate the tokens and the cost."`
	Batch       bool     `help:"Send the calls as OpenAI's or Anthropic's batch jobs: half the price, and up to a day."`
	Concurrency uint16   `placeholder:"N" help:"How many items to ask at once. The default suits the model."`

	gridFlags
	clientFlags
	sourceFlags
}

func (*evalCommand) Help() string {
	return "Examples:\n\n" +
		"\tspanqa eval dev.json --model hf:deepset/tinyroberta-squad2 --out runs/tiny\n" +
		"\tspanqa eval dev.json --model llamacpp:localhost:8080 --lang uk --shots 0,2,4 --shots-from train.json --out runs/shots"
}

func (c *evalCommand) Run(ctx context.Context, term *console) error {
	if c.Out == "" && !c.DryRun {
		return usagef("name the run's folder with --out")
	}
	cells, err := c.cells(term)
	if err != nil {
		return asUsage(err)
	}
	runner := eval.Runner{Open: c.opener(term, nil), Dir: c.Out, Concurrency: int(c.Concurrency), Progress: term.notes, Batch: c.Batch}
	if c.DryRun {
		forecasts, err := runner.DryRun(ctx, cells...)
		if err != nil {
			return asUsage(err)
		}
		return printForecasts(forecasts, term)
	}
	if term.cluster != nil {
		return asUsage(c.submit(ctx, term, runner, cells))
	}
	if err := checkCollected(c.Out); err != nil {
		return err
	}
	report, err := runner.Run(ctx, cells...)
	return errors.Join(printReport(report, term), asUsage(err))
}

// opener opens models that share the budget of payer or, if that is nil, the flags' own.
func (f clientFlags) opener(term *console, payer *backends.Client) eval.Opener {
	options := f.options()
	options.Client.BudgetOf, options.Pool.Notify = payer, term.noteLine
	options.Encoder = encoder.Options{Progress: term.notes}
	return evalmodels.Opener(options)
}

func printReport(report *eval.Report, term *console) error {
	if report == nil {
		return nil
	}
	notes := report.Notes
	for _, cell := range report.Cells {
		notes = append(notes, cell.Notes...)
	}
	term.noteOnce(notes)
	if term.json {
		return term.printJSON(report)
	}
	return report.WriteTable(term.out)
}

// asUsage marks an error in the settings as one of usage.
func asUsage(err error) error {
	if errors.Is(err, eval.ErrOptions) || errors.Is(err, models.ErrBadSpec) {
		return usageError{err}
	}
	return err
}

func (c *evalCommand) cells(term *console) (cells []eval.Cell, err error) {
	grid := new(eval.Grid)
	if c.Config != "" {
		if grid, err = eval.ReadGrid(c.Config); err != nil {
			return nil, err
		}
	}
	read, err := c.source("", term)
	if err != nil {
		return nil, err
	}
	if err := c.override(grid, c.Data, read); err != nil {
		return nil, err
	}
	if cells, err = grid.Cells(); err != nil {
		return nil, err
	}
	for i := range cells {
		if cells[i].Data == "-" {
			cells[i].Data, cells[i].Read.Reader = "standard input", term.in
		}
	}
	return cells, nil
}

// noteOnce tells the user each of the notes, however often it is listed.
func (c *console) noteOnce(notes []string) {
	told := map[string]bool{}
	for _, note := range notes {
		if !told[note] {
			c.note("%s", note)
		}
		told[note] = true
	}
}

func printForecasts(forecasts []eval.Forecast, term *console) error {
	total, notes := eval.Total(forecasts), []string{}
	for _, f := range forecasts {
		notes = append(notes, f.Notes...)
	}
	term.noteOnce(notes)
	if term.json {
		return term.printJSON(struct {
			eval.Forecast
			Cells []eval.Forecast `json:"cells"`
		}{total, forecasts})
	}
	if total.Prompt != "" {
		fmt.Fprintf(term.out, "%s\n\n", strings.ReplaceAll(total.Prompt, "\x1b", `\x1b`))
	}
	table := tabwriter.NewWriter(term.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "cell\tmethod\titems\tcalls\ttokens in\ttokens out\tcost")
	if len(forecasts) > 1 {
		forecasts = append(forecasts, total)
	}
	for _, f := range forecasts {
		cost := f.MinCost.String()
		if f.MaxCost != f.MinCost && !f.MaxCost.Unknown {
			cost += " to " + f.MaxCost.String()
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\tup to %d\t%s\n", f.Name, f.Method, f.Count, f.Calls, f.InputTokens, f.MaxOutputTokens, cost)
	}
	return table.Flush()
}
