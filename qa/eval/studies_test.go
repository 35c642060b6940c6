package eval_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa/eval"
)

func TestEveryStudyRuns(t *testing.T) {
	files, err := filepath.Glob("../../examples/studies/*.yaml")
	if err != nil || len(files) != 5 {
		t.Fatal(files, err)
	}
	model := scorer(func(string) float64 { return -1 })
	model.OnGenerate = always("A").OnGenerate
	model.OnChoose = func(_ context.Context, _ backends.Request, labels []string) (backends.Reply, error) {
		return backends.Reply{Probabilities: append(make([]float64, len(labels)-1), 1)}, nil
	}
	for _, file := range files {
		grid, err := eval.ReadGrid(file)
		if err != nil {
			t.Fatal(err)
		}
		cells, err := grid.Cells()
		if err != nil {
			t.Fatal(err)
		}
		forecasts, err := runner(model, "").DryRun(t.Context(), cells...)
		if err != nil {
			t.Errorf("%s: %v", file, err)
		}
		for _, f := range forecasts {
			if f.Calls < f.Count {
				t.Errorf("%s, %s: only %d calls for %d items", file, f.Name, f.Calls, f.Count)
			}
		}
		for _, cell := range cells { // as when flags choose one
			if _, err := runner(model, "").DryRun(t.Context(), cell); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
		report := mustRun(t, model, t.TempDir(), cells...)
		if want := eval.Total(forecasts).Count; report.Count != want {
			t.Errorf("%s: %d items were asked, and %d forecast", file, report.Count, want)
		}
	}
}
