package backends

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanqa/spanqa/internal/batch"
)

// cappedMaxTokens is the limit of a reply under a spending cap, if the request sets none.
const cappedMaxTokens = 1024

// A call is a request and what is to be done with it. With the model's identity
// it is all that decides the reply, and so it is the key of the reply cache.
type call struct {
	Needs   Features // Scoring, Choosing, Counting, or none to generate
	Request Request
	Given   []string // the text to score or the labels to choose from
}

// A sender has the driver make one attempt.
type sender func(context.Context, Request) (Reply, error)

// generate makes a call for a written reply.
func (c *Client) generate(ctx context.Context, req Request, send sender) (Reply, error) {
	return c.do(ctx, call{Request: req}, func(ctx context.Context, sent Request) (Reply, error) {
		reply, err := send(ctx, sent)
		if err != nil {
			return reply, err
		}
		return visible(reply, req)
	})
}

// visible checks a written reply, and cuts it to its visible text.
func visible(reply Reply, req Request) (Reply, error) {
	if !slices.Contains([]Finish{Finished, Truncated, Refused}, reply.Finish) {
		return reply, &Error{Kind: ErrBadReply, Message: fmt.Sprintf("it ended with the unknown reason %q", reply.Finish)}
	}
	return cut(reply, req), nil
}

// do answers a call from its run's journal or the cache if it can, and otherwise from the model.
func (c *Client) do(ctx context.Context, call call, send sender) (Reply, error) {
	model, err := c.admit(ctx, call)
	if err != nil {
		return Reply{}, c.named(err)
	}
	reply, err := c.journalled(ctx, model, call, func(step *batch.Step) (Reply, error) {
		return c.cachedReply(ctx, model, call, func() (Reply, error) { return c.ask(ctx, step, model, call, send) })
	})
	if err != nil {
		return Reply{}, c.named(err)
	}
	return reply, nil
}

// ask gets a call's reply from the model. A model that nobody knew to reason may
// spend the whole limit on that, or meet a stop string there. It is then asked
// again with room to think, which it also gets from then on, except in batch jobs:
// there a request must be the same in every round, and in a run that only collects.
func (c *Client) ask(ctx context.Context, step *batch.Step, model Model, call call, send sender) (Reply, error) {
	once := func() (Reply, error) {
		sent := call
		if step != nil && call.Needs == 0 && model.Can(Batches) {
			sent.Request = c.adapt(call, model)
			if kept, err := c.batched(ctx, step.Part(fmt.Sprint("room to think: ", model.AlwaysThinks)), model, sent); err != nil {
				return Reply{}, err
			} else if kept != nil {
				return visible(kept.reply(), call.Request)
			}
		}
		model.AlwaysThinks = model.AlwaysThinks || c.thinks.Load()
		sent.Request = c.adapt(call, model)
		return retry(ctx, c, func() (Reply, error) { return c.attempt(ctx, model, sent, send) })
	}
	first, err := once()
	reasoned := first.Reasoning != "" || first.Usage.ReasoningTokens > 0
	if err != nil || !reasoned || call.Request.thinks(model) {
		return first, err
	}
	c.thinks.Store(true)
	hadRoom := c.outputLimit(call.Request, model) == 0 && len(call.Request.Stop) == 0
	if hadRoom || first.Text != "" || first.Finish == Refused {
		return first, nil
	}
	model.AlwaysThinks = true
	second, err := once()
	second.Usage = second.Usage.Add(first.Usage)
	return second, err
}

// admit returns the model, if the call is well formed and the model can meet it.
func (c *Client) admit(ctx context.Context, call call) (Model, error) {
	req := call.Request
	if err := errors.Join(ctx.Err(), req.check(), checkUTF8(call.Given...)); err != nil {
		return Model{}, err
	}
	mayBeEmpty := call.Needs == Scoring || call.Needs == Counting
	if !mayBeEmpty && req.Raw == "" && len(req.Prompt.Messages) == 0 {
		return Model{}, badRequest("it has neither a prompt nor raw text")
	}
	model, err := c.driverModel(ctx)
	if err != nil {
		return Model{}, err
	}
	if call.Needs == Counting {
		return model, nil // a Counter stands in for any feature
	}
	return model, model.Require(call.Needs | req.needs())
}

// adapt returns the request as the driver is to see it.
func (c *Client) adapt(call call, model Model) Request {
	req := call.Request
	if p := &req.Prompt; p.Opening != "" && len(p.Messages) > 0 && !model.Can(Prefill) {
		p.Messages = slices.Clone(p.Messages)
		p.Messages[len(p.Messages)-1].Content += "\n" + p.Opening
		p.Opening = ""
	}
	if req.Seed != nil {
		req.Seed = new(*req.Seed + int64(req.Sample))
	}
	if call.Needs == 0 {
		req.MaxTokens = c.outputLimit(req, model)
	}
	if req.thinks(model) {
		req.Stop = nil // the server would stop inside the reasoning
	}
	return req
}

// outputLimit returns how many tokens the model may write, or 0 for no limit.
func (c *Client) outputLimit(req Request, model Model) int {
	limit := req.MaxTokens
	if price, _ := c.options.Prices.Of(model); limit == 0 && c.budget != nil && price.Output > 0 {
		limit = cappedMaxTokens
	}
	if limit > 0 && req.thinks(model) {
		limit += c.options.ThinkingTokens
	}
	return limit
}
