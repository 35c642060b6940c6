//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/cmd/internal/cli"
)

// sameAsLocal runs a command of spanqa into a folder of its own, and compares files with those in dir.
func (r *rig) sameAsLocal(args []string, dir string, files ...string) {
	r.Helper()
	r.latency.Store(0)
	local := carryOut(r.Context(), cli.Spanqa(), append(args, "--out", r.path(dir+"-local"))...)
	for _, file := range files {
		if diff := cmp.Diff(r.read(dir+"-local", file), r.read(dir, file)); diff != "" {
			r.Errorf("%s (-local +cluster):\n%s\n%+v", file, diff, local)
		}
	}
}

func (r *rig) submit(args []string, dir string, more ...string) outcome {
	return carryOut(r.Context(), program(), slices.Concat([]string{"submit"}, args, []string{"--out", r.path(dir)}, more)...)
}

func TestRealJobOutlivesAWorkerAndTheServer(t *testing.T) {
	r := newRig(t, true)
	r.latency.Store(int64(40 * time.Millisecond))
	victim, _, _ := r.worker(), r.worker(), r.worker()
	args := []string{"eval", r.lockers(60, 4), "--model=openai:mock", "--concurrency=1", "--shots=1"}
	job := r.detach(append(args, "--out", r.path("run"), shardLimit, "--worker-timeout=3s")...)
	waiting := make(chan outcome, 1)
	go func() { waiting <- r.submit(args, "run") }()

	r.until("a quarter is done", func() bool { return r.calls.Load() >= 60 })
	kill(victim)
	r.until("half is done", func() bool { return r.calls.Load() >= 120 })
	kill(r.server)
	r.startServer()

	if got := <-waiting; got.code != 1 || !strings.Contains(got.stderr, "not that locker") || !strings.Contains(got.stderr, job.Job) {
		t.Errorf("got %+v; want the job's four failed items", got)
	}
	t.Logf("236 answers took %d calls", r.calls.Load())
	r.sameAsLocal(args, "run", "results.jsonl", "items.jsonl", "results.csv")

	var s status
	shown := carryOut(t.Context(), program(), "status", job.Job, "--json")
	if err := json.Unmarshal([]byte(shown.stdout), &s); err != nil || s.State != completed || s.ItemsDone != 240 || s.Failed != 4 {
		t.Errorf("status: %+v", shown)
	}
	history := fmt.Sprint(r.history(t.Context(), job.Job))
	for _, private := range []string{secret, "Locker", "openai"} {
		if !strings.Contains(history, job.Job) || strings.Contains(history, private) {
			t.Errorf("%q is in the history", private)
		}
	}
	if left, _ := os.ReadDir(os.Getenv("SPANQA_STORE")); slices.ContainsFunc(left, func(f os.DirEntry) bool { return strings.HasSuffix(f.Name(), string(asCut)) }) {
		t.Errorf("the store still holds %v", left)
	}
	if again := r.detach(append(args, "--out", r.path("run"))...); again.Items != 4 {
		t.Errorf("the next job is %+v; want the four that failed", again)
	}
}

func TestRealJobs(t *testing.T) {
	shared := newRig(t, false)
	shared.worker()
	shared.worker()
	for name, test := range map[string]func(*rig){
		"annotation": annotation, "grid": grid, "budget": budget, "a worker with a wrong key": wrongKey, "bad addresses": badAddresses,
	} {
		t.Run(name, func(sub *testing.T) {
			shared.TB = sub
			defer func() { shared.TB = t }()
			shared.calls.Store(0)
			test(shared)
		})
	}
}

func annotation(r *rig) {
	args := []string{"annotate", r.lockers(20, 1), "--model=openai:mock", "--lang=en", "--min-passage=5", "--similarity=1", "--field=text=context"}
	if got := r.submit(args, "pairs", shardLimit); got.code != 1 || !strings.Contains(got.stderr, "not that locker") || strings.Count(r.read("pairs", "pairs.json"), "What colour") != 19 {
		r.Errorf("got %+v; want 19 pairs and one failed passage", got)
	}
	r.sameAsLocal(args, "pairs", "pairs.json", "replies.jsonl", "rejects.jsonl")
}

func grid(r *rig) {
	args := []string{"eval", r.lockers(10, 2), "--model=openai:mock", "--shots=0,2", "--shots-from", r.lockers(5, 1)}
	if got := r.submit(args, "grid", shardLimit); got.code != 0 || r.calls.Load() != 40 {
		r.Errorf("got %+v after %d calls; want 40", got, r.calls.Load())
	}
	r.sameAsLocal(args, "grid", "cells/shots=0/results.jsonl", "cells/shots=2/results.jsonl")
}

func budget(r *rig) {
	price, _ := backends.DefaultPrices().Of(backends.Model{Provider: "openai", Name: "gpt-4o-mini"})
	perCall := price.Of(backends.Usage{InputTokens: tokensIn, OutputTokens: tokensOut})
	args := []string{"eval", r.lockers(12, 10), "--model=openai:gpt-4o-mini", "--max-tokens=10"}
	got := r.submit(args, "capped", shardLimit, fmt.Sprint("--budget=", 80*perCall))
	if calls := r.calls.Load(); got.code != 1 || !strings.Contains(got.stderr, "spending cap") || calls > 80 || calls < 60 {
		r.Errorf("a budget for 80 calls gave %+v after %d", got, calls)
	}
	if got = r.submit(args, "capped", shardLimit, fmt.Sprint("--budget=", 80*perCall)); got.code != 0 || r.calls.Load() != 120 {
		r.Errorf("the second budget gave %+v after %d calls in all; want 120", got, r.calls.Load())
	}
}

func wrongKey(r *rig) {
	r.Setenv("OPENAI_API_KEY", "sk-wrong-0b5e")
	r.worker("--queue=other")
	r.Setenv("OPENAI_API_KEY", secret)
	got := r.submit([]string{"eval", r.lockers(3, 1), "--model=openai:mock"}, "refused", "--queue=other")
	if got.code != 1 || !strings.Contains(got.stderr, "stopped: shard 0 on") || !strings.Contains(got.stderr, "not authorised") || strings.Contains(got.stderr, "sk-wrong") {
		r.Errorf("got %+v", got)
	}
}

func badAddresses(r *rig) {
	for _, flag := range []string{"--store=" + r.path("not-mounted"), "--namespace=nowhere"} {
		_, name, _ := strings.Cut(flag, "=")
		if got := r.submit([]string{"eval", r.lockers(3, 1), "--model=openai:mock"}, "never", flag); got.code != 1 || !strings.Contains(got.stderr, name) {
			r.Errorf("%s: got %+v", flag, got)
		}
	}
}
