package distill

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/eval"
)

// judge sets the threshold of the model in a folder, and then scores it as users will get it.
func (o Options) judge(ctx context.Context, dir, scores string, p *parts, report *Report) (err error) {
	s, err := openStudent(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if report.Threshold, err = o.setThreshold(ctx, s, p.validation); err != nil {
		return err
	}
	reader, err := s.reader()
	if err != nil {
		return err
	}

	cell := eval.Cell{Model: "the distilled reader", Data: testFile, Method: eval.Span, Style: prompt.Style{Lang: o.Annotate.Lang}}
	for _, e := range p.test {
		cell.Examples = append(cell.Examples, e)
	}
	if err := os.RemoveAll(scores); err != nil { // they may be of another threshold
		return err
	}
	runner := eval.Runner{Open: eval.Use(eval.Model{Spans: reader, Revision: s.Revision()}), Dir: scores, Progress: o.Progress}
	if report.Test, err = runner.Run(ctx, cell); errors.Is(err, eval.ErrIncomplete) && ctx.Err() == nil {
		return nil // a question that the reader cannot take scores nothing, and the report counts it
	}
	return err
}

// setThreshold saves a calibration beside the model. It returns nil if the questions are too few for one, and no target needs it.
func (o Options) setThreshold(ctx context.Context, s *student, questions []example.Extractive) (*calibrate.Result, error) {
	if err := os.RemoveAll(s.thresholdPath); err != nil {
		return nil, err
	}
	// A model that has seen few pairs abstains too often by itself, so the threshold takes over that choice.
	reader := qa.NewEncoderReader(s.Model, qa.EncoderOptions{AlwaysAnswer: true})
	// The reader refuses another script. The training's report lists those questions.
	questions = slices.DeleteFunc(slices.Clone(questions), func(e example.Extractive) bool {
		return s.CheckScript(e.Question) != nil || s.CheckScript(e.Context) != nil
	})
	trials, err := calibrate.Try(ctx, reader, questions, calibrate.Options{Lang: o.Annotate.Lang, Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	var result calibrate.Result
	if o.Target > 0 {
		result, err = calibrate.Fit(trials, o.Target)
	} else if result, err = calibrate.FitF1(trials); errors.Is(err, calibrate.ErrTooFew) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the training is kept for a run with another target: %w", err)
	}
	result.AlwaysAnswer = true
	return &result, calibrate.Save(s.thresholdPath, s.thresholdFor, result)
}
