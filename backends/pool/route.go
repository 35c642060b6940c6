package pool

import (
	"cmp"
	"context"
	"time"

	"github.com/spanqa/spanqa/backends"
)

// A server is a member of the pool. The Driver's mutex guards all but its address and name.
type server struct {
	address, name string

	driver backends.Driver
	slots  int

	busy     int              // requests under way
	working  map[string]int   // the same, by context
	seats    map[string]*seat // by context
	room     chan struct{}    // an element for each seat; nil if the slots are not known
	lastTurn int              // when it was last given a new context

	up       bool
	absence  error // why it is not
	outages  int   // since it last replied
	errors   int   // replies of HTTP 500 and the like, in a row
	nextLook time.Time
	probing  bool
}

// compare puts the server with the most room first, and of equals the one whose turn it is.
func (s *server) compare(other *server) int {
	return cmp.Or(s.busy*other.slots-other.busy*s.slots, s.lastTurn-other.lastTurn)
}

// A lease is a request's hold on a server.
type lease struct {
	*server
	driver backends.Driver // the server's, at the time
	key    string
}

// acquire returns the server for a request about a context. If none is up, it looks at them all at once.
func (d *Driver) acquire(ctx context.Context, key string) (lease, error) {
	l, ok := d.route(key)
	if ok {
		return l, nil
	}
	var failures []error
	for _, seen := range d.lookAtAll(ctx) {
		if err := cmp.Or(ctx.Err(), d.admit(seen)); err != nil {
			failures = append(failures, err)
		}
	}
	if l, ok = d.route(key); ok {
		return l, nil
	}
	return l, cmp.Or(ctx.Err(), noneLeft(failures))
}

func (d *Driver) route(key string) (lease, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var idlest *server
	for _, s := range d.servers {
		if s.up && (idlest == nil || s.compare(idlest) < 0) {
			idlest = s
		}
	}
	if idlest == nil {
		return lease{}, false
	}
	d.probeThoseDue()
	s := d.homes.get(key)
	switch {
	case key == "":
		s = idlest
	case s == nil || !s.up:
		d.turns++
		s, idlest.lastTurn = idlest, d.turns
		d.homes.set(key, s)
	case s.working[key] >= s.slots && idlest.busy < idlest.slots:
		s = idlest // one context has more questions than its home can take
	}
	s.busy++
	s.working[key]++
	return lease{s, s.driver, key}, true
}

func (d *Driver) release(ctx context.Context, l lease, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l.busy--
	if l.working[l.key]--; l.working[l.key] == 0 {
		delete(l.working, l.key)
	}
	if l.driver == l.server.driver { // or else it has been looked at since
		d.judge(ctx, l, err)
	}
}

// homes remembers the servers of the most recent contexts, in two generations.
type homes struct{ young, old map[string]*server }

// generation is far more contexts than servers keep in their caches.
const generation = 1 << 15

func (h *homes) get(key string) *server {
	s, young := h.young[key]
	if !young {
		if s = h.old[key]; s != nil {
			h.set(key, s)
		}
	}
	return s
}

func (h *homes) set(key string, s *server) {
	if h.young == nil || len(h.young) >= generation {
		h.young, h.old = map[string]*server{}, h.young
	}
	h.young[key] = s
}
