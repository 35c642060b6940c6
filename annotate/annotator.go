package annotate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/lang"
)

// A Task is what the model writes about each passage.
type Task string

// The tasks.
const (
	// Span asks for questions whose answer is a span of the passage, and some that it does not answer.
	Span Task = "span"
	// ClosedBook are questions to be asked without the passage, each with a sentence as its answer.
	ClosedBook Task = "closed_book"
	// KeyPhrases are those of a whole document. Each is a [Pair] without a question.
	KeyPhrases Task = "key_phrases"
)

// Options are for [New]. The zero value asks, in English, for four answerable
// pairs and one unanswerable question about every passage, and runs every filter.
type Options struct {
	Task Task // the default is [Span]
	// Lang is the tag of the documents' language. If it is empty, each passage's is guessed.
	Lang     string
	Passages passage.Options

	// Count is how many answerable pairs to ask for; the default is 4, or 7 key
	// phrases. Unanswerable is how many more the passage is not to answer; the
	// default is 1 for [Span], and none is new(0).
	Count        int
	Unanswerable *int

	// Style words the prompt, and Shots replace its worked example; see [prompt.Style.Pairs].
	Style prompt.Style
	Shots []example.Extractive
	// Decoding is [qa.Constrained] by default where that is possible, and otherwise
	// [qa.Aligned]. Pairs that are written under a grammar are read back as [qa.Repaired].
	Decoding qa.Decoding
	// Settings are as for a reader, but MaxTokens is by default 160 for each pair.
	Settings qa.Settings

	Filters Filters

	// Formats are those to write the pairs in, besides JSON.
	Formats []datasets.Format
	// Concurrency is how many passages are worked on at once. The default is the server's slots, or else 4.
	Concurrency int
	// Progress, if set, is shown how far a run has come.
	Progress io.Writer
	// Batch sends the calls as batch jobs, which cost half as much and may take a
	// day. The model must have [backends.Batches]; a reader without them is called as usual.
	Batch bool
}

// A Recipe is all that decides a run's replies, and all that it takes to read them.
type Recipe struct {
	Task     Task   `json:"task"`
	Model    string `json:"model"`
	Revision string `json:"revision,omitempty"`

	Lang            string      `json:"lang,omitempty"`
	InstructionLang string      `json:"instruction_lang"`
	Decoding        qa.Decoding `json:"decoding"`
	Settings        qa.Settings `json:"settings"`
	// Prompt is the conversation, with "{passage}" in place of the passage. Without
	// Lang it has the English worked example, where a passage got that of its own language.
	Prompt []prompt.Message `json:"prompt"`
}

// An Annotator has a language model label documents. It is safe for concurrent use.
type Annotator struct {
	client  *backends.Client
	model   backends.Model
	options Options // with the defaults filled in
	recipe  Recipe
	labels  lang.Labels
	teacher *qa.LLMReader
}

// Errors that every kind of run has. They are the same in packages eval, train and distill.
var (
	// ErrOptions is wrapped by the error for options that make no sense.
	ErrOptions = batch.ErrOptions
	// ErrChanged is wrapped by the error for a folder that holds the work of another [Recipe].
	ErrChanged = batch.ErrChanged
	// ErrBusy is wrapped by the error for a folder that another run is using.
	ErrBusy = batch.ErrBusy
)

// mostPairs limits what is asked of one reply.
const mostPairs = 100

// New returns an annotator over the client's model. It fails, at no cost, if the
// model cannot be reached or cannot do what the options ask.
func New(ctx context.Context, client *backends.Client, options Options) (*Annotator, error) {
	a, err := prepare(client, options)
	if err != nil {
		return nil, err
	}
	if err := a.connect(ctx); err != nil {
		return nil, err
	}
	return a, nil
}

// prepare does all that needs no word from the model.
func prepare(client *backends.Client, options Options) (*Annotator, error) {
	o, err := options.withDefaults()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	a := &Annotator{client: client, options: o}
	instruction, err := o.Style.InstructionLanguage()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	p, err := a.prompt("{passage}", o.Lang)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	a.labels = instruction.Prompts.Labels
	a.recipe = Recipe{Task: o.Task, Lang: o.Lang, InstructionLang: instruction.Tag, Settings: o.Settings, Prompt: p.Messages}
	return a, nil
}

func (a *Annotator) connect(ctx context.Context) (err error) {
	if a.model, err = a.client.Model(ctx); err != nil {
		return err
	}
	if err := a.model.Require(backends.Batches); err != nil && a.options.Batch {
		return fmt.Errorf("%w: %w", ErrOptions, err)
	}
	// A reader's checks hold for a writer too, and where one can use a grammar so can the other.
	if a.teacher, err = qa.NewLLMReader(ctx, a.client, a.readerOptions()); err != nil {
		return err
	}
	a.recipe.Model, a.recipe.Revision, a.recipe.Decoding = a.model.String(), a.model.Revision, qa.Constrained
	if a.teacher.Decoding() == qa.Aligned {
		a.recipe.Decoding = qa.Aligned
	}
	return nil
}

// readerOptions are those with which the annotator's own model makes the round trip.
func (a *Annotator) readerOptions() qa.LLMOptions {
	o := &a.options
	// Without examples, a small model answers in whole sentences, which cost more and say less.
	const shots = 3
	worked := prompt.WorkedExample(o.Lang)
	worked = worked[max(0, len(worked)-shots):]
	reading := qa.LLMOptions{
		Decoding: o.Decoding, Settings: o.Settings,
		Style: prompt.Style{Lang: o.Lang, InstructionLang: o.Style.InstructionLang, Turns: !o.Settings.Raw},
		Shots: prompt.Shots[example.Extractive]{N: len(worked), Pool: worked, Sampler: prompt.InOrder},
	}
	if o.Decoding == qa.Constrained {
		reading.Decoding = qa.Repaired // so that it can say that there is no answer
	}
	return reading
}

// Recipe says how the annotator's replies come about.
func (a *Annotator) Recipe() Recipe { return a.recipe }

func (o Options) withDefaults() (Options, error) {
	given := cmp.Or(o.Lang, o.Style.Lang, o.Passages.Lang)
	if o.Lang = lang.Get(given).Tag; o.Lang == "" && given != "" {
		return o, fmt.Errorf("%q is not a language tag such as uk or de", given)
	}
	o.Style.Lang, o.Passages.Lang = o.Lang, o.Lang
	if o.Filters.UALLM {
		o.Decoding = cmp.Or(o.Decoding, qa.Aligned)
	}
	count, unanswerable := 4, 0
	switch o.Task = cmp.Or(o.Task, Span); o.Task {
	case Span:
		unanswerable = 1
	case ClosedBook:
	case KeyPhrases:
		count, o.Passages.Whole = 7, true
	default:
		return o, fmt.Errorf("the task is %q, not %s, %s or %s", o.Task, Span, ClosedBook, KeyPhrases)
	}
	o.Count, o.Unanswerable = cmp.Or(o.Count, count), new(*cmp.Or(o.Unanswerable, &unanswerable))
	switch {
	case min(o.Count, *o.Unanswerable) < 0 || max(o.Count, *o.Unanswerable) > mostPairs:
		return o, fmt.Errorf("cannot ask for %d pairs and %d unanswerable questions: the most is %d", o.Count, *o.Unanswerable, mostPairs)
	case o.Task != Span && (*o.Unanswerable > 0 || len(o.Shots) > 0):
		return o, fmt.Errorf("the task %s has neither unanswerable questions nor shots", o.Task)
	}
	return o, cmp.Or(o.Passages.Check(), o.check(o.Task))
}

// check covers the options that [Refilter] uses as well.
func (o Options) check(task Task) error {
	if o.Concurrency < 0 {
		return errors.New("the concurrency cannot be negative")
	}
	return cmp.Or(o.Filters.check(task), checkFormats(o.Formats))
}
