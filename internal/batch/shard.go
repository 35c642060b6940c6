package batch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// A Shard is a part of a run that can be done on another machine. It is plain
// data, and comes back with its results in it.
type Shard struct {
	Cell   int    // which of a grid's cells it belongs to
	Folder string // where that cell's journal is, within the run's folder
	Size   int    // how many items it has
	Failed int    // how many calls failed for good when it was last worked on

	Items   []byte // in a form that only the package which cut it knows
	Journal []byte // the settings, and the results so far
	Seconds float64
}

// ShardSize returns how many items keep a worker busy for long against the cost
// of handing them over, given its concurrency or the first fallback that is not 0.
func ShardSize(concurrency ...int) int { return max(16*cmp.Or(concurrency...), 64) }

// SecondsKey is where a journal keeps the time that has been spent on it.
const SecondsKey = "seconds"

// checkpointEvery bounds the work that is lost with a machine.
const checkpointEvery = 5 * time.Second

// WorkOn calls do with a journal that holds the shard's results, and returns the
// shard with what was added, even with an error. Meanwhile it hands the shard to
// checkpoint every few seconds. Other settings than the shard's are an [ErrChanged].
func WorkOn(s Shard, settings any, checkpoint func(Shard), do func(*Journal) error) (Shard, error) {
	dir, err := os.MkdirTemp("", "spanqa-shard-")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(dir)
	j, err := Open(dir, settings)
	if err != nil {
		return s, err
	}
	defer j.Close()
	if err := j.merge(s.Journal); err != nil {
		return s, err
	}
	j.keepsFailures = true

	start := time.Now()
	snapshot := func() (Shard, error) {
		lines, err := j.everything()
		if err != nil {
			return s, err
		}
		now := s
		now.Journal, now.Failed, now.Seconds = lines, int(j.failures.Load()), s.Seconds+time.Since(start).Seconds()
		return now, nil
	}
	var saving sync.WaitGroup
	finished := make(chan struct{})
	saving.Go(func() {
		for ticks := time.Tick(checkpointEvery); checkpoint != nil; {
			select {
			case <-finished:
				return
			case <-ticks:
				if now, err := snapshot(); err == nil {
					checkpoint(now)
				}
			}
		}
	})
	failure := cmp.Or(do(j), j.dropSpoiled())
	close(finished)
	saving.Wait()
	now, err := snapshot()
	return now, cmp.Or(failure, err)
}

// Excerpt returns a shard's journal: the settings, and the values and steps that the keys have.
func (j *Journal) Excerpt(keys ...string) ([]byte, error) {
	var places []place
	j.mu.Lock()
	for _, key := range append([]string{settingsKey}, keys...) {
		if at, ok := j.places[digestOf(key)]; ok {
			places = append(places, at)
		}
		for _, step := range j.steps[digestOf(key)] {
			places = append(places, step.place)
		}
	}
	j.mu.Unlock()
	return j.lines(places...)
}

func (j *Journal) everything() ([]byte, error) {
	j.mu.Lock()
	all := place{0, j.end}
	j.mu.Unlock()
	return j.lines(all)
}

func (j *Journal) lines(places ...place) (lines []byte, err error) {
	for _, at := range places {
		end := len(lines)
		lines = append(lines, make([]byte, at.length)...)
		if _, err := j.file.ReadAt(lines[end:], at.start); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// Merge adds the results of shards to the journals that they were cut from. A
// shard that has been merged before adds nothing.
func Merge(dir string, shards iter.Seq2[Shard, error]) error {
	var j *Journal
	var folder string
	leave := func() (err error) {
		if j != nil {
			j, err = nil, j.Close()
		}
		return err
	}
	defer leave() //nolint:errcheck // only another error leaves a journal open
	for s, err := range shards {
		if err != nil {
			return err
		}
		if j == nil || s.Folder != folder {
			if folder = s.Folder; !filepath.IsLocal(cmp.Or(folder, ".")) {
				return fmt.Errorf("a shard names the folder %q, which is outside the run's", folder)
			}
			settings, _, err := splitSettings(s.Journal)
			if err = cmp.Or(err, leave()); err == nil {
				j, err = Open(filepath.Join(dir, folder), settings)
			}
			if err != nil {
				return err
			}
		}
		if err := j.mergeShard(s); err != nil {
			return err
		}
	}
	return leave()
}

func (j *Journal) mergeShard(s Shard) error {
	key := fmt.Sprintf("shard %.16x", sha256.Sum256(s.Journal))
	if merged, err := j.Get(key, new(float64)); merged || err != nil {
		return err
	}
	var seconds float64
	if _, err := j.Get(SecondsKey, &seconds); err != nil {
		return err
	}
	if err := j.merge(s.Journal); err != nil {
		return err
	}
	return cmp.Or(j.Put(key, s.Seconds), j.Put(SecondsKey, seconds+s.Seconds))
}

var errDamagedShard = errors.New("a shard is damaged, or of another format")

// splitSettings parts a shard's journal into its settings and its other lines.
func splitSettings(lines []byte) (settings json.RawMessage, rest []byte, err error) {
	first := lines[:bytes.IndexByte(lines, '\n')+1]
	var h header
	if !intact(first) || json.Unmarshal(first, &entry{Value: &h}) != nil || h.Format != format {
		return nil, nil, errDamagedShard
	}
	return h.Settings, lines[len(first):], nil
}

// merge appends a shard's lines, if they were made with the journal's settings.
func (j *Journal) merge(lines []byte) error {
	theirs, lines, err := splitSettings(lines)
	if err != nil {
		return err
	}
	var ours header
	if _, err := j.Get(settingsKey, &ours); err != nil {
		return err
	}
	if changes, err := changesBetween(theirs, ours.Settings); err != nil || changes != "" {
		return cmp.Or(err, error(changedShard(changes)))
	}
	for line := range bytes.Lines(lines) {
		var e struct{ Key string }
		if !intact(line) || json.Unmarshal(line, &e) != nil || e.Key == settingsKey || !bytes.HasSuffix(line, []byte("\n")) {
			return errDamagedShard
		}
		if err := j.appendLine(e.Key, line); err != nil {
			return fmt.Errorf("%w: %w", ErrJournal, err)
		}
	}
	return nil
}

// changedShard is an [ErrChanged] in words that suit a shard.
type changedShard string

func (c changedShard) Error() string {
	return "the shard was cut with other settings or another model: " + string(c)
}

func (changedShard) Unwrap() error { return ErrChanged }
