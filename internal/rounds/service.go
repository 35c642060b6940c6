package rounds

import (
	"context"
	"errors"
	"time"
)

// A Service runs jobs, and keeps the budget that they spend. Its values must be comparable.
type Service interface {
	// Name is the same for services that share a queue.
	Name() string

	// Hold takes an amount from the budget, or says why it cannot.
	Hold(amount float64) error
	// Settle replaces what was held with what was spent.
	Settle(held, spent float64)

	// Submit makes one job at most, and returns its ID. The error may be an [ErrFull] or [ErrUnclear].
	Submit(ctx context.Context, name string, entries [][]byte) (id string, err error)
	// Find returns the IDs of all the jobs that a Submit at that time may have made.
	Find(ctx context.Context, name string, entries int, at time.Time) ([]string, error)
	// Wait returns when a job has ended, and meanwhile says how many requests are
	// done. The error may be an [ErrGone].
	Wait(ctx context.Context, id string, done func(int)) error
	// Results shows each result of a job to keep, at least once. That reports
	// whether the result is the run's own, and new.
	Results(ctx context.Context, id string, keep func(Result) (bool, error)) error
}

var (
	// ErrFull says that a service has no room for a job, though it may for a smaller one.
	ErrFull = errors.New("the batch job does not fit the provider's queue")
	// ErrUnclear says that a submission failed in a way that may still have made a job.
	ErrUnclear = errors.New("no answer to the submission of a batch job")
	// ErrGone says that a service does not know a job.
	ErrGone = errors.New("the provider does not know the batch job")
)

// A Request is what a step needs of a service.
type Request struct {
	// Entry words it for a job. The ID has up to 64 letters, digits and hyphens.
	Entry func(id string) ([]byte, error)
	// Most is its highest possible cost.
	Most float64
}

// A Result is what became of a request or, with no ID, why the whole job failed.
// That may be an [ErrFull].
type Result struct {
	ID    string
	Value any // as JSON, what [Ask] is to return
	Err   error

	Cost        float64
	CostUnknown bool
}
