// Package evalmodels opens every kind of model that package models knows, for an
// [eval.Runner]. It stands apart so that neither of the two links the other.
package evalmodels

import (
	"context"
	"fmt"
	"sync"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/prompt/chat"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/eval"
	"github.com/spanqa/spanqa/qa/models"
)

// Opener returns a way to open models with the options. One budget holds for
// all the language models that it opens together. An encoder is measured in any language.
func Opener(options models.Options) eval.Opener {
	o := &opener{options: options}
	return func(ctx context.Context, spec eval.Spec) (eval.Model, error) {
		if spec.Name == "" {
			return eval.Model{}, fmt.Errorf("%w: no model is named", eval.ErrOptions)
		}
		if err := models.Check(spec.Name); err != nil {
			return eval.Model{}, err
		}
		if models.IsLLM(spec.Name) {
			return o.openLLM(spec)
		}
		return o.openEncoder(ctx, spec)
	}
}

type opener struct {
	options models.Options

	mu    sync.Mutex
	payer *backends.Client // any that has the budget
}

func (o *opener) openLLM(spec eval.Spec) (eval.Model, error) {
	if spec.Precision != "" || spec.MinConfidence != 0 {
		return eval.Model{}, fmt.Errorf("%w: precision and min_confidence are for encoders, not language models", eval.ErrOptions)
	}
	options := o.options
	if spec.ChatTemplate != "" {
		template, err := chat.Open(spec.ChatTemplate)
		if err != nil {
			return eval.Model{}, fmt.Errorf("%w: %w", eval.ErrOptions, err)
		}
		options.LlamaCpp.Template = template
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.payer != nil {
		options.Client.BudgetOf = o.payer
	}
	client, err := models.OpenClient(spec.Name, options)
	if err != nil {
		return eval.Model{}, err
	}
	o.payer = client
	return eval.Model{Client: client, Closer: client}, nil
}

func (o *opener) openEncoder(ctx context.Context, spec eval.Spec) (eval.Model, error) {
	options := o.options.Encoder
	if spec.Precision != "" {
		options.Precision = encoder.Precision(spec.Precision)
	}
	model, err := encoder.Open(ctx, spec.Name, options)
	if err != nil {
		return eval.Model{}, err
	}
	m := eval.Model{Revision: fmt.Sprintf("%s@%s %s", model.Name(), model.Revision(), model.Precision()), Closer: model}
	if model.Task() == encoder.Choice {
		m.Choices = qa.NewEncoderChoiceReader(model)
	} else {
		m.Spans = qa.NewEncoderReader(model, qa.EncoderOptions{AlwaysAnswer: spec.AlwaysAnswer, MinConfidence: spec.MinConfidence, AnyLanguage: true})
	}
	return m, nil
}
