// Package batch works through a stream of items, several at a time, and hands
// the results back in the stream's order. With a [Journal], a job that was
// stopped in any way goes on where it was. It knows nothing of models.
package batch

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
)

// A Job says what to do with each item. Only Do is required. Its functions are
// called from several goroutines at once, except for Progress.
type Job[In, Out any] struct {
	// Do works on one item. An error fails that item alone, unless it is Fatal.
	Do func(context.Context, In) (Out, error)
	// Fatal reports whether the other items would fail as one did. The job then
	// starts no more, lets those under way finish, and ends with that error.
	Fatal func(error) bool
	// Workers is how many items are worked on at once. The default is 1.
	Workers int

	// Group names what an item shares with others, such as a text that a server
	// keeps in its cache, or is empty. One worker takes a whole group, item after
	// item. Others join it only in a long group, and only with nothing else to do.
	Group func(In) string
	// Ahead limits the items that have been read but not yet handed back. It
	// bounds memory, and how far apart a group's items may lie. The default is 8,192.
	Ahead int

	// Journal keeps each Out, as JSON, under the item's Key, and an item that it
	// has is not done again. It does not keep failures, so the next run retries them.
	// Each call of Do is a [Work], whose finished steps are not done again either.
	Journal *Journal
	Key     func(In) string

	// Progress gets each result as soon as there is one, in no fixed order.
	Progress func(Result[In, Out])
}

// A Result is what became of an item.
type Result[In, Out any] struct {
	In       In
	Out      Out   // what Do returned, even with an error
	Err      error // why the item failed
	Replayed bool  // Out comes from the journal
}

// Run yields a result for each item, in order. If the items hold an error, or
// the job is stopped by ctx, a fatal error or its journal, the last pair is that
// error. Results that were finished but not yet yielded are then in the journal.
//
// The items are read on another goroutine. Run returns when all work has ended
// and, unless ctx is done, when the items' iterator has returned.
func (j Job[In, Out]) Run(ctx context.Context, items iter.Seq2[In, error]) iter.Seq2[Result[In, Out], error] {
	return func(yield func(Result[In, Out], error) bool) {
		working, cancel := context.WithCancel(ctx)
		r := &run[In, Out]{Job: j, queue: newQueue[Result[In, Out]](cmp.Or(max(j.Ahead, 0), 8192))}
		context.AfterFunc(working, func() { r.queue.stop(context.Cause(working)) })

		allRead := make(chan struct{})
		go func() {
			defer close(allRead)
			r.queue.close(r.read(items))
		}()
		var workers sync.WaitGroup
		for range max(j.Workers, 1) {
			workers.Go(func() { r.work(working) })
		}
		defer func() {
			cancel()
			workers.Wait()
			select {
			case <-allRead:
			case <-ctx.Done():
			}
		}()

		for {
			result, ok, err := r.queue.next()
			if err != nil {
				yield(Result[In, Out]{}, err)
			}
			if !ok || !yield(result, nil) {
				return
			}
		}
	}
}

// Each returns the items of a slice as a stream for [Job.Run].
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// A run is a job under way.
type run[In, Out any] struct {
	Job[In, Out]
	queue     *queue[Result[In, Out]]
	reporting sync.Mutex
}

func (r *run[In, Out]) read(items iter.Seq2[In, error]) error {
	for item, err := range items {
		if err != nil {
			return err
		}
		name := ""
		if r.Group != nil {
			name = r.Group(item)
		}
		if !r.queue.add(Result[In, Out]{In: item}, name) {
			break
		}
	}
	return nil
}

func (r *run[In, Out]) work(ctx context.Context) {
	for t := r.queue.take(nil); t != nil; t = r.queue.take(t) {
		var fatal error
		if t.done, fatal = r.attempt(ctx, &t.value); fatal != nil {
			r.queue.stop(fatal)
		}
		if t.done && r.Progress != nil {
			r.reporting.Lock()
			r.Progress(t.value)
			r.reporting.Unlock()
		}
	}
}

// attempt fills in a result. It reports whether that is one to hand back, and
// why the job cannot go on.
func (r *run[In, Out]) attempt(ctx context.Context, result *Result[In, Out]) (done bool, fatal error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	do := func(ctx context.Context) (Out, error) { return r.Do(ctx, result.In) }
	if r.Journal == nil {
		result.Out, result.Err = do(ctx)
	} else {
		result.Out, result.Replayed, result.Err = Once(ctx, r.Journal, r.Key(result.In), do)
	}
	switch {
	case errors.Is(result.Err, ErrJournal):
		return false, result.Err
	case result.Err != nil && ctx.Err() != nil:
		return false, context.Cause(ctx)
	case errors.Is(result.Err, ErrNotDone), result.Err != nil && r.Fatal != nil && r.Fatal(result.Err):
		return false, result.Err
	case result.Err != nil && r.Journal != nil:
		return true, r.Journal.Fail(r.Key(result.In), result.Out, result.Err)
	}
	return true, nil
}
