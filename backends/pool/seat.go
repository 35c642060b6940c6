package pool

import (
	"context"
	"slices"
	"time"
)

// While a server is missing, the callers outnumber the slots that are left. Contexts that
// took turns in a slot would be read anew for every question, so each waits for a seat,
// and keeps it for a moment after a reply, in which its next question can come.
const (
	longestQueue  = time.Minute // after which a request goes without a seat
	longestLinger = time.Second / 4
)

// A seat is a context's hold on one of a server's slots.
type seat struct {
	users   int
	decided chan struct{}
	leave   func() // nil if the context went without
}

// sit waits for a seat if there is need of one, and returns what to call after the reply.
func (d *Driver) sit(ctx context.Context, l lease) (rise func()) {
	d.mu.Lock()
	room, s := l.room, l.seats[l.key]
	if room == nil || l.key == "" || !slices.ContainsFunc(d.servers, func(s *server) bool { return !s.up }) {
		d.mu.Unlock()
		return func() {}
	}
	first := s == nil
	if first {
		s = &seat{decided: make(chan struct{})}
		l.seats[l.key] = s
	}
	s.users++
	d.mu.Unlock()

	if first {
		select {
		case room <- struct{}{}:
			s.leave = func() { <-room }
		case <-time.After(longestQueue):
		case <-ctx.Done():
		}
		close(s.decided)
	}
	select {
	case <-s.decided:
	case <-ctx.Done():
	}
	start := time.Now()
	return func() {
		time.AfterFunc(min(time.Since(start)/4, longestLinger), func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if s.users--; s.users == 0 {
				if delete(l.seats, l.key); s.leave != nil {
					s.leave()
				}
			}
		})
	}
}
