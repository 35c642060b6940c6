package backends

import (
	"context"
	"crypto/sha256"

	"github.com/spanqa/spanqa/internal/batch"
)

// A paidReply is a Reply as a run's journal holds it. Unlike one from the cache it
// keeps its usage, since the run has paid for it and reports all that it has paid.
type paidReply struct {
	storedReply
	Usage Usage `json:"usage,omitzero"`
}

func toPaid(r Reply) paidReply { return paidReply{toStored(r), r.Usage} }

func (p paidReply) reply() Reply {
	reply := p.storedReply.reply()
	reply.Usage = p.Usage
	return reply
}

// journalled returns the reply that a call got before its run was stopped, or else
// gets it from ask and keeps it. Outside a run with a journal it only asks, with no step.
func (c *Client) journalled(ctx context.Context, model Model, call call, ask func(*batch.Step) (Reply, error)) (Reply, error) {
	step := batch.NextStep(ctx, func() [sha256.Size]byte { return c.key(model, call) })
	if step == nil {
		return ask(nil)
	}
	var kept paidReply
	if found, err := step.Get(&kept); found || err != nil {
		return kept.reply(), err
	}
	reply, err := ask(step)
	if err == nil {
		step.Put(toPaid(reply))
	}
	return reply, err
}
