package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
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
	options.Pool.Notify = term.noteLine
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
	options models.Options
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
	return &openModel{reader, options}, nil
}
