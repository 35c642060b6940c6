//go:build real

package gate

import (
	"os"
	"testing"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/metrics/metricstest"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/eval"
)

// newReader stands for the code under test: any [qa.Reader] will do.
func newReader(t *testing.T) qa.Reader {
	t.Helper()
	model, err := encoder.Open(t.Context(), encoder.English, encoder.Options{Precision: encoder.FP32, Progress: os.Stderr})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { model.Close() })
	return qa.NewEncoderReader(model, qa.EncoderOptions{})
}

func TestRealAnswerThatMustHold(t *testing.T) {
	answer, err := newReader(t).Answer(t.Context(), qa.About("How long is the warranty?", "Every lamp has a warranty of five years."))
	if err != nil {
		t.Fatal(err)
	}
	metricstest.ExactMatch(t, answer.Text, "five years")
}

func TestRealScoresAreNoWorse(t *testing.T) {
	runner := eval.Runner{Open: eval.Use(eval.Model{Spans: newReader(t)}), Dir: t.TempDir()}
	report, err := runner.Run(t.Context(), eval.Cell{Data: "testdata/questions.csv", Metrics: []string{"f1", "em"}})
	if err != nil {
		t.Fatal(err)
	}
	metricstest.Baseline(t, "testdata/baseline.json", report.Scores(), 0.01)
}
