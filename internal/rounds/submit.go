package rounds

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spanqa/spanqa/internal/batch"
)

// The size of a job. OpenAI takes 50,000 requests and 200 MB, and Anthropic 100,000
// and 256 MB, but their SDKs hold several copies of a job in memory.
const mostEntries, mostBytes = 50_000, 50_000_000

// A record is what the journal has of a job. It is there before the job is
// submitted, so a run that is killed before it has the ID still knows of the job.
type record struct {
	ID      string    `json:"id,omitempty"`
	Entries int       `json:"entries"`
	Bytes   int       `json:"bytes"`
	Sent    time.Time `json:"sent"`
	Closed  bool      `json:"closed,omitempty"` // nothing more is to be had from it
}

// A job is some requests that are submitted together.
type job struct {
	record
	name string // ours, and the start of each request's ID
	busy chan struct{}

	// While it is a draft:
	entries [][]byte
	steps   map[string]bool

	// If this run has made it:
	payer Service
	held  float64
	ahead int // the bytes in the queue before it

	// Once this run has its results:
	collected bool
	failures  map[string]error // by the step's ID, or "" for all
}

func newJob(name string) *job { return &job{name: name, busy: make(chan struct{}, 1)} }

func (j *job) key() string { return "job " + j.name }

func (j *job) entryID(step *batch.Step) string { return j.name + "-" + step.ID() }

type draftKey struct {
	service Service
	journal *batch.Journal
}

// A queue is what a service has of this run, in bytes. Providers limit that by
// account and model, and tell so only by refusing a job.
type queue struct{ taken, room int }

func (r *run) queueOf(service Service) *queue {
	if r.queues[service.Name()] == nil {
		r.queues[service.Name()] = &queue{room: math.MaxInt}
	}
	return r.queues[service.Name()]
}

// gather adds a step to a draft, unless the queue or the budget has no room for it
// until other jobs have ended. Either way it is put off.
func (r *run) gather(step *batch.Step, service Service, req Request) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := draftKey{service, step.Journal()}
	j := r.drafts[key]
	if j == nil {
		j = newJob(rand.Text()[:15])
	}
	if r.broken != nil || j.steps[step.ID()] { // two items may be alike
		return r.later(step)
	}
	entry, err := req.Entry(j.entryID(step))
	if err != nil {
		return err
	}
	if j.Entries == mostEntries || j.Entries > 0 && j.Bytes+len(entry) > mostBytes {
		if r.submit(key); r.broken != nil {
			return r.later(step)
		}
		j = newJob(rand.Text()[:15])
		if entry, err = req.Entry(j.entryID(step)); err != nil {
			return err
		}
	}
	queue := r.queueOf(service)
	if queue.taken > 0 && queue.taken+len(entry) > queue.room {
		return r.later(step)
	}
	if err := service.Hold(req.Most); err != nil && r.open == 0 && !r.putOff {
		return err
	} else if err != nil {
		return r.later(step)
	}

	if j.Entries == 0 {
		j.payer, j.ahead, j.steps = service, queue.taken, map[string]bool{}
		r.drafts[key], r.jobs[j.name] = j, j
		r.open++
	}
	j.entries, j.steps[step.ID()] = append(j.entries, entry), true
	j.Entries, j.Bytes, j.held = j.Entries+1, j.Bytes+len(entry), j.held+req.Most
	queue.taken += len(entry)
	step.Put(slot[any]{Job: j.name, Bytes: len(entry)})
	return r.later(step)
}

// submit sends a draft off. The caller holds the lock.
func (r *run) submit(key draftKey) {
	const mostUnclear = 3
	if r.broken != nil {
		return
	}
	j, journal := r.drafts[key], key.journal
	j.Sent = time.Now()
	if r.broken = cmp.Or(journal.Put(j.key(), j.record), journal.Sync()); r.broken != nil {
		return
	}
	id, err := key.service.Submit(r.ctx, j.name, j.entries)
	delete(r.drafts, key)
	j.ID, j.entries, j.steps, r.moved = id, nil, nil, true
	switch {
	case err == nil:
		r.note("%s: submitted the batch job %s, of size %d", key.service.Name(), id, j.Entries)
	case errors.Is(err, ErrUnclear): // the next round looks for it
		if r.unclear++; r.unclear < mostUnclear {
			err = r.ctx.Err()
		}
	default:
		j.Closed = true
		if r.release(j, 0); errors.Is(err, ErrFull) {
			err = r.shrink(j, key.service, err)
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: submitting a batch job: %w", key.service.Name(), err)
	}
	r.broken = cmp.Or(err, journal.Put(j.key(), j.record), journal.Sync())
}

// release gives back a job's part of the budget and the queue, less what it has cost.
func (r *run) release(j *job, spent float64) {
	j.payer.Settle(j.held, spent)
	r.queueOf(j.payer).taken -= j.Bytes
	r.open--
}

// shrink learns from a job that did not fit. The queue has room for what was ahead
// of it, and may have for half of it.
func (r *run) shrink(j *job, service Service, refusal error) error {
	if j.Entries == 1 && j.ahead == 0 {
		return refusal
	}
	queue := r.queueOf(service)
	queue.room = min(queue.room, max(j.ahead, j.Bytes/2))
	r.note("%s: %v; fewer requests will go at a time", service.Name(), refusal)
	return nil
}
