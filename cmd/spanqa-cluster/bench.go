package main

import (
	"sync"
	"time"

	"github.com/spanqa/spanqa/cmd/internal/cli"
)

// idleFor is how long a worker with nothing to do keeps its models, and so its GPU.
const idleFor = time.Minute

// A bench keeps the models of the last shard open for the next one of the same cell.
type bench struct {
	mu     sync.Mutex
	job    string
	cell   int
	worker *cli.Worker // nil if nothing is open
	idle   *time.Timer
}

// use calls work with the cell's worker. One that fails is not used again, since
// its servers may come back with other models.
func (b *bench) use(job string, cell int, open func() (*cli.Worker, error), work func(*cli.Worker) error) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.idle != nil {
		b.idle.Stop()
	}
	if b.worker == nil || b.job != job || b.cell != cell {
		b.closeWorker()
		if b.worker, err = open(); err != nil {
			return err
		}
		b.job, b.cell = job, cell
	}
	if err = work(b.worker); err != nil {
		b.closeWorker()
	}
	b.idle = time.AfterFunc(idleFor, b.clear)
	return err
}

func (b *bench) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closeWorker()
}

func (b *bench) closeWorker() {
	if b.worker != nil {
		b.worker.Close()
		b.worker = nil
	}
}
