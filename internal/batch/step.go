package batch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// A Step is a part of a [Work] that is worth keeping by itself, such as one of an
// item's calls to a model.
type Step struct {
	work *Work
	name stepName
}

// A stepName tells a step from the others of its work.
type stepName [8]byte

func (n stepName) part(name string) stepName {
	sum := sha256.Sum256(append(n[:], name...))
	return stepName(sum[:])
}

// NextStep returns a step of the context's work, or nil if there is no work. Name
// gives a hash of all that decides the step's value. Steps with the same are
// numbered as they come, so a repeat within one attempt has a value of its own.
func NextStep(ctx context.Context, name func() [sha256.Size]byte) *Step {
	w, _ := ctx.Value(workKey{}).(*Work)
	if w == nil {
		return nil
	}
	hash := name()
	first := stepName(hash[:])
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.begun == nil {
		w.begun = map[stepName]int{}
	}
	w.begun[first]++
	return &Step{w, first.part(strconv.Itoa(w.begun[first]))}
}

// Part returns a step within this one.
func (s *Step) Part(name string) *Step { return &Step{s.work, s.name.part(name)} }

// ID returns 48 hexadecimal digits that are the same in every attempt, for [StepKey].
func (s *Step) ID() string { return stepID(s.work.key, s.name) }

func stepID(work digest, name stepName) string {
	return hex.EncodeToString(slices.Concat(work[:], name[:]))
}

// Journal returns the journal that keeps the step.
func (s *Step) Journal() *Journal { return s.work.journal }

// Get is [Journal.Get] for the step. It fails if any step of the work could not be kept.
func (s *Step) Get(value any) (bool, error) {
	found, err := s.Journal().Get(StepKey(s.ID()), value)
	return found, s.work.note(err)
}

// Put keeps the step's value. If it cannot, the work fails.
func (s *Step) Put(value any) { _ = s.work.note(s.Journal().Put(StepKey(s.ID()), value)) }

// PutOff says that the step's value is yet to come, and returns [ErrLater].
func (s *Step) PutOff() error {
	s.work.mu.Lock()
	defer s.work.mu.Unlock()
	s.work.putOff = true
	return ErrLater
}

const stepPrefix = "step "

// StepKey returns the key in the journal of the step with an ID.
func StepKey(id string) string { return stepPrefix + id }

// parseStep reads a step's key. One without a name drops all the steps of its work.
func parseStep(key string) (work digest, name []byte, ok bool) {
	id, ok := strings.CutPrefix(key, stepPrefix)
	if !ok {
		return work, nil, false
	}
	raw, err := hex.DecodeString(id)
	if err != nil || len(raw) != len(work) && len(raw) != len(work)+len(stepName{}) {
		return work, nil, false
	}
	return digest(raw), raw[len(work):], true
}

// Steps returns the IDs of the steps that are kept, which are those of unfinished work.
func (j *Journal) Steps() (ids []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for work, steps := range j.steps {
		for _, s := range steps {
			ids = append(ids, stepID(work, s.name))
		}
	}
	return ids
}

// A placedStep is where a step's line lies.
type placedStep struct {
	name stepName
	place
}

// remember indexes a line. A key's value takes the place of its steps, so memory
// does not grow with the steps of finished work.
func (j *Journal) remember(key string, at place) {
	switch work, name, isStep := parseStep(key); {
	case !isStep:
		work = digestOf(key)
		j.places[work] = at
		delete(j.steps, work)
	case len(name) == 0:
		delete(j.steps, work)
	default:
		others := slices.DeleteFunc(j.steps[work], func(s placedStep) bool { return s.name == stepName(name) })
		j.steps[work] = append(others, placedStep{stepName(name), at})
	}
}

func (j *Journal) find(key string) (at place, found bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	work, name, isStep := parseStep(key)
	if !isStep {
		at, found = j.places[digestOf(key)]
		return at, found
	}
	for _, s := range j.steps[work] {
		if string(s.name[:]) == string(name) {
			return s.place, true
		}
	}
	return at, false
}

func (j *Journal) spoil(work *Work) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.spoiled = append(j.spoiled, work)
}

// dropSpoiled drops the steps of work that failed with [Anew]. It does not while
// other work is put off: the run then has more rounds, and each would pay for them again.
func (j *Journal) dropSpoiled() error {
	if j.putOff.Load() {
		return nil
	}
	for _, work := range j.spoiled {
		if err := j.put(StepKey(hex.EncodeToString(work.key[:])), nil); err != nil {
			return err
		}
		if err := j.put(StepKey(stepID(work.key, discardedStep)), work.made); err != nil {
			return err
		}
	}
	j.spoiled = nil
	return nil
}
