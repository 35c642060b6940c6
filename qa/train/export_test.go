package train

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAJobWritesTheGGUFFilesThatItLacks(t *testing.T) {
	options, dir := standInOptions(t), t.TempDir()
	options.Base, options.Task = tinyLlama{}.write(t), Text
	options.Settings = Settings{AllWeights: true, Checkpoints: new(2), MaxTokens: 10, CutMiddle: new(true)}
	long := document("Longer than a row", "")
	long.ID = "long"
	whole := filepath.Join(t.TempDir(), "whole.gguf")
	if err := Export(t.Context(), options.Base, whole, nil); err != nil {
		t.Fatal(err)
	}
	untrained, _ := os.ReadFile(whole)

	want := GGUF{Model: "gguf/model.gguf", Curve: []string{"gguf/base.gguf", "gguf/step-2.gguf", "gguf/step-10.gguf"}}
	for range 2 {
		report, err := trainIn(t.Context(), options, Data{Train: stream(long, document("Short", ""))}, dir)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, report.GGUF) + cmp.Diff([]string{"long"}, report.Stages[0].Shortened); diff != "" {
			t.Error(diff)
		}
		for _, name := range append(want.Curve, want.Model) {
			file, _ := os.ReadFile(filepath.Join(dir, name))
			if err := os.Remove(filepath.Join(dir, name)); err != nil || !bytes.Equal(file, untrained) {
				t.Errorf("%s is not the model that the stand-in hands back: %v", name, err)
			}
		}
	}
}

func TestAnotherFamilyIsTrainedAndToldOfTheConverter(t *testing.T) {
	var notes strings.Builder
	options, dir := standInOptions(t), t.TempDir()
	options.Base, options.Task, options.Progress = tinyLlama{kind: "gemma3"}.write(t), Instruct, &notes
	trainer, err := New(t.Context(), options)
	if err != nil || !strings.Contains(notes.String(), "convert_hf_to_gguf.py") {
		t.Fatalf("before training: %q, %v", notes.String(), err)
	}
	report, err := trainer.Run(t.Context(), Data{Train: stream(pair("Hi", "Ho"))}, dir)
	if err != nil || !strings.Contains(report.GGUF.Missing, `"gemma3"`) || report.GGUF.Model != "" || !exists(dir, "config.json") {
		t.Errorf("got %+v, %v", report, err)
	}
}
