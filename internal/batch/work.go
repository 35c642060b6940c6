package batch

import (
	"cmp"
	"context"
	"errors"
	"sync"
)

var (
	// ErrLater is the error of work that has a step whose value is yet to come.
	ErrLater = errors.New("put off to a later round")

	errAnew = errors.New("the steps are not to be used again")
)

// Anew marks the failure of work whose steps are themselves at fault, so that the
// next run does not take them from the journal: see [Discarded]. It returns nil for nil.
func Anew(err error) error {
	if err == nil {
		return nil
	}
	return anew{err}
}

// discardedStep keeps what a work had made when its other steps were dropped.
var discardedStep = stepName{}.part("discarded")

// Discarded decodes what the context's work returned to [Once] when it last failed with
// [Anew], if it has. That is all that is left of those steps, and of what they cost.
func Discarded(ctx context.Context, value any) {
	if w, _ := ctx.Value(workKey{}).(*Work); w != nil {
		_, _ = (&Step{w, discardedStep}).Get(value) // an error fails the work
	}
}

type anew struct{ error }

func (a anew) Unwrap() []error { return []error{a.error, errAnew} }

// A Work is one attempt to make the value of a key, in any number of steps. The
// journal keeps each finished [Step] until the key gets a value, so an attempt
// that was stopped or failed leaves the next one only the rest to do.
type Work struct {
	journal *Journal
	key     digest
	made    any // for [Discarded]

	mu     sync.Mutex
	begun  map[stepName]int
	putOff bool
	broken error // the journal's
}

type workKey struct{}

// Begin starts work on a key, and returns the context in which [NextStep] finds it.
func (j *Journal) Begin(ctx context.Context, key string) (context.Context, *Work) {
	w := &Work{journal: j, key: digestOf(key)}
	return context.WithValue(ctx, workKey{}, w), w
}

// End takes the work's own error, and returns the one that counts. A step that
// was put off or could not be kept decides, whatever the work made of that.
func (w *Work) End(err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.broken != nil:
		return w.broken
	case w.putOff:
		w.journal.putOff.Store(true)
		return ErrLater
	case errors.Is(err, errAnew):
		w.journal.spoil(w)
	}
	return err
}

// Once returns a key's value from the journal, or else makes it as a [Work] and keeps it.
func Once[T any](ctx context.Context, j *Journal, key string, do func(context.Context) (T, error)) (value T, replayed bool, err error) {
	if replayed, err = j.Get(key, &value); replayed || err != nil {
		return value, replayed, err
	}
	if err = j.Withheld(key, &value); err != nil {
		return value, false, err
	}
	ctx, work := j.Begin(ctx, key)
	value, err = do(ctx)
	work.made = value
	if err = work.End(err); err == nil {
		err = j.Put(key, value)
	}
	return value, false, err
}

// note remembers a failure of the journal, and returns it.
func (w *Work) note(err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.broken = cmp.Or(w.broken, err)
	return w.broken
}
