// Package pool makes one driver of several servers that hold the same model,
// such as a llama-server or a vLLM on each of several GPU hosts.
//
// Requests about one context go to the server that has read it, and a new context
// goes to the least busy. A server that fails is left out, and looked at again
// after a second, then less often, up to every half minute.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/spanqa/spanqa/backends"
)

// Options are for [New]. The zero value works.
type Options struct {
	// Notify is told in one line when a server is left out or comes back. It must not call the driver.
	Notify func(note string)
}

// A Driver is a model on several servers. Give it to [backends.New].
type Driver struct {
	name    string
	open    func(address string) backends.Driver
	notify  func(string)
	servers []*server
	misuse  error // what is wrong with the list of addresses

	alive  context.Context // until Close
	close  context.CancelFunc
	probes sync.WaitGroup

	mu    sync.Mutex
	model *backends.Model // nil until a server has described it
	homes homes
	turns int // how many contexts have been given a home
}

// New returns a driver over the servers at the addresses. It contacts none of them.
// Since a server may come back with another model, open is called anew for each look at one.
func New(addresses []string, open func(address string) backends.Driver, options Options) *Driver {
	d := &Driver{open: open, notify: options.Notify}
	d.alive, d.close = context.WithCancel(context.Background())
	var names []string
	for _, address := range addresses {
		s := &server{address: address, driver: open(address), working: map[string]int{}, seats: map[string]*seat{}}
		if s.name = s.driver.Name(); slices.Contains(names, s.name) {
			d.misuse = fmt.Errorf("%w: %s is in the pool twice", backends.ErrNoModel, s.name)
		}
		d.servers, names = append(d.servers, s), append(names, s.name)
	}
	if len(names) == 0 {
		d.misuse = fmt.Errorf("%w: the pool has no server", backends.ErrNoModel)
	}
	slices.Sort(names)
	d.name = "pool of " + strings.Join(names, ", ")
	return d
}

// Name implements [backends.Driver].
func (d *Driver) Name() string { return d.name }

// Describe implements [backends.Driver]. One server that answers is enough, but all that do
// must have the same model. Its revision names no server, so a run can go on with other ones.
func (d *Driver) Describe(ctx context.Context) (backends.Model, error) {
	if model, ok := d.described(); ok || d.misuse != nil {
		return model, d.misuse
	}
	sightings := d.lookAtAll(ctx)
	model, err := agree(sightings)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		for _, seen := range sightings {
			closeDriver(seen.driver)
		}
		return backends.Model{}, err
	}
	d.mu.Lock()
	d.model = cmp.Or(d.model, &model)
	d.mu.Unlock()
	for _, seen := range sightings {
		_ = d.admit(seen) // the others do its work
	}
	model, _ = d.described()
	return model, nil
}

func (d *Driver) described() (backends.Model, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return *cmp.Or(d.model, new(backends.Model)), d.model != nil
}

// Generate implements [backends.Driver].
func (d *Driver) Generate(ctx context.Context, req backends.Request) (backends.Reply, error) {
	return send(ctx, d, req, func(server backends.Driver) (backends.Reply, error) { return server.Generate(ctx, req) })
}

// Stream implements [backends.Streamer].
func (d *Driver) Stream(ctx context.Context, req backends.Request, emit func(string)) (backends.Reply, error) {
	return send(ctx, d, req, func(server backends.Driver) (backends.Reply, error) {
		if streamer, ok := server.(backends.Streamer); ok {
			return streamer.Stream(ctx, req, emit)
		}
		return server.Generate(ctx, req)
	})
}

// Score implements [backends.Scorer].
func (d *Driver) Score(ctx context.Context, req backends.Request, text string) (backends.Reply, error) {
	return send(ctx, d, req, func(server backends.Scorer) (backends.Reply, error) { return server.Score(ctx, req, text) })
}

// Choose implements [backends.Chooser].
func (d *Driver) Choose(ctx context.Context, req backends.Request, labels []string) (backends.Reply, error) {
	return send(ctx, d, req, func(server backends.Chooser) (backends.Reply, error) { return server.Choose(ctx, req, labels) })
}

// CountTokens implements [backends.PromptCounter].
func (d *Driver) CountTokens(ctx context.Context, req backends.Request) (int, error) {
	req.ContextKey = "" // any server can count, and doing so reads nothing into its cache
	return send(ctx, d, req, func(server backends.PromptCounter) (int, error) { return server.CountTokens(ctx, req) })
}

// send makes one attempt. Only if the request has reached no server does it try
// the next: any other failure is the Client's to repeat, and to account for.
func send[Server, Result any](ctx context.Context, d *Driver, req backends.Request, call func(Server) (Result, error)) (result Result, err error) {
	if _, err := d.Describe(ctx); err != nil {
		return result, err
	}
	for range d.servers {
		var l lease
		if l, err = d.acquire(ctx, req.ContextKey); err != nil {
			break
		}
		if server, ok := l.driver.(Server); ok {
			rise := d.sit(ctx, l)
			result, err = call(server)
			rise()
		} else {
			err = fmt.Errorf("%w by %s", errors.ErrUnsupported, l.name)
		}
		if d.release(ctx, l, err); !errors.Is(err, backends.ErrUnreachable) {
			break
		}
	}
	return result, err
}

// Close closes the servers' drivers.
func (d *Driver) Close() error {
	d.mu.Lock()
	d.close()
	d.mu.Unlock()
	d.probes.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.servers {
		closeDriver(s.driver)
	}
	return nil
}

// closeDriver ignores errors: the driver of a running server holds only idle connections.
func closeDriver(driver backends.Driver) {
	if closer, ok := driver.(io.Closer); ok {
		closer.Close()
	}
}
