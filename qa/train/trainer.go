package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/gguf"
)

// Options are for [New]. Only Base is required.
type Options struct {
	// Base is the model to start from: hf:OWNER/NAME[@REVISION], or a folder.
	Base string
	// Task is by default the preset's, or else [Span].
	Task Task
	// Preset names a study's settings: ua-llm, german-quiz, german-instruct, swedish-text,
	// lithuanian-7b, lithuanian-13b or lithuanian-instruct. Without one, they suit the task.
	Preset   string
	Settings Settings

	// Python is an interpreter, of version 3.12 or later, that has torch, transformers,
	// accelerate and peft. Without one, uv sets up a pinned environment in the user's cache.
	Python string
	// Processes is how many to train in on this host, one for each GPU. The default is 1.
	Processes int
	// Torchrun holds further arguments for torchrun, such as those that join several hosts.
	Torchrun []string
	// SaveEvery is how much work a crash may cost. The default is ten minutes.
	SaveEvery time.Duration

	// Progress, if set, is shown how far a job has come, and OnStep is told of each step.
	Progress io.Writer
	OnStep   func(Step)
}

// A Step is one update of the weights.
type Step struct {
	Stage       int // 1 for [Data].Train, and 2 for Then
	Step, Steps int // from 1, and how many the stage has
	Epoch       float64
	Loss        float64
}

// Examples are a stream, such as datasets.Source.Stream and datasets.All return. It is read once.
type Examples = iter.Seq2[example.Example, error]

// Data are what a job learns from and is judged on.
type Data struct {
	Train Examples
	// Then, if set, is a second stage with the same settings, as for human labels after generated ones.
	Then Examples
	// Validation, if set, is scored before training and after each epoch, in place of [Settings].HoldOut.
	// Its contexts are left out of training.
	Validation Examples
}

// Mix returns the examples of several sets as one. Training shuffles them together.
func Mix(sets ...Examples) Examples {
	return func(yield func(example.Example, error) bool) {
		for _, set := range sets {
			for e, err := range set {
				if !yield(e, err) {
					return
				}
			}
		}
	}
}

// Errors that a caller may want to tell from others.
var (
	// ErrOptions is wrapped by the error for options that make no sense.
	ErrOptions = batch.ErrOptions
	// ErrChanged is wrapped by the error for a folder that holds the work of other data or settings.
	ErrChanged = batch.ErrChanged
	// ErrBusy is wrapped by the error for a folder that another run is using.
	ErrBusy = batch.ErrBusy
	// ErrDiverged is wrapped by the error for a loss or a gradient that is not finite.
	ErrDiverged = errors.New("the loss is not finite")
)

// A Trainer trains one base model in one way. It is safe for concurrent use, in different folders.
type Trainer struct {
	options Options // with the task and the settings filled in
	python  string
	base    *base
	rowsOf  rowMaker
}

// New returns a trainer that is ready to run. It sets up Python and downloads
// the base model, so a program can call it before it spends anything on data.
func New(ctx context.Context, options Options) (*Trainer, error) {
	t := &Trainer{options: options}
	var err error
	if t.options.Task, t.options.Settings, err = options.choose(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	if options.Base == "" || options.Processes < 0 {
		return nil, fmt.Errorf("%w: training needs a base model, and at least one process", ErrOptions)
	}
	if err := checkPython(ctx, options.Python); err != nil {
		return nil, err
	}
	if t.rowsOf, err = t.openRowMaker(ctx); err != nil {
		return nil, err
	}
	if t.base, err = fetchBase(ctx, options.Base, options.Progress); err != nil {
		return nil, err
	}
	if t.python, err = setUpPython(ctx, options.Python, options.Progress); err != nil {
		return nil, err
	}
	return t, nil
}

// note shows a line to whoever follows the progress.
func (t *Trainer) note(words ...any) {
	if t.options.Progress != nil {
		fmt.Fprintln(t.options.Progress, words...)
	}
}

func (t *Trainer) openRowMaker(ctx context.Context) (rowMaker, error) {
	if !t.options.Task.forEncoder() {
		return t.openLMRowMaker(ctx)
	}
	model, err := encoder.OpenBase(ctx, t.options.Base, t.options.Progress)
	if t.options.Task == Choice {
		return only(Choice, func(e example.Choice) ([]row, Reason) { return choiceRows(model, e) }), err
	}
	return only(Span, func(e example.Extractive) ([]row, Reason) { return spanRows(model, e) }), err
}

func (t *Trainer) openLMRowMaker(ctx context.Context) (rowMaker, error) {
	model, err := openLanguageModel(ctx, t.options)
	if err != nil {
		return nil, err
	}
	if _, err := gguf.New(model.dir); err != nil {
		t.note("note:", err) // now, and not after hours of training
	}
	if t.options.Task == Text {
		c, err := newContinuer(model, t.options.Settings)
		return only(Text, c.rows), err
	}
	in, err := newInstructor(model, t.options.Settings)
	return in.rows, err
}
