//go:build real

package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/internal/realtest"
	"github.com/spanqa/spanqa/qa"
)

// tinyOptions start from a one-layer BERT whose weights transformers draws at random.
func tinyOptions(t *testing.T, task Task) Options {
	t.Helper()
	t.Setenv("OMP_NUM_THREADS", "1")
	base := encodertest.Keywords(words...)
	base.Config["vocab_size"], base.Config["architectures"] = 4+len(words), []string{"BertForMaskedLM"}
	base.Tensors = map[string]encodertest.Tensor{"bert.embeddings.LayerNorm.beta": encodertest.Zeros(32)} // as the first BERTs name it
	return Options{Task: task, Base: base.Write(t), Python: realtest.Env(t, "SPANQA_PYTHON"), Settings: Settings{Epochs: 3, Rate: 5e-3}}
}

func openTrained(t *testing.T, dir string) *encoder.Model {
	t.Helper()
	model, err := encoder.Open(t.Context(), dir, encoder.Options{Precision: encoder.FP32})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { model.Close() })
	return model
}

func TestRealSpanReader(t *testing.T) {
	options, dir := tinyOptions(t, Span), t.TempDir()
	data := Data{Train: stream(boats(400, 1)...), Validation: stream(boats(20, 2)...)}
	report, err := trainIn(t.Context(), options, data, dir)
	if err != nil {
		t.Fatal(err)
	}

	t.Run("answers as taught, and as transformers does", func(t *testing.T) {
		reader := qa.NewEncoderReader(openTrained(t, dir), qa.EncoderOptions{})
		var questions [][2]string
		var gold, got, theirs []string
		for _, e := range boats(30, 3) {
			answer, err := reader.Answer(t.Context(), qa.About(e.Question, e.Context))
			if err != nil {
				t.Fatal(err)
			}
			questions = append(questions, [2]string{e.Question, e.Context})
			gold, got = append(gold, strings.Join(e.References(), "")), append(got, answer.Text)
		}
		realtest.Python(t, "testdata/answers.py", map[string]any{"model": dir, "questions": questions}, &theirs)
		if diff := cmp.Diff(gold, got) + cmp.Diff(theirs, got); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("ends the same after a stop", func(t *testing.T) {
		other, last, repeated := t.TempDir(), 0, false
		ctx, cancel := context.WithCancel(t.Context())
		options.OnStep = func(s Step) {
			if repeated, last = repeated || s.Step != last+1, s.Step; s.Step == 40 { // in the second epoch
				cancel()
			}
		}
		if _, err := trainIn(ctx, options, data, other); !errors.Is(err, context.Canceled) || isModel(t, other) {
			t.Fatalf("got %v", err)
		}
		resumed, err := trainIn(t.Context(), options, data, other)
		if diff := cmp.Diff(report, resumed); err != nil || repeated || diff != "" {
			t.Fatalf("error: %v; a step was repeated or skipped: %t\n%s", err, repeated, diff)
		}
		checkSameWeights(t, dir, other)
	})
}

func TestRealChoiceReaderStopsEarlyInTwoProcesses(t *testing.T) {
	options, dir := tinyOptions(t, Choice), t.TempDir()
	options.Processes, options.Settings.Epochs = 2, 20
	var quiz []example.Choice
	for i, e := range boats(300, 1) {
		right := i % 2
		choices := slices.Insert(slices.Clone(fillers[i%5:][:1+i%3]), right, colours[i%4])
		quiz = append(quiz, example.Choice{Info: e.Info, Question: e.Context, Options: choices, Correct: []int{right}})
	}
	report, err := trainIn(t.Context(), options, Data{Train: stream(quiz...)}, dir)
	if err != nil {
		t.Fatal(err)
	}
	stage := report.Stages[0]
	kept := slices.IndexFunc(stage.Curve, func(p Point) bool { return p.Step == stage.Kept })
	if len(stage.Curve) != kept+3 || *stage.Curve[kept].HeldOutAccuracy != 1 || *stage.Curve[0].HeldOutAccuracy > 0.9 || stage.Curve[1].Step != (stage.Rows+15)/16 {
		t.Errorf("got\n%v", report)
	}
	answer, err := qa.NewEncoderChoiceReader(openTrained(t, dir)).Answer(t.Context(), qa.ChoiceQuestion{Text: "the boat", Options: []string{"old", "by", "grey"}})
	if err != nil || answer.Text != "grey" {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestRealEachHostEndsWithTheModel(t *testing.T) {
	options, dirs := tinyOptions(t, Span), []string{t.TempDir(), t.TempDir()}
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	hosts, ctx := errgroup.WithContext(t.Context())
	for rank, dir := range dirs {
		options := options
		options.Torchrun = strings.Fields(fmt.Sprintf("--nnodes=2 --node-rank=%d --master-addr=127.0.0.1 --master-port=%d", rank, free.Addr().(*net.TCPAddr).Port))
		hosts.Go(func() error {
			_, err := trainIn(ctx, options, Data{Train: stream(boats(48, 1)...)}, dir)
			return err
		})
	}
	if err := hosts.Wait(); err != nil {
		t.Fatal(err)
	}
	checkSameWeights(t, dirs[0], dirs[1])
}

func checkSameWeights(t *testing.T, dir, other string) {
	t.Helper()
	want, _ := os.ReadFile(filepath.Join(dir, "model.safetensors"))
	if got, err := os.ReadFile(filepath.Join(other, "model.safetensors")); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the weights differ: %v", err)
	}
}

func TestRealJobStopsWhenTheLossIsNotFinite(t *testing.T) {
	options, dir := tinyOptions(t, Span), t.TempDir()
	options.Settings.Rate = 1e30
	if _, err := trainIn(t.Context(), options, Data{Train: stream(boats(60, 1)...)}, dir); !errors.Is(err, ErrDiverged) || exists(dir, "config.json") {
		t.Errorf("got %v", err)
	}
}

func TestRealLabelsCoverTheAnswersInEveryScript(t *testing.T) {
	const spec = "hf:FacebookAI/xlm-roberta-base"
	model, err := encoder.OpenBase(t.Context(), spec, nil)
	if err != nil {
		t.Fatal(err)
	}
	tokens, err := tokenizer.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	squeeze := func(ids []int32) string { return strings.ReplaceAll(tokens.Decode(ids), " ", "") }
	for _, language := range []string{"ar", "de", "ru", "th", "zh"} {
		set, err := datasets.Open(realtest.Shared(t, fmt.Sprintf("data/xquad/xquad.%s.json", language)))
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range set.Examples {
			e := e.(example.Extractive)
			rows, reason := spanRows(model, e)
			answer, _ := model.Tokenize(e.Answers[0].Text)
			for _, r := range rows {
				if labelled := squeeze(r.IDs[0][r.Labels[0] : r.Labels[1]+1]); r.Labels[0] > 0 && !strings.Contains(labelled, squeeze(answer)) {
					t.Errorf("%s %s: %q is labelled for %q", language, e.ID, labelled, e.Answers[0].Text)
				}
			}
			if reason != "" {
				t.Errorf("%s %s is dropped as %s", language, e.ID, reason)
			}
		}
	}
}
