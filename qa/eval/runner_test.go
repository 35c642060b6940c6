package eval_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/eval"
)

func TestFailedItemsCountAsWrongAndAreRetried(t *testing.T) {
	dir, cell := t.TempDir(), eval.Cell{Examples: append(lockers(3), extractive("none", "Locker 3 is gone.", "Colour of locker 3?", ""))}
	flaky := &backendtest.Driver{OnGenerate: func(_ context.Context, req backends.Request) (backends.Reply, error) {
		if lockerOf(req.Prompt.Text())%2 == 1 {
			return backends.Reply{}, &backends.Error{Kind: backends.ErrBadReply}
		}
		return backends.Reply{Text: "red"}, nil
	}}
	report, err := runner(flaky, dir).Run(t.Context(), cell)
	if !errors.Is(err, eval.ErrIncomplete) || report.Statuses[eval.Failed] != 2 || results(t, dir)[1].Error == "" {
		t.Fatal(report, err)
	}
	wantScores(t, report, map[string]float64{"f1": 0.5, "unanswerable_em": 0, "well_formed": 0.5})

	mended := keyed(map[string]string{"Colour": "red", "locker 3": "<no-answer>"})
	if wantScores(t, mustRun(t, mended, dir, cell), map[string]float64{"f1": 1}); len(mended.Requests()) != 2 {
		t.Errorf("the second run made %d calls", len(mended.Requests()))
	}
}

// paid returns a model whose every reply costs a cent.
func paid(budget *float64) (*backendtest.Driver, eval.Opener) {
	model := &backendtest.Driver{Model: backends.Model{Name: "paid"}, OnGenerate: func(context.Context, backends.Request) (backends.Reply, error) {
		return backends.Reply{Text: "red", Usage: backends.Usage{InputTokens: 50, OutputTokens: 100}}, nil
	}}
	return model, eval.Use(eval.Model{Client: backends.New(model, backends.Options{Budget: budget, Prices: backends.Prices{"test:paid": {Output: 100}}})})
}

func TestASpentBudgetStopsARunThatThenGoesOn(t *testing.T) {
	dir, calls, runs := t.TempDir(), 0, 0
	for finished := false; !finished; runs++ {
		model, open := paid(new(0.1))
		report, err := eval.Runner{Open: open, Dir: dir}.Run(t.Context(), eval.Cell{Examples: lockers(20)})
		if calls, finished = calls+len(model.Requests()), err == nil; !finished && !errors.Is(err, backends.ErrBudget) || runs > 20 {
			t.Fatal(err)
		}
		if finished && report.Usage.Cost.String() != "$0.200000" {
			t.Errorf("the cost is %v", report.Usage.Cost)
		}
	}
	if calls != 20 || runs < 3 {
		t.Errorf("%d calls in %d runs", calls, runs)
	}
}

func TestDryRunCallsNothing(t *testing.T) {
	model, open := paid(nil)
	model.OnCount = func(backends.Request) int { return 30 }
	forecasts, err := eval.Runner{Open: open}.DryRun(t.Context(), eval.Cell{Examples: lockers(1000), Shots: 1})
	if err != nil || len(model.Requests()) > 0 {
		t.Fatal(err, model.Requests())
	}
	f := eval.Total(forecasts)
	if got := fmt.Sprint(f.Calls, f.InputTokens, f.MaxOutputTokens, f.MinCost, f.MaxCost); got != "1000 30000 256000 $0.00 $25.60" || strings.Count(f.Prompt, "Colour") != 2 {
		t.Errorf("got %s, and the prompt %s", got, f.Prompt)
	}
}

func TestWhatDecidesTheRepliesIsNeverMixed(t *testing.T) {
	dir, model := t.TempDir(), always("red")
	mustRun(t, model, dir, eval.Cell{Examples: lockers(4), Limit: 2})
	before := read(t, dir, "report.json")

	retrained := always("red")
	retrained.Model.Revision = "2"
	for want, test := range map[string]struct {
		model *backendtest.Driver
		cells []eval.Cell
	}{
		"shots was unset and is now 1": {model, []eval.Cell{{Examples: lockers(4), Shots: 1}}},
		"system was unset":             {model, []eval.Cell{{Examples: lockers(4), Style: prompt.Style{System: "Be brief."}}}},
		`data was "4 examples`:         {model, []eval.Cell{{Examples: append(lockers(3), extractive("3", "It is red.", "Which?", "red"))}}},
		`is now "test:script@2"`:       {retrained, []eval.Cell{{Examples: lockers(4)}}},
		"is not this run's":            {model, []eval.Cell{{Examples: lockers(3)}, {Examples: lockers(2)}}},
	} {
		if _, err := runner(test.model, dir).Run(t.Context(), test.cells...); !errors.Is(err, eval.ErrChanged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if read(t, dir, "report.json") != before {
		t.Error("a refused run changed the report")
	}
	report := mustRun(t, model, dir, eval.Cell{Examples: lockers(4), Metrics: []string{"chrf"}})
	if wantScores(t, report, map[string]float64{"chrf": 1}); len(model.Requests()) != 4 {
		t.Errorf("a higher limit and other metrics took %d calls in all", len(model.Requests()))
	}
}

func TestOtherPeoplesFilesAreNotReplaced(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "results.csv", "mine")
	if _, err := runner(always("red"), dir).Run(t.Context(), eval.Cell{Examples: lockers(1)}); err == nil || read(t, dir, "results.csv") != "mine" {
		t.Errorf("got %v", err)
	}
}

func TestAGridGrowsAndKeepsSecretsOut(t *testing.T) {
	dir, model := t.TempDir(), always("red")
	var grid eval.Grid
	for _, shots := range [][]any{{0, 1}, {0, 1, 2}} {
		err := errors.Join(grid.Set("shots", shots...), grid.Set("model",
			"llamacpp:hunter2@a,http://me:hunter2@b/?key=hunter2,me:hunter2@c", "vllm:owner/name@me:hunter2@d"))
		cells, cellsErr := grid.Cells()
		if err = errors.Join(err, cellsErr); err != nil {
			t.Fatal(err)
		}
		for i := range cells {
			cells[i].Examples = lockers(3)
		}
		if report := mustRun(t, model, dir, cells...); report.Count != 6*len(shots) || len(model.Requests()) != report.Count {
			t.Errorf("%d items took %d calls", report.Count, len(model.Requests()))
		}
	}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(path+read(t, path), "hunter2") {
			t.Errorf("%s has the password", path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestHostileTextStaysTextInEveryReport(t *testing.T) {
	const script, formula = "</script><script>alert(1)</script>\x1b[2J", "=cmd|' /C calc'!A0"
	e := example.FreeText{Info: example.Info{ID: formula, Meta: map[string]string{"subject": script, "=x": formula}}, Question: script, Answers: []string{formula}}
	dir := t.TempDir()
	report := mustRun(t, always(formula+script), dir,
		eval.Cell{Model: script, Place: []eval.Label{{Axis: "variant", Value: "=" + script}}, Examples: []example.Example{e}, By: []string{"subject", "=x"}})
	if page := read(t, dir, "report.html"); strings.Contains(page, "<script>alert") || !strings.Contains(page, "alert(1)") {
		t.Error("the page has the script, or lacks its text")
	}
	for _, name := range []string{"report.csv", report.Cells[0].Folder + "/results.csv"} {
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(read(t, dir, name), "\uFEFF"))).ReadAll()
		if err != nil || len(rows) < 2 {
			t.Fatal(rows, err)
		}
		for _, row := range rows {
			if strings.Contains("\n"+strings.Join(row, "\n"), "\n=") {
				t.Errorf("%s has a formula in %q", name, row)
			}
		}
	}
	var table strings.Builder
	if err := errors.Join(report.WriteTable(&table), report.Cells[0].WriteTable(&table)); err != nil || strings.Contains(table.String(), "\x1b") {
		t.Errorf("%q: %v", &table, err)
	}
}

func TestDataThatCanBeReadOnceServesAWholeGrid(t *testing.T) {
	cell := eval.Cell{Data: "piped.csv"}
	cell.Read.Reader = strings.NewReader("question,answer\nColour?,red\n")
	if report := mustRun(t, always("red"), t.TempDir(), cell, cell); report.Statuses["answered"] != 2 {
		t.Errorf("got %+v", report)
	}
}
