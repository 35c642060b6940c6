package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spanqa/spanqa/backends"
)

const (
	firstWait, longestWait = time.Second, 30 * time.Second
	// lookTimeout keeps a host that drops its packets from holding up the others.
	lookTimeout = 15 * time.Second
	// patience is how many errors in a row make it the server's fault, and not the requests'.
	patience = 3
	// assumedSlots is for a server that does not say how many requests it takes at once, as vLLM does not.
	assumedSlots = 16
)

// A sighting is what a new driver has learnt of a server.
type sighting struct {
	*server
	driver backends.Driver
	model  backends.Model
	err    error
}

func (d *Driver) look(ctx context.Context, s *server) sighting {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	seen := sighting{server: s, driver: d.open(s.address)}
	if seen.model, seen.err = seen.driver.Describe(ctx); seen.err != nil && ctx.Err() != nil {
		seen.err = &backends.Error{Kind: backends.ErrUnreachable, Message: fmt.Sprintf("no reply within %v", lookTimeout)}
	}
	return seen
}

func (d *Driver) lookAtAll(ctx context.Context) []sighting {
	sightings := make([]sighting, len(d.servers))
	var looks sync.WaitGroup
	for i, s := range d.servers {
		looks.Go(func() { sightings[i] = d.look(ctx, s) })
	}
	looks.Wait()
	return sightings
}

// probeThoseDue looks, in the background, at the servers that have been left out for long enough.
func (d *Driver) probeThoseDue() {
	for _, s := range d.servers {
		if !s.up && !s.probing && !time.Now().Before(s.nextLook) && d.alive.Err() == nil {
			s.probing = true
			d.probes.Go(func() { _ = d.admit(d.look(d.alive, s)) })
		}
	}
}

// agree returns the pool's model from its first look at the servers.
func agree(sightings []sighting) (backends.Model, error) {
	var first *sighting
	var model backends.Model
	var absent []error
	for _, seen := range sightings {
		switch {
		case isPassing(seen.err):
			absent = append(absent, fmt.Errorf("%s: %w", seen.name, seen.err))
			continue
		case seen.err != nil:
			return model, fmt.Errorf("%s: %w", seen.name, seen.err)
		case first == nil:
			first, model = &seen, seen.model
			model.Revision, model.Slots = weightsOf(model), 0
		case !alike(first.model, seen.model):
			return model, fmt.Errorf("%w: %w: %s has %s, and %s has %s; start them all with the same model, by the same path and with the same flags",
				backends.ErrNoModel, errMixed, first.name, summary(first.model), seen.name, summary(seen.model))
		}
		model.Slots += slotsOf(seen.model)
	}
	if first == nil {
		return model, noneLeft(absent)
	}
	model.Slots += len(absent) * slotsOf(first.model)
	return model, nil
}

var errMixed = errors.New("the servers hold different models")

func isPassing(err error) bool {
	return errors.Is(err, backends.ErrUnreachable) || errors.Is(err, backends.ErrUnavailable) || errors.Is(err, backends.ErrRateLimit)
}

func weightsOf(m backends.Model) string { return cmp.Or(m.Weights, m.Revision) }

func slotsOf(m backends.Model) int { return cmp.Or(m.Slots, assumedSlots) }

// alike reports whether two servers give the same replies. The context's size counts, since it sets the windows.
func alike(a, b backends.Model) bool {
	a.Revision, a.Slots, b.Revision, b.Slots = weightsOf(a), 0, weightsOf(b), 0
	return a == b
}

func summary(m backends.Model) string {
	return fmt.Sprintf("%s (%s, a context of %d)", m.Name, strings.TrimSpace(weightsOf(m)), m.ContextSize)
}

// noneLeft is the error for a pool with no server to ask.
func noneLeft(failures []error) error {
	kind, reasons := backends.ErrUnreachable, make([]string, len(failures))
	for i, err := range failures {
		if reasons[i] = err.Error(); errors.Is(err, backends.ErrUnavailable) {
			kind = backends.ErrUnavailable // one is still loading, and worth the wait
		}
	}
	return &backends.Error{Kind: kind, Message: "none in the pool is left: " + strings.Join(reasons, "; ")}
}

// admit puts a server to work if it was seen with the pool's model, and otherwise says why not.
func (d *Driver) admit(seen sighting) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	s, err := seen.server, seen.err
	if s.probing = false; err == nil && !alike(*d.model, seen.model) {
		err = fmt.Errorf("%w: it has %s, and the pool has %s", errMixed, summary(seen.model), summary(*d.model))
	}
	if s.up || err != nil {
		closeDriver(seen.driver)
	}
	switch {
	case s.up:
		return nil
	case err != nil:
		d.leaveOut(s, err)
		return fmt.Errorf("%s: %w", s.name, err)
	case s.outages > 0:
		d.tell("%s is back in the pool", s.name)
	}
	if closeDriver(s.driver); seen.model.Slots > 0 {
		s.room = make(chan struct{}, seen.model.Slots)
	}
	s.driver, s.slots, s.up, s.errors, s.absence = seen.driver, slotsOf(seen.model), true, 0, nil
	return nil
}

// judge learns from the outcome of a request whether its server is well.
func (d *Driver) judge(ctx context.Context, l lease, err error) {
	failure, _ := errors.AsType[*backends.Error](err)
	switch {
	case err == nil:
		l.outages, l.errors = 0, 0
	case !l.up || errors.Is(ctx.Err(), context.Canceled):
	case errors.Is(err, backends.ErrUnavailable) && failure != nil && failure.Status == http.StatusInternalServerError:
		d.homes.set(l.key, nil) // the next attempt goes elsewhere
		if l.errors++; l.errors >= patience {
			d.leaveOut(l.server, err)
		}
	case ctx.Err() != nil, errors.Is(err, backends.ErrUnreachable), errors.Is(err, backends.ErrUnavailable):
		d.leaveOut(l.server, err)
	}
}

func (d *Driver) leaveOut(s *server, cause error) {
	if s.absence == nil || errors.Is(cause, errMixed) && !errors.Is(s.absence, errMixed) {
		d.tell("%s is left out of the pool for now: %v", s.name, cause)
	}
	s.up, s.absence, s.nextLook = false, cause, time.Now().Add(min(firstWait<<min(s.outages, 8), longestWait))
	s.outages++
}

func (d *Driver) tell(format string, args ...any) {
	if d.notify != nil && d.alive.Err() == nil {
		d.notify(fmt.Sprintf(format, args...))
	}
}
