package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/cmd/internal/cli"
	"github.com/spanqa/spanqa/internal/batch"
)

// saveTimeout limits the writing of a shard's results, which goes on when its activity has been stopped.
const saveTimeout = time.Minute

// A shardRunner is the activity. It is given one shard at a time.
type shardRunner struct {
	store    *store
	term     cli.Console
	bench    bench
	failures int // in a row
}

// A bill is what the attempts at a task have spent, up to the end of one of them.
type bill struct {
	Task    string
	Attempt int32
	Spent   float64
}

func (s *shardRunner) run(ctx context.Context, t task) (receipt, error) {
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go heartbeat(beating)

	r, err := s.attempt(ctx, t)
	if err == nil {
		s.failures = 0
		return r, nil
	}
	if cause := context.Cause(ctx); temporal.IsCanceledError(cause) {
		return r, cause
	}
	host, _ := os.Hostname()
	message := fmt.Sprintf("shard %d on %s: %v", t.Shard, host, err)
	if isLasting(err) {
		return r, temporal.NewNonRetryableApplicationError(message, "", nil)
	}
	select { // a broken worker must not use up every shard's attempts while the others are busy
	case <-time.After(min(time.Second<<min(s.failures, 8), time.Minute)):
	case <-ctx.Done():
	}
	s.failures++
	return r, temporal.NewApplicationError(message, "")
}

// isLasting reports whether someone has to mend a thing before the job can go on.
func isLasting(err error) bool {
	return slices.ContainsFunc([]error{
		backends.ErrAuth, backends.ErrQuota, backends.ErrNoModel, backends.ErrBudget, errors.ErrUnsupported,
		batch.ErrChanged, batch.ErrOptions, errNoShard,
	}, func(kind error) bool { return errors.Is(err, kind) })
}

func heartbeat(ctx context.Context) {
	for ticks := time.Tick(min(activity.GetInfo(ctx).HeartbeatTimeout/4, time.Second)); ; {
		select {
		case <-ticks:
			activity.RecordHeartbeat(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// attempt takes a shard on from where the store has it, and puts it back however that ends.
func (s *shardRunner) attempt(ctx context.Context, t task) (receipt, error) {
	found, at, err := s.store.latest(ctx, t.Job, t.Shard)
	if err != nil {
		return receipt{}, err
	}
	info := activity.GetInfo(ctx)
	if at != finished && (at != asCut || info.Attempt > 1) { // the last worker may only seem dead
		if found, err = s.store.takeOver(ctx, t.Job, t.Shard, found); err != nil {
			return receipt{}, err
		}
	}
	mine := bill{Task: info.WorkflowExecution.RunID + " " + info.ActivityID, Attempt: info.Attempt}
	lost := false
	if t.Allowance != nil && mine.Attempt > 1 {
		mine.Spent = found.Bill.Spent
		if lost = found.Bill.Task != mine.Task || found.Bill.Attempt != mine.Attempt-1; lost {
			mine.Spent = *t.Allowance // the last attempt left no bill, and may have spent it all
		}
	}
	shard := found.Shard
	if at == finished || lost {
		return receipt{Done: at == finished, Items: shard.Size, Failed: shard.Failed, Spent: mine.Spent}, nil
	}

	save := func(at stage, r record) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
		defer cancel()
		r.Takeovers = found.Takeovers
		return s.store.put(ctx, t.Job, t.Shard, at, r)
	}
	ranOut := false
	err = s.bench.use(t.Job, shard.Cell, func() (*cli.Worker, error) {
		fetch := func(name string, use func(io.Reader) error) error {
			return s.store.read(ctx, fileKey(t.Job, name), use)
		}
		return cli.OpenWorker(ctx, s.term, fetch, shard.Cell)
	}, func(w *cli.Worker) (err error) {
		w.Payer.Allow(max(*cmp.Or(t.Allowance, new(0.0))-mine.Spent, 0))
		saved := len(shard.Journal)
		shard, err = w.Run(ctx, shard, func(now batch.Shard) {
			if len(now.Journal) != saved && save(underWay(found.Takeovers), record{Shard: now}) == nil {
				saved = len(now.Journal)
			}
		})
		mine.Spent += w.Payer.Spent()
		if ranOut = errors.Is(err, backends.ErrBudget); ranOut {
			return nil
		}
		return err
	})
	if at = underWay(found.Takeovers); err == nil && !ranOut {
		at = finished
	}
	if err := cmp.Or(err, save(at, record{Shard: shard, Bill: mine})); err != nil {
		return receipt{}, err
	}
	if at == finished {
		fmt.Fprintf(s.term.Notes(), "%s, shard %d: %d items in %.1f s, %d failed\n", t.Job, t.Shard, shard.Size, shard.Seconds, shard.Failed)
	}
	return receipt{Done: !ranOut, RanOut: ranOut, Items: shard.Size, Failed: shard.Failed, Spent: mine.Spent}, nil
}
