// Package rounds gets the values of a run's steps from a service that works on
// many requests at once and takes hours, as a provider's batch jobs do.
//
// The run goes over its items as it always does. A step whose value is missing is
// added to a job and put off, and the run goes over the items again. This time the
// step waits for its job, and the steps that follow from it make the next jobs.
// So the run needs no logic of its own for stages, and can be stopped at any time.
package rounds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/spanqa/spanqa/internal/batch"
)

// Options are for [Run].
type Options struct {
	// Submit makes new jobs. Without it, only those of an earlier run are collected.
	Submit bool
	// Notes is told of each job; nil for nowhere.
	Notes io.Writer
}

// A run is the state that lasts from round to round.
type run struct {
	Options
	// ctx is the whole run's, since a job is not to fail with the item that filled it.
	ctx context.Context

	mu      sync.Mutex
	jobs    map[string]*job // by name
	drafts  map[draftKey]*job
	queues  map[string]*queue // by the service's name
	open    int               // the jobs that hold back a part of the budget
	unclear int               // submissions that may or may not have made a job
	putOff  bool              // some step has been, since the last Flush
	moved   bool              // a job has been submitted or collected in this round
	broken  error             // why no job can be
}

type runKey struct{}

// Run calls round until that returns anything but [batch.ErrLater].
func Run(ctx context.Context, options Options, round func(context.Context) error) error {
	r := &run{Options: options, ctx: ctx, jobs: map[string]*job{}, drafts: map[draftKey]*job{}, queues: map[string]*queue{}}
	defer func() {
		for _, draft := range r.drafts {
			r.release(draft, 0)
		}
	}()
	for {
		r.moved = false
		if err := round(context.WithValue(ctx, runKey{}, r)); !errors.Is(err, batch.ErrLater) {
			return err
		}
		if !r.moved {
			return errors.New("some calls wait for batch jobs that no item needs any more")
		}
	}
}

// Flush submits the requests that have been gathered, and returns [batch.ErrLater] if
// any step has been put off. Call it after a journal's last item, while that is open.
func Flush(ctx context.Context) error {
	r := runOf(ctx)
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.drafts {
		r.submit(key)
	}
	if r.broken != nil || !r.putOff {
		return r.broken
	}
	r.putOff = false
	return batch.ErrLater
}

// Submitting reports whether the context is that of a run which makes new jobs.
func Submitting(ctx context.Context) bool { r := runOf(ctx); return r != nil && r.Submit }

func runOf(ctx context.Context) *run {
	r, _ := ctx.Value(runKey{}).(*run)
	return r
}

// A slot is what the journal has of a step: the job that it is in, and then its value.
type slot[T any] struct {
	Job   string `json:"job,omitempty"`
	Bytes int    `json:"bytes,omitempty"` // of its entry
	Value *T     `json:"value,omitempty"`
}

// Ask returns a step's value from its job, and waits for that to end if need be.
// A step that is in no job is added to one, and the error is [batch.ErrLater]; but
// if the run makes no jobs, both results are nil.
//
// A request that fails is not sent again until the next run, unless the service
// has learnt to word it otherwise. The entry's length shows that.
func Ask[T any](ctx context.Context, step *batch.Step, service Service, req Request) (*T, error) {
	r := runOf(ctx)
	var s slot[T]
	if _, err := step.Get(&s); s.Value != nil || err != nil || r == nil {
		return s.Value, err
	}
	if s.Job != "" {
		j, err := r.await(ctx, step, service, s.Job)
		if err == nil {
			_, err = step.Get(&s)
		}
		if s.Value != nil || err != nil {
			return s.Value, err
		}
		if entry, err := req.Entry(j.entryID(step)); j.collected && (err != nil || len(entry) == s.Bytes) {
			return nil, cmp.Or(j.failures[step.ID()], j.failures[""], fmt.Errorf("the batch job %s ended with no reply to this call", j.ID))
		}
	}
	if !r.Submit {
		return nil, nil
	}
	return nil, r.gather(step, service, req)
}

// later puts a step off. The caller holds the lock.
func (r *run) later(step *batch.Step) error {
	r.putOff = true
	return step.PutOff()
}

func (r *run) note(format string, args ...any) {
	if r.Notes != nil {
		fmt.Fprintf(r.Notes, format+"\n", args...)
	}
}
