package backends

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/rounds"
)

// A Batcher is a [Driver] whose provider takes many requests to generate as one
// job, answers within a day, and charges [Price.InBatch]. Its model has the feature
// [Batches]. Evaluation and annotation use it, if they are told to.
type Batcher interface {
	// BatchEntry words a request as a part of a job. The ID has up to 64 letters, digits and hyphens.
	// A request that has failed goes into another job if its entry has changed, as by losing a parameter that was refused.
	BatchEntry(ctx context.Context, id string, req Request) ([]byte, error)
	// SubmitBatch makes a job of up to 50,000 entries and 50 MB, and returns the provider's ID for it.
	SubmitBatch(ctx context.Context, name string, entries [][]byte) (job string, err error)
	// FindBatch returns the jobs since some time that may have that name and so
	// many entries, for a caller that never got the answer to SubmitBatch.
	FindBatch(ctx context.Context, name string, entries int, since time.Time) (jobs []string, err error)
	// BatchStatus says how many of a job's requests are done, and whether it has ended in any way.
	BatchStatus(ctx context.Context, job string) (done int, ended bool, err error)
	// BatchResults calls keep with each result of a job that has ended, until that fails.
	BatchResults(ctx context.Context, job string, keep func(BatchResult) error) error
}

// A BatchResult is the reply to an entry of a job, or why it has none. One with
// no ID says why the whole job failed, which is [ErrRateLimit] if the queue was full.
type BatchResult struct {
	ID    string
	Reply Reply
	Err   error
}

// batched returns a call's reply from a batch job, or nil if it is to be sent by itself.
func (c *Client) batched(ctx context.Context, step *batch.Step, model Model, sent call) (*paidReply, error) {
	price, _ := c.options.Prices.Of(model)
	return rounds.Ask[paidReply](ctx, step, batchService{c, model}, rounds.Request{
		Entry: func(id string) ([]byte, error) { return c.driver.(Batcher).BatchEntry(ctx, id, sent.Request) },
		Most:  price.InBatch().most(sent.mostTokens()),
	})
}

// A batchService is a Client as a [rounds.Service]. It adds retries and prices to the driver.
type batchService struct {
	client *Client
	model  Model
}

// Waits, as multiples of Options.Backoff: by default a second, a minute, and ten seconds.
const firstPoll, lastPoll, listingDelay = 4, 240, 40

func (s batchService) driver() Batcher { return s.client.driver.(Batcher) }

func (s batchService) Name() string { return s.model.String() }

func (s batchService) Hold(amount float64) error { return s.client.budget.hold(amount) }

func (s batchService) Settle(held, spent float64) { s.client.budget.charge(spent - held) }

// try calls f as the Client does a model: with a time limit, and again after a passing failure.
func (s batchService) try(ctx context.Context, f func(context.Context) error) error {
	_, err := retry(ctx, s.client, func() (any, error) {
		return inTime(ctx, s.client.options.Timeout, func(ctx context.Context) (any, error) { return nil, f(ctx) })
	})
	if err == nil {
		s.client.reached.Store(true)
	}
	return err
}

func (s batchService) Submit(ctx context.Context, name string, entries [][]byte) (id string, err error) {
	unclear := false
	err = s.try(ctx, func(ctx context.Context) (err error) {
		id, err = s.driver().SubmitBatch(ctx, name, entries)
		if err == nil && id == "" {
			err = &Error{Kind: ErrBadReply, Message: "the job has no ID"}
		}
		if unclear = err != nil && (!turnedAway(err) || errors.Is(err, ErrUnavailable)); unclear {
			return final(err) // another attempt could make a second job
		}
		return err
	})
	switch {
	case unclear:
		return "", fmt.Errorf("%w: %w", rounds.ErrUnclear, err)
	case isAny(err, ErrRateLimit, ErrContextSize):
		return "", fmt.Errorf("%w: %w", rounds.ErrFull, err)
	}
	return id, err
}

func (s batchService) Find(ctx context.Context, name string, entries int, at time.Time) (ids []string, err error) {
	const skew = time.Hour // between our clock and the provider's
	if err := sleep(ctx, listingDelay*s.client.options.Backoff); err != nil {
		return nil, err
	}
	err = s.try(ctx, func(ctx context.Context) (err error) {
		ids, err = s.driver().FindBatch(ctx, name, entries, at.Add(-skew))
		return err
	})
	return ids, err
}

func (s batchService) Wait(ctx context.Context, id string, progress func(int)) error {
	for wait := time.Duration(firstPoll); ; wait = min(2*wait, lastPoll) {
		var done int
		var ended bool
		err := s.try(ctx, func(ctx context.Context) (err error) {
			done, ended, err = s.driver().BatchStatus(ctx, id)
			return err
		})
		if errors.Is(err, ErrNoModel) {
			return fmt.Errorf("%w: use the key that submitted it, or go on without batch jobs: %w", rounds.ErrGone, err)
		}
		if ended || err != nil {
			return err
		}
		progress(done)
		if err := sleep(ctx, wait*s.client.options.Backoff); err != nil {
			return err
		}
	}
}

func (s batchService) Results(ctx context.Context, id string, keep func(rounds.Result) (bool, error)) error {
	price, priced := s.client.options.Prices.Of(s.model)
	price = price.InBatch()
	return s.try(ctx, func(ctx context.Context) error {
		err := s.driver().BatchResults(ctx, id, func(r BatchResult) error {
			if r.ID == "" && errors.Is(r.Err, ErrRateLimit) {
				r.Err = fmt.Errorf("%w: %w", rounds.ErrFull, r.Err)
			}
			usage := &r.Reply.Usage
			usage.Calls, usage.Cost = 1, Cost{Unknown: !priced || !usage.reported()}
			if usage.reported() {
				usage.Cost.Dollars = price.Of(*usage)
			}
			isNew, err := keep(rounds.Result{
				ID: r.ID, Value: toPaid(r.Reply), Err: r.Err,
				Cost: usage.Cost.Dollars, CostUnknown: usage.Cost.Unknown && (r.Err == nil || errors.Is(r.Err, ErrBadReply)),
			})
			if isNew {
				s.client.addUsage(*usage)
			}
			return err
		})
		if errors.Is(err, ErrNoModel) { // the job is there, and its results are not
			_, err = keep(rounds.Result{Err: fmt.Errorf("the provider no longer has the results of the batch job %s", id)})
		}
		return err
	})
}
