package main

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	workflowName = "spanqa-job"
	activityName = "spanqa-shard"
	tallyMemo    = "tally"

	// shardsPerRun bounds a run's history, at about seven events a shard, and its pending activities.
	shardsPerRun = 500
)

// A plan is the workflow's input and its state. With the tasks and the receipts
// it is all that history holds: no text, address or key.
type plan struct {
	Job           string
	WorkerTimeout time.Duration
	Tally         tally
	Purse         *purse // nil without a budget

	Next  int   // the first shard that has never been handed out
	Again []int // those before it that need more money, in order
}

// A tally is how far a job has come.
type tally struct {
	Shards     int      `json:"shards"`
	ShardsDone int      `json:"shards_done"`
	Items      int      `json:"items"`
	ItemsDone  int      `json:"items_done"`
	Failed     int      `json:"failed"` // calls, of those items
	Budget     *float64 `json:"budget,omitempty"`
	Spent      float64  `json:"spent,omitempty"` // counted only under a budget
}

// A task is the activity's input.
type task struct {
	Job       string
	Shard     int
	Allowance *float64 // dollars for all its attempts together; nil without a budget
}

// A receipt is the activity's result.
type receipt struct {
	Done          bool // or else the allowance is used up
	RanOut        bool // on calls, and not by being lost with a worker
	Items, Failed int
	Spent         float64
}

// runJob hands out the shards of a job, a run's worth at a time. Temporal queues
// them, and gives one to another worker when its own has failed or fallen silent.
func runJob(ctx workflow.Context, p plan) error {
	working, stop := workflow.WithCancel(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 7 * 24 * time.Hour,
		HeartbeatTimeout:    p.WorkerTimeout,
		WaitForCancellation: true, // so that what has been paid for is in the store when the job ends
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: time.Minute, MaximumAttempts: 20},
	}))
	results := workflow.NewSelector(ctx)
	var failure error
	handedOut, running := 0, 0
	for {
		for ; failure == nil && ctx.Err() == nil && handedOut < shardsPerRun; handedOut++ {
			t, ok := p.take(running == 0)
			if !ok {
				break
			}
			running++
			results.AddFuture(workflow.ExecuteActivity(working, activityName, t), func(result workflow.Future) {
				var r receipt
				err := result.Get(ctx, &r)
				if running--; err == nil {
					err = p.settle(t, r)
				}
				if err != nil && failure == nil {
					failure = err
					stop()
				}
			})
		}
		if running == 0 {
			break
		}
		for results.Select(ctx); results.HasPending(); {
			results.Select(ctx)
		}
		if err := workflow.UpsertMemo(ctx, map[string]any{tallyMemo: p.Tally}); err != nil {
			return err
		}
	}
	switch {
	case p.Tally.ShardsDone == p.Tally.Shards:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil:
		return failure
	}
	return workflow.NewContinueAsNewError(ctx, workflowName, p)
}

// take returns the earliest shard that is left, unless it has to wait for money.
func (p *plan) take(alone bool) (t task, ok bool) {
	if len(p.Again) == 0 && p.Next == p.Tally.Shards {
		return t, false
	}
	if p.Purse != nil {
		if t.Allowance = p.Purse.lend(alone); t.Allowance == nil {
			return t, false
		}
	}
	if t.Job = p.Job; len(p.Again) > 0 {
		t.Shard, p.Again = p.Again[0], p.Again[1:]
	} else {
		t.Shard = p.Next
		p.Next++
	}
	return t, true
}

// settle takes in a receipt, and returns why the job cannot go on.
func (p *plan) settle(t task, r receipt) error {
	if r.Done {
		p.Tally.ShardsDone++
		p.Tally.ItemsDone += r.Items
		p.Tally.Failed += r.Failed
	} else {
		p.Again = slices.Sorted(slices.Values(append(p.Again, t.Shard)))
	}
	if p.Purse == nil {
		return nil
	}
	empty := p.Purse.settle(*t.Allowance, r)
	if p.Tally.Spent = p.Purse.Spent; empty {
		return temporal.NewNonRetryableApplicationError(fmt.Sprintf("stopped by the spending cap: $%.6g of $%.6g is spent", p.Purse.Spent, p.Purse.Budget), "", nil)
	}
	return nil
}
