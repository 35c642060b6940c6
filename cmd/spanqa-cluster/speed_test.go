//go:build real

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkWorkers times whole submit commands against a model that takes a second for each call.
func BenchmarkWorkers(b *testing.B) {
	r := newRig(b, false)
	r.latency.Store(int64(time.Second))
	args := []string{"eval", r.lockers(64, 4), "--model=openai:mock", "--concurrency=8", "--shard-size=32"}
	timeWith := func(more int) float64 {
		for range more {
			r.worker()
		}
		start := time.Now()
		if got := r.submit(args, fmt.Sprint("run", more)); !strings.Contains(got.stderr, "not that locker") {
			b.Fatalf("%+v", got)
		}
		return time.Since(start).Seconds()
	}
	one, four := timeWith(1), timeWith(3)
	b.ReportMetric(one, "s/one")
	b.ReportMetric(four, "s/four")
	b.ReportMetric(one/four, "speed-up")
}

// BenchmarkHundredThousand runs 100,000 items in shards of the default size, and reports the history that this took.
func BenchmarkHundredThousand(b *testing.B) {
	r := newRig(b, false)
	r.worker()
	r.worker()
	args := []string{"eval", r.lockers(25_000, 4), "--model=openai:mock"}
	job := r.detach(append(args, "--out", r.path("run"))...)
	if got := r.submit(args, "run"); r.calls.Load() != 100_000-4 {
		b.Fatalf("%d calls, and %+v", r.calls.Load(), got)
	}
	runs, events, size := r.history(b.Context(), job.Job), 0, 0
	for _, run := range runs {
		events, size = max(events, len(run)), max(size, len(fmt.Sprint(run)))
	}
	b.ReportMetric(float64(job.Shards), "shards")
	b.ReportMetric(float64(len(runs)), "runs")
	b.ReportMetric(float64(events), "events/run")
	b.ReportMetric(float64(size)/1e6, "MB-of-text/run")
}
