package cli

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/qa/train"
)

func TestServingHintsRepeatTheChatTemplate(t *testing.T) {
	report := &train.Report{
		Settings: train.Settings{ChatTemplate: "alpaca:de"},
		GGUF:     train.GGUF{Model: "model.gguf", Curve: []string{"base.gguf", "step-9.gguf"}},
	}
	want := "Ask it with --model model.gguf --chat-template alpaca:de\n" +
		"For the checkpoints' curve, give spanqa eval --model base.gguf --model step-9.gguf --chat-template alpaca:de\n"
	if diff := cmp.Diff(want, servingHints(report, ".")); diff != "" {
		t.Error(diff)
	}
}
