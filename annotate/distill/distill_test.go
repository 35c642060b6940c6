package distill_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/span"
)

func TestRunGoesOnAfterACrashAndHoldsDocumentsOut(t *testing.T) {
	dir, o, model := t.TempDir(), options(t), teacher()
	t.Setenv(standIn, "crash")
	if _, err := distill.Run(t.Context(), model.Client(), boats(100), dir, o); err == nil || isModel(dir) {
		t.Fatalf("a crash gave %v", err)
	}
	t.Setenv(standIn, "train")
	paid := len(model.Requests())
	report := must(distill.Run(t.Context(), model.Client(), boats(100), dir, o))
	if diff := cmp.Diff(distill.Split{By: "document", Generated: 160, Validation: 20, Test: 20}, report.Split); diff != "" || len(model.Requests()) != paid {
		t.Error(diff, len(model.Requests())-paid)
	}
	// The student finds every colour, and so answers the questions about other boats too.
	if f1 := report.Test.Metrics["f1"].Value; f1 != 0.5 || report.Threshold == nil || !isModel(dir) {
		t.Errorf("got %v", report)
	}
	tested := map[string]bool{}
	for _, e := range questionsIn(dir, "test.json") {
		tested[e.Context] = true
	}
	for _, e := range questionsIn(dir, "validation.json") {
		if tested[e.Context] {
			t.Errorf("%q is in both parts", e.Context)
		}
	}

	o.Train.Settings.Epochs = 7
	if _, err := distill.Run(t.Context(), model.Client(), boats(100), dir, o); err == nil || !strings.Contains(err.Error(), "to train anew") || !isModel(dir) {
		t.Errorf("other settings gave %v", err)
	}
	must(0, os.RemoveAll(filepath.Join(dir, "training")))
	if again := must(distill.Run(t.Context(), model.Client(), boats(100), dir, o)); again.Training.Settings.Epochs != 7 || len(model.Requests()) != paid {
		t.Errorf("training anew gave %v", again)
	}
}

// ferries are labelled questions. Those whose context has two colours have no answer.
func ferries(name string, n int) (questions []example.Extractive) {
	for i := range n {
		e := example.Extractive{Info: example.Info{ID: fmt.Sprint(name, i)}, Question: "Which colour?", Context: fmt.Sprint("red ", name, i)}
		if i%2 == 0 {
			e.Answers = []example.Answer{{Text: "red", Span: span.Span{End: 3}}}
		} else {
			e.Context += ". Or else a ferry that is green"
		}
		questions = append(questions, e)
	}
	return questions
}

func TestTheThresholdIsInForceInTheFolder(t *testing.T) {
	dir, o := t.TempDir(), options(t)
	o.Validation, o.Test, o.Labelled, o.Staged = ferries("v", 40), ferries("t", 10), ferries("l", 6), true
	report := must(distill.Run(t.Context(), teacher().Client(), boats(5), dir, o))
	if diff := cmp.Diff(distill.Split{Generated: 10, Labelled: 6, Validation: 40, Test: 10, TestGiven: true}, report.Split); diff != "" {
		t.Error(diff)
	}
	if len(report.Training.Stages) != 2 || report.Test.Metrics["f1"].Value != 1 {
		t.Errorf("got %v", report)
	}

	moved := filepath.Join(t.TempDir(), "moved")
	must(0, errors.Join(os.CopyFS(moved, os.DirFS(dir)), os.RemoveAll(filepath.Join(moved, "training"))))
	reader := must(distill.Open(t.Context(), moved))
	defer reader.Close()
	for i, want := range []qa.Status{qa.Answered, qa.NoAnswer} {
		if got := must(reader.Answer(t.Context(), qa.About(o.Test[i].Question, o.Test[i].Context))); got.Status != want {
			t.Errorf("%q: got %+v", o.Test[i].Context, got)
		}
	}

	asked := must(models.OpenReader(t.Context(), moved, models.Options{})) // as the command does
	defer asked.Close()
	home := must(asked.CalibrationHome(t.Context(), models.Corpus{}))
	if found := must(calibrate.Load(home.Path, home.Reader)); found.Threshold != report.Threshold.Threshold {
		t.Errorf("the command finds %+v", found)
	}

	o.Target = 0.99
	if _, err := distill.Run(t.Context(), teacher().Client(), boats(5), dir, o); !errors.Is(err, calibrate.ErrOutOfReach) {
		t.Errorf("too high a target gave %v", err)
	}
}

func TestOpenRefusesAChoiceModel(t *testing.T) {
	if _, err := distill.Open(t.Context(), encodertest.Chooser("blue").Write(t)); err == nil || !strings.Contains(err.Error(), "cannot find a span") {
		t.Errorf("got %v", err)
	}
}

func TestLabelledQuestionsAreMixedInUnlessTheirDocumentIsHeldOut(t *testing.T) {
	o := options(t)
	o.Labelled = ferries("l", 10)
	for i := range o.Labelled {
		o.Labelled[i].Meta = map[string]string{"title": fmt.Sprintf("boat%d.txt", i)}
	}
	report := must(distill.Run(t.Context(), teacher().Client(), boats(10), t.TempDir(), o))
	if diff := cmp.Diff(distill.Split{By: "document", Generated: 16, Labelled: 8, Validation: 3, Test: 3}, report.Split); diff != "" {
		t.Error(diff)
	}
	if stages := report.Training.Stages; len(stages) != 1 || stages[0].Examples != 24 || !strings.Contains(report.String(), "No threshold") {
		t.Errorf("got %v", report)
	}
}

func TestLabelledQuestionsOnTheTestsContextsAreNotLearnt(t *testing.T) {
	o := options(t)
	o.Validation, o.Test, o.Labelled = ferries("v", 4), ferries("l", 4), ferries("l", 10)
	report := must(distill.Run(t.Context(), teacher().Client(), boats(5), t.TempDir(), o))
	if got := report.Split; got.Labelled != 6 || got.Withheld != 4 || report.Training.Stages[0].Examples != got.Generated+6 {
		t.Errorf("got %v", report)
	}
}

func TestWhatWouldFailIsFoundBeforeTheTeacherIsPaid(t *testing.T) {
	full := t.TempDir()
	must(0, os.WriteFile(filepath.Join(full, "report.json"), nil, 0o600))
	for want, spoil := range map[string]func(o *distill.Options, dir *string){
		"needs uv":      func(o *distill.Options, _ *string) { o.Train.Python = "" },
		"cannot train":  func(o *distill.Options, _ *string) { o.Train.Python = "no-such-python" },
		"no-such-base":  func(o *distill.Options, _ *string) { o.Train.Base = "no-such-base" },
		"the target":    func(o *distill.Options, _ *string) { o.Target = 90 },
		"no other task": func(o *distill.Options, _ *string) { o.Annotate.Task = annotate.ClosedBook },
		"already holds": func(_ *distill.Options, dir *string) { *dir = full },
		"multilingual":  func(*distill.Options, *string) {},
	} {
		t.Setenv("PATH", t.TempDir())
		dir, o, model := t.TempDir(), options(t), teacher()
		spoil(&o, &dir)
		documents := datasets.All([]example.Document{{Text: "Човен стоїть біля старої пристані, і він червоний."}})
		if _, err := distill.Run(t.Context(), model.Client(), documents, dir, o); err == nil || !strings.Contains(err.Error(), want) || len(model.Requests()) > 0 {
			t.Errorf("want %q, got %v after %d requests", want, err, len(model.Requests()))
		}
	}
}
