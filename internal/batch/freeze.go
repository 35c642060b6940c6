package batch

import "errors"

// ErrNotDone is the error of a frozen journal for an item that nobody has worked on.
var ErrNotDone = errors.New("the workers did not get that far")

// A failure is what a shard's journal keeps of a call that failed, so that the
// run's folder can say why without making the call again.
type failure struct {
	Error string `json:"error"`
	Out   any    `json:"out,omitempty"`
}

func failureKey(key string) string { return "failed " + key }

// Freeze has a run make do with what the journal holds: see [Journal.Withheld].
// Call it before the run starts.
func (j *Journal) Freeze() { j.frozen = true }

// Withheld returns nil if the value that a key lacks may be worked out. If the
// journal is frozen, it returns the error that [Journal.Fail] has kept, and
// decodes the result that came with it into out, or else it returns [ErrNotDone].
func (j *Journal) Withheld(key string, out any) error {
	if !j.frozen {
		return nil
	}
	kept := failure{Out: out}
	switch found, err := j.Get(failureKey(key), &kept); {
	case err != nil:
		return errors.Join(ErrNotDone, err)
	case !found:
		return ErrNotDone
	}
	return errors.New(kept.Error)
}

// Fail keeps, in a shard's journal alone, why a key has no value. The next run still tries it again.
func (j *Journal) Fail(key string, out any, cause error) error {
	if !j.keepsFailures {
		return nil
	}
	j.failures.Add(1)
	return j.Put(failureKey(key), failure{cause.Error(), out})
}
