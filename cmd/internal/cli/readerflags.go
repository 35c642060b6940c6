package cli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/models"
)

// encoderFlags set up a model that runs in this process.
type encoderFlags struct {
	Precision encoder.Precision `group:"Encoders" enum:",fp32,bf16,int8" default:"" placeholder:"P" help:"fp32, bf16 or int8. The default is bf16 where that is faster, else fp32."`
	Prune     bool              `group:"Encoders" help:"Skip hopeless tokens in the last layer: faster, and rarely another answer."`
}

func (f encoderFlags) apply(options *models.Options, spec string, term *console) error {
	if models.IsLLM(spec) && f != (encoderFlags{}) {
		return usagef("--precision and --prune are for encoders, not language models")
	}
	options.Encoder = encoder.Options{Precision: f.Precision, Prune: f.Prune, Progress: term.notes}
	return nil
}

// readerFlags set up the models of a command that finds spans.
type readerFlags struct {
	Lang string `placeholder:"L" help:"The text's language, such as uk."`
	encoderFlags
	llmFlags
}

// An openModel is a reader, with what it was made from.
type openModel struct {
	*models.Reader
	spec    string
	options models.Options
	flags   readerFlags
}

// open opens one of a command's models. The flags for the other kind of model are
// wrong only if none of its companions is of that kind.
func (f readerFlags) open(ctx context.Context, term *console, spec string, companions []string, reading qa.EncoderOptions) (*openModel, error) {
	isLLM := models.IsLLM(spec)
	if slices.ContainsFunc(companions, func(other string) bool { return other != "" && models.IsLLM(other) != isLLM }) {
		if isLLM {
			f.encoderFlags = encoderFlags{}
		} else {
			f.llmFlags = llmFlags{}
		}
	}
	options := models.Options{
		EncoderReader: reading,
		LLM: qa.LLMOptions{
			TopK: reading.TopK, MinConfidence: reading.MinConfidence, Style: prompt.Style{Lang: f.Lang, AlwaysAnswer: reading.AlwaysAnswer},
		},
	}
	if err := errors.Join(f.encoderFlags.apply(&options, spec, term), f.llmFlags.apply(&options, spec)); err != nil {
		return nil, err
	}
	reader, err := models.OpenReader(ctx, spec, options)
	switch {
	case errors.Is(err, models.ErrBadSpec):
		return nil, usageError{err}
	case err != nil:
		return nil, err
	}
	return &openModel{reader, spec, options, f}, nil
}

// home returns where the model's calibration is. A language model's holds for one prompt.
func (m *openModel) home(ctx context.Context, hits int) (models.Home, error) {
	home, err := m.CalibrationHome(ctx, hits)
	if err != nil || !models.IsLLM(m.spec) {
		return home, err
	}
	asking := m.flags.llmFlags
	asking.Budget, asking.ShotsFrom = nil, "" // it is the shots that count, wherever they are kept
	settings, err := json.Marshal([]any{asking, lang.Get(m.flags.Lang).Tag, m.options.LLM.Shots.Pool})
	home.Reader += fmt.Sprintf(", with flags %.4x", sha256.Sum256(settings))
	return home, err
}
