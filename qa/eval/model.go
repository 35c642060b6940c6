package eval

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa"
)

// An Opener opens the model that a cell names. A [Runner] may open a model more
// than once, and closes it each time.
type Opener func(context.Context, Spec) (Model, error)

// A Spec is what an [Opener] needs to know of a cell.
type Spec struct {
	Name         string
	ChatTemplate string // for a language model

	Precision     string // for an encoder, like the next two
	AlwaysAnswer  bool
	MinConfidence float64
}

func (c *Cell) spec() Spec {
	return Spec{c.Model, c.ChatTemplate, c.Precision, c.AlwaysAnswer, c.MinConfidence}
}

// A Model is a language model's Client, or else ready-made readers.
type Model struct {
	Client *backends.Client

	Spans   qa.Reader       // for the method [Span]
	Choices qa.ChoiceReader // for the method [Head]
	// Revision tells the readers from any that would answer otherwise, so that
	// their results are never mixed. Without it, a folder serves only one run. A Client knows its own.
	Revision string

	Closer io.Closer // may be nil
}

// Use returns an opener that gives the same model for any name, and leaves it open.
func Use(m Model) Opener {
	m.Closer = nil
	return func(context.Context, Spec) (Model, error) { return m, nil }
}

// An openModel is a model, and what it says of itself.
type openModel struct {
	Model
	about  backends.Model
	absent error // why it cannot be called, if about is from an earlier run
}

func (m *openModel) describe(ctx context.Context) (err error) {
	switch {
	case m.absent != nil:
	case m.Client != nil:
		m.about, err = m.Client.Model(ctx)
	case m.Spans == nil && m.Choices == nil:
		err = fmt.Errorf("%w: the model has neither a client nor a reader", ErrOptions)
	}
	return err
}

// identity is the same for two models only if they give the same replies.
func (m *openModel) identity() string {
	if m.Client == nil {
		return m.Revision
	}
	if m.about.Revision == "" {
		return m.about.String()
	}
	return m.about.String() + "@" + m.about.Revision
}

func (m *openModel) hasBatches() bool { return m != nil && m.about.Can(backends.Batches) }

// concurrency is how many items the model can usefully work on at once.
func (m *openModel) concurrency() int {
	switch {
	case m.Client == nil:
		return runtime.GOMAXPROCS(0)
	case m.about.Slots > 0:
		return m.about.Slots
	case m.about.Free:
		return 4
	}
	return 8
}

// A holder keeps the model that was last asked for, so that only one is in memory.
type holder struct {
	open  Opener
	known *knownModels // nil if the model must be there
	spec  Spec
	model *openModel
}

// get returns an open model even with an error, if that came from describing it.
func (h *holder) get(ctx context.Context, spec Spec) (*openModel, error) {
	if h.model == nil || h.spec != spec {
		_ = h.close() // its results are safe
		model, err := h.open(ctx, spec)
		if err != nil {
			return nil, err
		}
		h.spec, h.model = spec, &openModel{Model: model}
	}
	return h.model, h.known.standIn(spec, h.model, h.model.describe(ctx))
}

func (h *holder) close() (err error) {
	if h.model != nil && h.model.Closer != nil {
		err = h.model.Closer.Close()
	}
	h.model = nil
	return err
}
