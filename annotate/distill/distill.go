// Package distill turns unlabelled documents into a small reader of your own, in one call.
//
// [Run] has a language model write question-answer pairs, holds some documents out,
// trains an encoder on the others, sets its no-answer threshold and scores it.
// [Open] loads the result. Only Run needs Python; see package train.
package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa/train"
)

// Options are for [Run]. Only Train.Base is required.
type Options struct {
	// Annotate says how the pairs are written, and Train how the reader learns
	// them. Annotate.Passages.Seed also decides which documents are held out.
	Annotate annotate.Options
	Train    train.Options

	// Labelled are questions that people have labelled. They are mixed with the
	// generated pairs or, if Staged is set, learnt after them.
	Labelled []example.Extractive
	Staged   bool
	// Validation sets the threshold, and Test gives the score. For each that is empty, a
	// tenth of the pairs is held out. Passages like their contexts are not annotated.
	Validation, Test []example.Extractive

	// Target is the share of shown answers that must be right, such as 0.9.
	// Without one, the threshold is that of the best F1.
	Target float64

	// Progress, if set, is shown how far each step has come.
	Progress io.Writer
	// OnAnnotated, if set, is called once the teacher is needed no more, so that its memory can be freed.
	OnAnnotated func()
}

// Errors that every kind of run has. They are the same in packages annotate, train and eval.
var (
	// ErrOptions is wrapped by the error for options that make no sense.
	ErrOptions = batch.ErrOptions
	// ErrChanged is wrapped by the error for a folder that holds the work of other settings.
	ErrChanged = batch.ErrChanged
	// ErrBusy is wrapped by the error for a folder that another run is using.
	ErrBusy = batch.ErrBusy
)

// Run makes a reader in the folder dir, with the client's model as the teacher.
// It checks Python, the base model and the folder before it asks the teacher anything.
//
// After a crash, an error or the end of a budget, the same call goes on where it
// was, and pays for nothing twice. The folder is a model only once all is done.
func Run(ctx context.Context, client *backends.Client, documents iter.Seq2[example.Example, error], dir string, options Options) (_ *Report, err error) {
	o, err := options.complete()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	trainer, err := train.New(ctx, o.Train)
	if err != nil {
		return nil, err
	}
	annotator, err := annotate.New(ctx, client, o.Annotate)
	if err != nil {
		return nil, err
	}
	lock, err := batch.Lock(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	report := &Report{Format: format}
	if report.Annotation, err = annotator.Run(ctx, readableBy(ctx, o.Train.Base, documents), filepath.Join(dir, annotationFolder)); err != nil {
		return nil, err
	}
	if o.OnAnnotated != nil {
		o.OnAnnotated()
	}
	parts, err := o.divide(ctx, filepath.Join(dir, annotationFolder, annotate.PairsFile))
	if err != nil {
		return nil, err
	}
	report.Split = parts.Split

	student, err := filepath.Abs(filepath.Join(dir, trainingFolder))
	if err != nil {
		return nil, err
	}
	if report.Training, err = trainer.Run(ctx, parts.data(o.Staged), student); errors.Is(err, ErrChanged) {
		return nil, fmt.Errorf("%w; to train anew on the pairs that are paid for, remove %s", err, student)
	} else if err != nil {
		return nil, err
	}
	if err := o.judge(ctx, student, filepath.Join(dir, testFolder), parts, report); err != nil {
		return nil, err
	}
	if err := publish(ctx, dir, parts, report); err != nil {
		return nil, err
	}
	return report, nil
}

// complete checks the options, and hands on to each step what it needs of them.
func (o Options) complete() (Options, error) {
	switch {
	case cmp.Or(o.Annotate.Task, annotate.Span) != annotate.Span, cmp.Or(o.Train.Task, train.Span) != train.Span:
		return o, errors.New("a reader is distilled from spans, and no other task")
	case !(0 <= o.Target && o.Target < 1):
		return o, fmt.Errorf("the target is a share below 1, as 0.9 is, not %v", o.Target)
	case o.Staged && len(o.Labelled) == 0:
		return o, errors.New("there are no labelled questions for a second stage")
	case o.Train.Settings.HoldOut != nil:
		return o, errors.New("there is no share to hold out: training is judged on the validation questions")
	}
	o.Train.Task = train.Span
	if o.Progress != nil {
		o.Annotate.Progress, o.Train.Progress = o.Progress, o.Progress
	}
	excluded := slices.Clone(o.Annotate.Passages.Exclude)
	for _, e := range slices.Concat(o.Validation, o.Test) {
		excluded = append(excluded, e)
	}
	o.Annotate.Passages.Exclude = excluded
	return o, nil
}
