package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/batch"
)

// checkStore takes a shard through its stages, in a store that holds count objects.
func checkStore(t *testing.T, address string, count func() int) {
	ctx := t.Context()
	s, err := openStore(ctx, address)
	if err != nil {
		t.Fatal(err)
	}
	defer s.bucket.Close()
	if _, _, err := s.latest(ctx, "job", 0); !errors.Is(err, errNoShard) {
		t.Errorf("an empty store gave %v", err)
	}
	for size, step := range []struct{ put, want stage }{{asCut, asCut}, {underWay(0), underWay(0)}, {finished, finished}, {underWay(0), finished}} {
		if err := s.put(ctx, "job", 0, step.put, record{Shard: batch.Shard{Size: size}}); err != nil {
			t.Fatal(err)
		}
		if r, at, err := s.latest(ctx, "job", 0); err != nil || at != step.want || r.Shard.Size != min(size, 2) {
			t.Errorf("after %s: got %+v at %s, %v", step.put, r, at, err)
		}
	}
	checkTakeover(t, s, "job", 1)
	err = s.write(ctx, "torn", func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrUnexpectedEOF
	})
	if s.remove(ctx, ticket{Job: "job", Shards: 2}); !errors.Is(err, io.ErrUnexpectedEOF) || count() > 0 {
		t.Errorf("a failed write gave %v, and %d objects are left", err, count())
	}
}

// checkTakeover has workers that were given up for dead save a shard after their successor.
func checkTakeover(t *testing.T, s *store, job string, shard int) {
	ctx := t.Context()
	for takeovers := range 2 {
		r, err := s.takeOver(ctx, job, shard, record{Shard: batch.Shard{Size: 7}, Takeovers: takeovers})
		if err = errors.Join(err, s.put(ctx, job, shard, underWay(takeovers), record{Takeovers: takeovers})); err != nil {
			t.Fatal(err)
		}
		if got, _, err := s.latest(ctx, job, shard); err != nil || got.Shard.Size != 7 || got.Takeovers != r.Takeovers {
			t.Errorf("after takeover %d: got %+v, %v", r.Takeovers, got, err)
		}
	}
}

func TestAFolderIsAStore(t *testing.T) {
	dir := t.TempDir()
	for _, address := range []string{dir, "file://" + filepath.ToSlash(dir)} {
		checkStore(t, address, func() int {
			entries, _ := os.ReadDir(dir)
			return len(entries)
		})
	}
}

func TestABadStoreIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "not-mounted")
	for address, want := range map[string]string{
		missing: missing, os.Args[0]: "not a directory", "tape://drive": "no driver for the store tape://drive", "tape://me:hunter2@drive": "has a password",
	} {
		if _, err := openStore(t.Context(), address); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v; want %q", address, err, want)
		}
	}
}
