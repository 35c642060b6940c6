package eval_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa/eval"
)

// refusing answers "red", except about one locker.
func refusing(locker int) *backendtest.Driver {
	return &backendtest.Driver{OnGenerate: func(_ context.Context, req backends.Request) (backends.Reply, error) {
		if lockerOf(req.Prompt.Text()) == locker {
			return backends.Reply{}, &backends.Error{Kind: backends.ErrBadRequest, Message: "not that one"}
		}
		return backends.Reply{Text: "red", Finish: backends.Finished}, nil
	}}
}

// worked splits a run, and returns each shard as a worker leaves it.
func worked(t *testing.T, model *backendtest.Driver, dir string, size int, cells ...eval.Cell) (done []eval.Shard) {
	t.Helper()
	for shard, err := range runner(always("unasked"), dir).Split(t.Context(), size, cells...) {
		if err != nil {
			t.Fatal(err)
		}
		worker, err := runner(model, "").NewWorker(t.Context(), cells[shard.Cell])
		if err != nil {
			t.Fatal(err)
		}
		if shard, err = worker.RunShard(t.Context(), shard, nil); err != nil {
			t.Fatal(err)
		}
		worker.Close()
		done = append(done, shard)
	}
	return done
}

func TestShardsGiveTheResultsOfOneRun(t *testing.T) {
	cell := eval.Cell{Examples: lockers(12), Limit: 10, Samples: 2, Shots: 1, ShotsFrom: "others", ShotExamples: lockers(30)[20:]}
	local, shared, idle := t.TempDir(), t.TempDir(), always("unasked")
	if _, err := runner(refusing(7), local).Run(t.Context(), cell); !errors.Is(err, eval.ErrIncomplete) {
		t.Fatal(err)
	}
	shards := worked(t, refusing(7), shared, 4, cell)
	if _, err := runner(idle, shared).Collect(t.Context(), batch.Each(shards[1:]), cell); !errors.Is(err, batch.ErrNotDone) || !strings.Contains(err.Error(), "10 of 20") {
		t.Errorf("without the first shard: %v", err)
	}
	if _, err := runner(idle, shared).Collect(t.Context(), batch.Each(shards), cell); !errors.Is(err, eval.ErrIncomplete) {
		t.Fatal(err)
	}
	if diff := cmp.Diff(results(t, local), results(t, shared)); diff != "" || len(idle.Requests()) > 0 || shards[1].Failed != 2 {
		t.Errorf("%d calls in collecting, %d failures in a shard, and (-local +shards):\n%s", len(idle.Requests()), shards[1].Failed, diff)
	}

	mended := refusing(-1)
	_, err := runner(idle, shared).Collect(t.Context(), batch.Each(worked(t, mended, shared, 4, cell)), cell)
	if n := len(mended.Requests()); err != nil || n != 2 {
		t.Errorf("the second round took %d calls, %v; want the 2 that had failed", n, err)
	}
}

func TestAContextStaysInOneShardOfItsCell(t *testing.T) {
	var cell eval.Cell
	for i := range 12 {
		cell.Examples = append(cell.Examples, extractive(fmt.Sprint(i), fmt.Sprintf("Row %d is red.", i%4), fmt.Sprintf("Colour of locker %d?", i), "red"))
	}
	other, dir := cell, t.TempDir()
	other.Limit = 2
	shards := worked(t, always("red"), dir, 7, cell, other)
	var got []string
	for _, shard := range shards {
		got = append(got, fmt.Sprintf("%d %s", shard.Cell, shard.Items))
	}
	if diff := cmp.Diff([]string{"0 [0,4,8,1,5,9]", "0 [2,6,10,3,7,11]", "1 [0,1]"}, got); diff != "" {
		t.Error(diff)
	}
	report, err := runner(always("unasked"), dir).Collect(t.Context(), batch.Each(shards), cell, other)
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range report.Cells {
		if cell.Metrics["em"].Value != 1 {
			t.Errorf("a cell scored %v", cell.Metrics)
		}
	}
}

func TestAWorkerWithAnotherModelAsksNothing(t *testing.T) {
	cell, stranger := eval.Cell{Examples: lockers(2)}, always("blue")
	stranger.Model = backends.Model{Provider: "test", Name: "stranger", Free: true}
	worker, err := runner(stranger, "").NewWorker(t.Context(), cell)
	if err != nil {
		t.Fatal(err)
	}
	defer worker.Close()
	for shard, splitErr := range runner(always("red"), t.TempDir()).Split(t.Context(), 0, cell) {
		if splitErr != nil {
			t.Fatal(splitErr)
		}
		_, err = worker.RunShard(t.Context(), shard, nil)
	}
	if !errors.Is(err, eval.ErrChanged) || !strings.Contains(err.Error(), "stranger") || len(stranger.Requests()) > 0 {
		t.Errorf("got %v after %d calls", err, len(stranger.Requests()))
	}
}
