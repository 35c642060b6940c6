package train

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/encodertest"
)

func standInOptions(t *testing.T) Options {
	t.Helper()
	t.Setenv(standIn, "finish")
	return Options{Base: encodertest.Keywords(words...).Write(t), Python: os.Args[0]}
}

func trainIn(ctx context.Context, options Options, data Data, dir string) (*Report, error) {
	trainer, err := New(ctx, options)
	if err != nil {
		return nil, err
	}
	return trainer.Run(ctx, data, dir)
}

func isModel(t *testing.T, dir string) bool {
	t.Helper()
	model, err := encoder.Open(t.Context(), dir, encoder.Options{})
	if err == nil {
		model.Close()
	}
	return err == nil
}

func TestAFinishedJobIsAModel(t *testing.T) {
	options, dir := standInOptions(t), t.TempDir()
	options.Settings = Settings{Checkpoints: new(2), HoldOut: new(0.2)}
	var steps []Step
	options.OnStep = func(s Step) { steps = append(steps, s) }
	absent := example.Extractive{Info: example.Info{ID: "absent"}, Question: "what", Context: "the boat", Answers: []example.Answer{{Text: "red"}}}
	data := Data{Train: Mix(stream(boats(50, 1)...), stream(absent)), Then: stream(boats(10, 2)...)}
	report, err := trainIn(t.Context(), options, data, dir)
	if err != nil {
		t.Fatal(err)
	}

	if diff := cmp.Diff([]Step{{1, 1, 2, 0.5, 3}, {2, 1, 2, 0.5, 3}}, steps); diff != "" {
		t.Error(diff)
	}
	first, held := report.Stages[0], report.HeldOut.Examples
	if first.Examples+report.Stages[1].Examples+held != 60 || held < 5 || held > 20 || !strings.Contains(report.String(), `1 dropped as not_span, such as "absent"`) {
		t.Errorf("the counts are off:\n%v", report)
	}
	if diff := cmp.Diff([]Point{{Step: 10, Epoch: 1, Loss: new(2.0)}}, first.Curve); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"checkpoints/step-2", "checkpoints/step-10", "checkpoints/step-12", "checkpoints/step-20"}, report.Checkpoints); diff != "" {
		t.Error(diff)
	}
	if !isModel(t, dir) || !isModel(t, filepath.Join(dir, "checkpoints", "step-12")) || exists(dir, "unfinished") {
		t.Error("the folder is not just the models")
	}

	t.Setenv(standIn, "crash")
	again, err := trainIn(t.Context(), options, data, dir)
	if diff := cmp.Diff(report, again); err != nil || diff != "" {
		t.Errorf("running it again: %v\n%s", err, diff)
	}
	data.Then = nil
	if _, err := trainIn(t.Context(), options, data, dir); !errors.Is(err, ErrChanged) || !isModel(t, dir) {
		t.Errorf("other data in the same folder: %v", err)
	}
}

func TestTrainingSeesNoContextOfTheValidationSet(t *testing.T) {
	data := Data{
		Train:      stream(marked("shared", "what colour", "the [red]\n boat "), marked("own", "what colour", "our [grey] boat")),
		Validation: stream(marked("judged", "what is red", "the red [boat]")),
	}
	report, err := trainIn(t.Context(), standInOptions(t), data, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[Reason][]string{InValidation: {"shared"}}, report.Stages[0].Dropped); diff != "" || report.Stages[0].Examples != 1 {
		t.Error(diff, report)
	}
}

func TestAFailedJobIsNoModelAndCanBeTriedWithOtherSettings(t *testing.T) {
	options, dir, data := standInOptions(t), t.TempDir(), Data{Train: stream(boats(5, 1)...)}
	for behaviour, want := range map[string]string{"crash": "RuntimeError: out of memory in stage-1", "diverge": "not finite at step 2", "stop": "by another host"} {
		t.Setenv(standIn, behaviour)
		options.Settings.Epochs++
		if _, err := trainIn(t.Context(), options, data, dir); err == nil || !strings.Contains(err.Error(), want) || exists(dir, "config.json") {
			t.Errorf("%s: got %v", behaviour, err)
		}
	}
	t.Setenv(standIn, "finish")
	options.Settings.Epochs++
	if _, err := trainIn(t.Context(), options, data, dir); err != nil {
		t.Error(err)
	}
}

func TestACancelledJobKeepsItsSettings(t *testing.T) {
	options, dir, data := standInOptions(t), t.TempDir(), Data{Train: stream(boats(5, 1)...)}
	t.Setenv(standIn, "wait")
	ctx, cancel := context.WithCancel(t.Context())
	options.OnStep = func(Step) {
		if _, err := trainIn(t.Context(), options, data, dir); !errors.Is(err, batch.ErrBusy) {
			t.Errorf("a second job in the folder: %v", err)
		}
		cancel()
	}
	if _, err := trainIn(ctx, options, data, dir); !errors.Is(err, context.Canceled) || exists(dir, "config.json") {
		t.Fatalf("got %v", err)
	}
	t.Setenv(standIn, "finish")
	options.OnStep, options.Settings.Rate = nil, 0.5
	if _, err := trainIn(t.Context(), options, data, dir); !errors.Is(err, ErrChanged) || !strings.Contains(err.Error(), "rate") {
		t.Errorf("with another rate: %v", err)
	}
}

// A watcher is called with what is written to it.
type watcher func(string)

func (w watcher) Write(text []byte) (int, error) { w(string(text)); return len(text), nil }

func TestAJobThatHasNothingToSaveIsCancelledAtOnce(t *testing.T) {
	options := standInOptions(t)
	t.Setenv(standIn, "hang")
	ctx, cancel := context.WithCancel(t.Context())
	options.Progress = watcher(func(line string) {
		if line == "training on cpu fp32\n" {
			cancel()
		}
	})
	began := time.Now()
	if _, err := trainIn(ctx, options, Data{Train: stream(boats(5, 1)...)}, t.TempDir()); !errors.Is(err, context.Canceled) || time.Since(began) >= timeToSave {
		t.Errorf("got %v after %v", err, time.Since(began))
	}
}

func TestAJobThatWasKilledWhileMovingItsFilesIsFinishedByTheNext(t *testing.T) {
	options, dir, data := standInOptions(t), t.TempDir(), Data{Train: stream(boats(5, 1)...)}
	obstacle := filepath.Join(dir, "vocab.txt")
	options.OnStep = func(Step) { _ = os.MkdirAll(filepath.Join(obstacle, "full"), 0o700) }
	if _, err := trainIn(t.Context(), options, data, dir); err == nil || !exists(dir, "model.safetensors") || exists(dir, "config.json") {
		t.Fatalf("got %v", err)
	}
	t.Setenv(standIn, "crash")
	if err := os.RemoveAll(obstacle); err != nil {
		t.Fatal(err)
	}
	if _, err := trainIn(t.Context(), options, data, dir); err != nil || !isModel(t, dir) {
		t.Errorf("got %v", err)
	}
}

func TestBadJobsFailBeforePythonRuns(t *testing.T) {
	options := standInOptions(t)
	t.Setenv(standIn, "crash")
	some, drafts := stream(boats(5, 1)...), t.TempDir()
	if err := os.Mkdir(filepath.Join(drafts, "unfinished"), 0o700); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]struct {
		data Data
		dir  string
	}{
		"already holds a config.json":            {Data{Train: some}, options.Base},
		"unfinished is not a job's":              {Data{Train: some}, drafts},
		"takes extractive examples, and 7 is":    {Data{Train: stream(example.Document{Info: example.Info{ID: "7"}})}, t.TempDir()},
		"nothing to train on: 0 examples in 0":   {Data{Train: stream(marked("1", "", "[red]"))}, t.TempDir()},
		"nothing is held out to judge the model": {Data{Train: some, Validation: Mix()}, t.TempDir()},
	} {
		if _, err := trainIn(t.Context(), options, c.data, c.dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMissingPythonIsOneLineOnWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for python, want := range map[string]string{"": "pip install uv", "python9": "pip install accelerate=="} {
		_, err := New(t.Context(), Options{Base: "unread", Python: python})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v", python, err)
		}
	}
}
