package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/spanqa/spanqa/cmd/internal/cli"
)

type workerCommand struct{ clusterFlags }

func (*workerCommand) Help() string {
	return "A worker does one shard at a time, with the job's --concurrency. Keys come from its own environment.\n\nExample:\n\n" +
		"\tspanqa-cluster worker --temporal head:7233 --store /mnt/spanqa"
}

func (c *workerCommand) Run(ctx context.Context, term cli.Console) error {
	cluster, err := c.connect(ctx, slog.NewTextHandler(term.Notes(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	if err != nil {
		return err
	}
	defer cluster.close()
	shards := &shardRunner{store: cluster.store, term: term}
	defer shards.bench.clear()

	w := worker.New(cluster.temporal, c.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: 1,
		MaxHeartbeatThrottleInterval:       2 * time.Second, // a heartbeat is how it hears that the job has stopped
		DisableEagerActivities:             true,
		// A worker that is told to stop drops its calls, and hands its shard back as it stands.
		BackgroundActivityContext: ctx,
		WorkerStopTimeout:         saveTimeout,
	})
	w.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(shards.run, activity.RegisterOptions{Name: activityName})
	stopped := make(chan any)
	context.AfterFunc(ctx, func() { close(stopped) })
	fmt.Fprintf(term.Notes(), "waiting for shards on the queue %s, with the store %s\n", c.Queue, cluster.store.name)
	return w.Run(stopped)
}
