package eval_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/eval"
)

func TestANewAxisRepeatsNoCall(t *testing.T) {
	dir, model := t.TempDir(), always("red")
	var grid eval.Grid
	for _, axis := range []struct {
		key    string
		values []any
		cells  int
	}{{"lang", []any{"de"}, 1}, {"shots", []any{0, 1}, 2}, {"temperature", []any{0, 0.5}, 4}, {"instruction_lang", []any{"en", "native"}, 8}} {
		err := grid.Set(axis.key, axis.values...)
		cells, cellsErr := grid.Cells()
		if err = errors.Join(err, cellsErr); err != nil {
			t.Fatal(err)
		}
		for i := range cells {
			cells[i].Examples = lockers(3)
		}
		if report := mustRun(t, model, dir, cells...); report.Usage.Calls != 3*axis.cells || len(model.Requests()) != 3*axis.cells {
			t.Errorf("with %s: %d calls reported, and %d made in all", axis.key, report.Usage.Calls, len(model.Requests()))
		}
	}
}

// down is a model whose server does not answer.
type down struct{ *backendtest.Driver }

func (down) Describe(context.Context) (backends.Model, error) {
	return backends.Model{}, &backends.Error{Kind: backends.ErrUnreachable}
}

func TestRescoringNeedsNoServer(t *testing.T) {
	cell := eval.Cell{Model: "mine", Examples: lockers(3), Limit: 2}
	offline := eval.Runner{Open: eval.Use(eval.Model{Client: backends.New(down{always("")}, backends.Options{Attempts: 1})}), Dir: t.TempDir()}
	mustRun(t, always("red"), offline.Dir, cell)

	cell.Metrics = []string{"chrf"}
	report, err := offline.Run(t.Context(), cell)
	if err != nil || !strings.Contains(strings.Join(report.Notes, ""), "could not be reached") {
		t.Fatal(report, err)
	}
	wantScores(t, report, map[string]float64{"chrf": 1})

	more, other := cell, cell
	more.Limit, other.Model = 3, "another"
	for _, cell := range []eval.Cell{more, other} {
		if _, err := offline.Run(t.Context(), cell); !errors.Is(err, backends.ErrUnreachable) {
			t.Errorf("%s, limit %d: got %v", cell.Model, cell.Limit, err)
		}
	}
}

func TestAReaderWithoutARevisionIsNeverTakenForAnEarlierOne(t *testing.T) {
	reader, err := qa.NewLLMReader(t.Context(), always("red").Client(), qa.LLMOptions{})
	if err != nil {
		t.Fatal(err)
	}
	runner, cell := eval.Runner{Open: eval.Use(eval.Model{Spans: reader}), Dir: t.TempDir()}, eval.Cell{Examples: lockers(1)}
	if _, err := runner.Run(t.Context(), cell, cell); err != nil {
		t.Fatal(err)
	}
	if _, err := runner.Run(t.Context(), cell, cell); !errors.Is(err, eval.ErrChanged) || !strings.Contains(err.Error(), "Revision") {
		t.Errorf("got %v", err)
	}
}

func TestAKeyWithNoEffectIsAnError(t *testing.T) {
	model, quizzes := scorer(func(string) float64 { return -1 }), []example.Example{quiz("a", "1", 2)}
	model.OnGenerate = always("A").OnGenerate
	warm := eval.Cell{Examples: quizzes, Method: eval.Cloze, Settings: qa.Settings{Temperature: new(0.7)}}
	for want, cell := range map[string]eval.Cell{
		"temperature has no effect with the method cloze; it is for span, text, generate, open": warm,

		"per has no effect with the method generate":       {Examples: quizzes, Method: eval.Generate, Per: qa.PerToken},
		"decoding has no effect with the method text":      {Examples: lockers(1), Method: eval.Text, Decoding: qa.Aligned},
		"window has no effect with the method span":        {Examples: lockers(1), Window: 64},
		"system has no effect with the method perplexity":  {Examples: lockers(1), Method: eval.Perplexity, Style: prompt.Style{System: "Hi."}},
		"phrases has no effect unless the task is key_phr": {Examples: lockers(1), Task: eval.Explain, Phrases: 3},
	} {
		_, err := runner(model, t.TempDir()).Run(t.Context(), cell)
		_, dryErr := runner(model, "").DryRun(t.Context(), cell)
		if !errors.Is(err, eval.ErrOptions) || !strings.Contains(err.Error(), want) || !errors.Is(dryErr, eval.ErrOptions) || len(model.Requests()) > 0 {
			t.Errorf("got %v and %v, want %s", err, dryErr, want)
		}
	}
	written := warm
	written.Method = eval.Generate
	mustRun(t, model, t.TempDir(), warm, written) // it has an effect in one cell
}
