package rounds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spanqa/spanqa/internal/batch"
)

// resultsKept is how long providers keep a job's results.
const resultsKept = 29 * 24 * time.Hour

// CheckCollected returns an error if a step of a journal waits for a job. Only a [Run]
// collects that, so anything else would pay for the step again.
func CheckCollected(journal *batch.Journal) error {
	for _, id := range journal.Steps() {
		var s slot[json.RawMessage]
		if _, err := journal.Get(batch.StepKey(id), &s); err != nil {
			return err
		} else if s.Job == "" || s.Value != nil {
			continue
		}
		j := newJob(s.Job)
		if found, err := journal.Get(j.key(), &j.record); err != nil {
			return err
		} else if found && !j.Closed && time.Since(j.Sent) < resultsKept {
			return fmt.Errorf("the folder waits for the provider's batch job %s, whose calls workers would pay for again: "+
				"first finish the run that submitted it", cmp.Or(j.ID, j.name))
		}
	}
	return nil
}

// await returns a job once it is closed, with its results in the journal. If that
// cannot be, the step is put off, and the run ends at the next [Flush].
func (r *run) await(ctx context.Context, step *batch.Step, service Service, name string) (*job, error) {
	j, err := r.submitted(step, name)
	if err != nil {
		return nil, err
	}
	select {
	case j.busy <- struct{}{}:
		defer func() { <-j.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if _, err := r.submitted(step, name); j.Closed || err != nil { // the run may have broken meanwhile
		return j, err
	}
	c := &collection{job: j, journal: step.Journal(), service: service, seen: map[string]bool{}, failed: map[string]error{}}
	if err = r.collect(ctx, c); err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		err = r.close(c)
	}
	if err != nil {
		r.broken = cmp.Or(r.broken, fmt.Errorf("%s: collecting the batch job %s: %w", service.Name(), cmp.Or(j.ID, j.name), err))
		return nil, r.later(step)
	}
	return j, nil
}

// submitted returns a job that is no draft. One that an earlier run never submitted is closed.
func (r *run) submitted(step *batch.Step, name string) (*job, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	j := r.jobs[name]
	if j == nil {
		j = newJob(name)
		found, err := step.Journal().Get(j.key(), &j.record)
		if err != nil {
			return nil, err
		}
		j.Closed, r.jobs[name] = j.Closed || !found, j
	}
	if r.broken != nil || j.entries != nil {
		return nil, r.later(step)
	}
	return j, nil
}

// A collection is a job's results on their way into the journal.
type collection struct {
	*job
	journal *batch.Journal
	service Service

	seen        map[string]bool
	failed      map[string]error
	cost        float64
	costUnknown bool
	found       string // the ID of the job, if there is one
}

// collect waits for a job and reads its results. Of a job without an ID it tries
// each that might be it: the results say which, since they bear its name.
func (r *run) collect(ctx context.Context, c *collection) (err error) {
	ids := []string{c.ID}
	if c.ID == "" {
		if ids, err = c.service.Find(ctx, c.name, c.Entries, c.Sent); err != nil {
			return err
		}
	}
	for _, id := range ids {
		last := -1
		err := c.service.Wait(ctx, id, func(done int) {
			if done != last {
				r.note("%s: waiting for the batch job %s, with %d of %d done", c.service.Name(), id, done, c.Entries)
			}
			last = done
		})
		if errors.Is(err, ErrGone) && (!r.Submit || time.Since(c.Sent) > resultsKept) {
			r.note("%s: the batch job %s is gone, and its calls are made again", c.service.Name(), id)
			continue // before then, a wrong key is likelier than a deleted job
		}
		if err == nil {
			err = c.service.Results(ctx, id, c.keep)
		}
		if err != nil || c.ID != "" || len(c.seen) > 0 {
			c.found = id
			return err
		}
		clear(c.failed)
	}
	return nil
}

func (c *collection) keep(result Result) (bool, error) {
	id, own := strings.CutPrefix(result.ID, c.name+"-")
	if result.ID == "" {
		c.failed[""] = result.Err
	}
	if !own || c.seen[id] {
		return false, nil
	}
	c.seen[id] = true
	c.cost, c.costUnknown = c.cost+result.Cost, c.costUnknown || result.CostUnknown
	if result.Err != nil {
		c.failed[id] = result.Err
		return false, nil //nolint:nilerr // it fails one request, and not the collection
	}
	var s slot[json.RawMessage]
	if wanted, err := c.journal.Get(batch.StepKey(id), &s); !wanted || s.Value != nil || err != nil {
		return false, err
	}
	return true, c.journal.Put(batch.StepKey(id), slot[any]{Value: &result.Value})
}

// close accounts for a job that has been collected. The caller holds the lock.
func (r *run) close(c *collection) error {
	if c.costUnknown {
		c.cost = max(c.cost, c.held)
	}
	if c.payer != nil {
		r.release(c.job, c.cost)
	} else {
		c.service.Settle(0, c.cost)
	}
	c.ID, c.Closed, r.moved = c.found, true, true
	if err := c.journal.Put(c.key(), c.record); err != nil || c.found == "" {
		return err
	}
	if errors.Is(c.failed[""], ErrFull) {
		return r.shrink(c.job, c.service, c.failed[""])
	}
	c.collected, c.failures = true, c.failed
	r.note("%s: the batch job %s has ended", c.service.Name(), c.ID)
	return nil
}
