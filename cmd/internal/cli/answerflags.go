package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spanqa/spanqa/internal/calibfile"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/models"
)

// answerFlags say which answers are given, and who is asked when a model is unsure.
type answerFlags struct {
	TopK int `default:"1" placeholder:"N" help:"How many answers to give."`

	AlwaysAnswer  bool    `group:"Confidence" xor:"abstaining" help:"Give the best span even if \"no answer\" is more likely."`
	MinConfidence float64 `group:"Confidence" xor:"abstaining" placeholder:"P" help:"Give \"no answer\" below this raw confidence, from 0 to 1."`
	Calibration   string  `group:"Confidence" xor:"abstaining" placeholder:"F" help:"A file from \"spanqa calibrate\", or \"none\". The default is the one beside the model, if there is one."`
	Fallback      string  `group:"Confidence" placeholder:"M" help:"A model to ask when the first is unsure."`
	FallbackBelow float64 `group:"Confidence" default:"0.8" placeholder:"P" help:"The confidence below which it is asked. The default is 0.8."`
}

func (f answerFlags) check() error {
	switch {
	case f.TopK < 1:
		return usagef("--top-k is at least 1, not %d", f.TopK)
	case !(0 <= f.MinConfidence && f.MinConfidence <= 1):
		return usagef("--min-confidence is from 0 to 1, not %v", f.MinConfidence)
	case !(0 <= f.FallbackBelow && f.FallbackBelow <= 1):
		return usagef("--fallback-below is from 0 to 1, not %v", f.FallbackBelow)
	}
	return nil
}

func (f answerFlags) reading() qa.EncoderOptions {
	return qa.EncoderOptions{TopK: f.TopK, AlwaysAnswer: f.AlwaysAnswer, MinConfidence: f.MinConfidence}
}

// fallbackReading leaves out the least confidence, which is the first model's.
func (f answerFlags) fallbackReading() qa.EncoderOptions {
	return qa.EncoderOptions{TopK: f.TopK, AlwaysAnswer: f.AlwaysAnswer}
}

// reader returns a model with its calibration for a corpus, and its fallback unless that is nil.
func (f answerFlags) reader(ctx context.Context, term *console, model, fallback *openModel, corpus models.Corpus) (qa.Reader, error) {
	reader, err := f.calibrated(ctx, term, model, corpus)
	if fallback != nil {
		reader = qa.NewCascadeReader(reader, fallback, f.FallbackBelow)
	}
	return reader, err
}

func (f answerFlags) calibrated(ctx context.Context, term *console, model *openModel, corpus models.Corpus) (qa.Reader, error) {
	if f.Calibration == "none" || f.AlwaysAnswer || f.MinConfidence > 0 {
		return model, nil
	}
	home, err := model.CalibrationHome(ctx, corpus)
	if err != nil {
		return nil, err
	}
	path := cmp.Or(f.Calibration, home.Path)
	result, err := calibrate.Load(path, home.Reader)
	switch {
	case f.Calibration == "" && errors.Is(err, fs.ErrNotExist):
		if len(calibfile.Beside(path)) > 0 {
			term.note("The confidence is raw: this model is calibrated, but for other texts.")
		}
		return model, nil
	case err != nil:
		return nil, fmt.Errorf("%w (--calibration none goes without)", err)
	}
	if result.Target > 0 {
		term.note("Showing answers from a confidence of %.2f, for %.4g%% right, by %s", result.Threshold, 100*result.Target, path)
	}
	return qa.NewCalibratedReader(model, result.Calibration), nil
}
