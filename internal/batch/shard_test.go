package batch_test

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spanqa/spanqa/internal/batch"
)

// cut returns a shard of a new journal in dir.
func cut(t *testing.T, dir string) batch.Shard {
	journal, err := batch.Open(dir, "settings")
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	lines, err := journal.Excerpt()
	if err != nil {
		t.Fatal(err)
	}
	return batch.Shard{Journal: lines}
}

func TestAShardGoesOnFromItsCheckpointAndIsMergedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		var saved batch.Shard
		_, err := batch.WorkOn(cut(t, dir), "settings", func(s batch.Shard) { saved = s }, func(j *batch.Journal) error {
			err := j.Put("early", 1)
			time.Sleep(7 * time.Second)
			return errors.Join(err, j.Put("lost", 2), io.ErrClosedPipe)
		})
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v, want the work's error", err)
		}
		done, err := batch.WorkOn(saved, "settings", nil, func(j *batch.Journal) error { return j.Put("late", 3) })
		if err = errors.Join(err, batch.Merge(dir, batch.Each([]batch.Shard{done, done}))); err != nil {
			t.Fatal(err)
		}
		journal, err := batch.Open(dir, "settings")
		if err != nil {
			t.Fatal(err)
		}
		defer journal.Close()
		for key, want := range map[string]float64{"early": 1, "lost": 0, "late": 3, batch.SecondsKey: 5} {
			var got float64
			if _, err := journal.Get(key, &got); err != nil || got != want {
				t.Errorf("%s is %v, %v; want %v", key, got, err, want)
			}
		}
	})
}

func TestMergeRefusesABadShard(t *testing.T) {
	dir := t.TempDir()
	good, err := batch.WorkOn(cut(t, dir), "settings", nil, func(j *batch.Journal) error { return j.Put("key", "value") })
	if err != nil {
		t.Fatal(err)
	}
	for name, bad := range map[string]batch.Shard{
		"empty":     {},
		"cut short": {Journal: good.Journal[:len(good.Journal)-3]},
		"altered":   {Journal: bytes.Replace(good.Journal, []byte(`:"value"`), []byte(`:"other"`), 1)},
		"elsewhere": {Journal: good.Journal, Folder: "../elsewhere"},
	} {
		if err := batch.Merge(dir, batch.Each([]batch.Shard{bad})); err == nil {
			t.Errorf("%s: it was merged", name)
		}
	}
}
