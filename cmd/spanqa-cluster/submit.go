package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/spanqa/spanqa/cmd/internal/cli"
	"github.com/spanqa/spanqa/internal/batch"
)

type submitCommand struct {
	clusterFlags
	Detach        bool          `group:"Cluster" help:"Return once the job has started. The same command without this flag collects it."`
	ShardSize     uint16        `group:"Cluster" placeholder:"N" help:"How many items a shard has. The default is 16 times the concurrency, and at least 64."`
	WorkerTimeout time.Duration `group:"Cluster" default:"30s" placeholder:"TIME" help:"How long a worker may be silent before its shard goes to another. The default is 30s."`

	cli.Runs
}

func (*submitCommand) Help() string {
	return "What follows submit is a command line of spanqa. The job goes on if this command ends, and the same command waits for it again.\n\nExample:\n\n" +
		"\tspanqa-cluster submit annotate news/ --model llamacpp:localhost:8080 --lang uk --out runs/news --store /mnt/spanqa"
}

// Validate is called by the parser.
func (c *submitCommand) Validate() error {
	if c.WorkerTimeout < time.Second {
		return errors.New("--worker-timeout must be at least 1s")
	}
	return nil
}

// Do implements [cli.Cluster].
func (c *submitCommand) Do(ctx context.Context, term cli.Console, job cli.Job) error {
	cluster, err := c.connect(ctx, slog.DiscardHandler)
	if err != nil {
		return err
	}
	defer cluster.close()
	lock, err := batch.Lock(ticketFolder(job.Dir))
	if err != nil {
		return err
	}
	defer lock.Close()

	t, err := readTicket(job.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		t, err = cluster.upload(ctx, job, int(c.ShardSize))
	}
	if err != nil {
		return err
	}
	if t.Shards == 0 {
		return job.Collect(batch.Each[batch.Shard](nil))
	}
	if err := c.start(ctx, cluster, t, job.Budget); err != nil {
		return err
	}
	started := fmt.Sprintf("job %s: %d items in %d shards", t.Job, t.Items, t.Shards)
	if c.Detach {
		return term.Print(t, started)
	}
	fmt.Fprintln(term.Notes(), started)
	end, err := cluster.watch(ctx, t, term.Notes())
	if err != nil {
		return fmt.Errorf("job %s goes on, and the same command waits for it again: %w", t.Job, err)
	}
	err = cluster.collect(ctx, t, job)
	if end.Error != "" {
		return errors.Join(fmt.Errorf("job %s %s: %s", t.Job, end.State, end.Error), err)
	}
	return err
}

// upload puts a new job in the store, and its ticket in the run's folder. It has no shards if nothing is left to ask.
func (c cluster) upload(ctx context.Context, job cli.Job, size int) (t ticket, err error) {
	t.Job = time.Now().UTC().Format("20060102-1504-") + strings.ToLower(rand.Text()[:8])
	uploads, sending := errgroup.WithContext(ctx)
	uploads.SetLimit(transfers)
	for shard, failure := range job.Split(size) {
		if err = failure; err != nil || sending.Err() != nil {
			break
		}
		number := t.Shards
		t.Shards, t.Items = t.Shards+1, t.Items+shard.Size
		uploads.Go(func() error { return c.store.put(sending, t.Job, number, asCut, record{Shard: shard}) })
	}
	for name, fill := range job.Files {
		if err == nil && t.Shards > 0 {
			t.Files = append(t.Files, name)
			uploads.Go(func() error { return c.store.write(sending, fileKey(t.Job, name), fill) })
		}
	}
	if err = cmp.Or(err, uploads.Wait(), ctx.Err()); err == nil && t.Shards > 0 {
		err = t.write(job.Dir)
	}
	if err != nil {
		tidying, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		c.store.remove(tidying, t)
	}
	return t, err
}

// start starts a ticket's workflow, unless Temporal knows it already.
func (c *submitCommand) start(ctx context.Context, cluster cluster, t ticket, budget *float64) error {
	p := plan{Job: t.Job, WorkerTimeout: c.WorkerTimeout, Tally: tally{Shards: t.Shards, Items: t.Items, Budget: budget}, Purse: newPurse(budget)}
	_, err := cluster.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: t.Job, TaskQueue: c.Queue, Memo: map[string]any{tallyMemo: p.Tally},
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}, workflowName, p)
	if err != nil {
		return fmt.Errorf("starting job %s in Temporal: %w", t.Job, err)
	}
	return nil
}

// collect makes the run's folder of whatever the workers have done. Once that is
// in the journal, the job is forgotten, and the next submit asks for the rest.
func (c cluster) collect(ctx context.Context, t ticket, job cli.Job) error {
	downloads := batch.Job[int, batch.Shard]{
		Do: func(ctx context.Context, shard int) (batch.Shard, error) {
			r, _, err := c.store.latest(ctx, t.Job, shard)
			return r.Shard, err
		},
		Fatal: func(error) bool { return true }, Workers: transfers, Ahead: 2 * transfers,
	}
	numbers := make([]int, t.Shards)
	for i := range numbers {
		numbers[i] = i
	}
	merged := false
	err := job.Collect(func(yield func(batch.Shard, error) bool) {
		for result, err := range downloads.Run(ctx, batch.Each(numbers)) {
			if !yield(result.Out, err) || err != nil {
				return
			}
		}
		merged = true
	})
	if errors.Is(err, errNoShard) {
		return fmt.Errorf("%w (to give the job up, delete %s)", err, cli.TicketPath(job.Dir))
	}
	if !merged || errors.Is(err, batch.ErrJournal) {
		return err
	}
	if failure := os.Remove(cli.TicketPath(job.Dir)); failure != nil {
		return errors.Join(err, failure)
	}
	c.store.remove(ctx, t)
	return err
}
