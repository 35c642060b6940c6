package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// patience is how long Temporal or the store may take over a first, small request.
const patience = 10 * time.Second

// temporalFlags override Temporal's own variables and profile, which also say how to authenticate.
type temporalFlags struct {
	Temporal  string `group:"Cluster" placeholder:"HOST:PORT" help:"The Temporal server. The default is $TEMPORAL_ADDRESS, or else localhost:7233."`
	Namespace string `group:"Cluster" placeholder:"NAME" help:"Its namespace. The default is $TEMPORAL_NAMESPACE, or else \"default\"."`
}

// dial returns a client of a server that has answered, and has the namespace.
func (f temporalFlags) dial(ctx context.Context, logs slog.Handler) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("the settings for Temporal: %w", err)
	}
	options.HostPort = cmp.Or(f.Temporal, options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(f.Namespace, options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(logs))
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w", options.HostPort, err)
	}
	if _, err := workersOn(ctx, c, defaultQueue); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use the namespace %q of Temporal at %s: %w", options.Namespace, options.HostPort, err)
	}
	return c, nil
}

const defaultQueue = "spanqa"

// clusterFlags are what a job and its workers must agree on.
type clusterFlags struct {
	Store string `group:"Cluster" required:"" env:"SPANQA_STORE" placeholder:"URL" help:"Where shards are kept: a folder that every machine has mounted, or s3://BUCKET?region=R."`
	Queue string `group:"Cluster" default:"spanqa" placeholder:"NAME" help:"The task queue, to keep kinds of worker apart. The default is spanqa."`
	temporalFlags
}

// A cluster is a way to Temporal and to the store.
type cluster struct {
	temporal client.Client
	store    *store
}

func (f clusterFlags) connect(ctx context.Context, logs slog.Handler) (c cluster, err error) {
	if c.temporal, err = f.dial(ctx, logs); err != nil {
		return c, err
	}
	if c.store, err = openStore(ctx, f.Store); err != nil {
		c.temporal.Close()
	}
	return c, err
}

func (c cluster) close() {
	c.temporal.Close()
	c.store.bucket.Close()
}
