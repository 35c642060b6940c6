package train

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestOwnSettingsOverrideThePreset(t *testing.T) {
	task, s, err := Options{Preset: "swedish-text", Settings: Settings{Epochs: 2, Warmup: new(0.0), LoRA: LoRA{Rank: 4}}}.choose()
	if err != nil || task != Text || s.Epochs != 2 || *s.Warmup != 0 || s.Rate != 2e-4 || s.LoRA.Rank != 4 || *s.LoRA.Dropout != 0.1 {
		t.Errorf("got %s, %+v, %v", task, s, err)
	}
	if _, s, err = (Options{Task: Instruct, Settings: Settings{AllWeights: true}}).choose(); err != nil || s.LoRA.Rank != 0 || s.Rate > 3e-5 {
		t.Errorf("all weights: got %+v, %v", s, err)
	}
	if _, s, err = (Options{Preset: "swedish-text", Settings: Settings{CutMiddle: new(false)}}).choose(); err != nil || on(s.CutMiddle) || !on(s.PromptLoss) {
		t.Errorf("with the middle: got %+v, %v", s, err)
	}
	if _, s, err = (Options{Preset: "german-instruct", Settings: Settings{PromptLoss: new(false)}}).choose(); err != nil || on(s.PromptLoss) {
		t.Errorf("without the prompt's loss: got %+v, %v", s, err)
	}
	for name := range presets {
		if _, s, err := (Options{Preset: name}).choose(); err != nil || s.BatchSize == 0 || s.Rate == 0 {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]Options{
		"not span, choice":        {Task: "ua-llm"},
		"not one of":              {Preset: "finnish"},
		"is for the task span":    {Task: Choice, Preset: "ua-llm"},
		"cannot be negative":      {Settings: Settings{Epochs: -1}},
		"numbers from 0 up":       {Settings: Settings{Rate: math.NaN()}},
		"from 0 to below 1":       {Settings: Settings{HoldOut: new(10.0)}},
		"not linear":              {Settings: Settings{Schedule: "steep"}},
		"are for language models": {Settings: Settings{LoRA: LoRA{Rank: 8}}},
		"not both":                {Task: Text, Settings: Settings{AllWeights: true, LoRA: LoRA{Rank: 8}}},
		"needs a base model":      {},
	} {
		if _, err := New(t.Context(), options); !errors.Is(err, ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASmallSetOfSpansGetsMoreEpochs(t *testing.T) {
	for _, c := range []struct {
		options    Options
		rows, want int
	}{
		{Options{}, 90_000, 3}, {Options{}, 800, 7}, {Options{}, 10, 20},
		{Options{Settings: Settings{Epochs: 1}}, 800, 1}, {Options{Preset: "ua-llm"}, 800, 3},
	} {
		if _, s, err := c.options.choose(); err != nil || s.epochsOver(c.rows) != c.want {
			t.Errorf("%+v: got %d epochs, %v", c, s.epochsOver(c.rows), err)
		}
	}
}
