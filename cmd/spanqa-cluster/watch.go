package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/spanqa/spanqa/internal/progress"
)

// watch shows a job's progress and troubles until it ends, and returns its last status. It waits out Temporal's outages.
func (c cluster) watch(ctx context.Context, t ticket, notes io.Writer) (status, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan struct{}, 1)
	go func() { // this only saves waiting for the next look
		_ = c.temporal.GetWorkflow(ctx, t.Job, "").Get(ctx, nil)
		ended <- struct{}{}
	}()

	bar := progress.Items(notes, "items", int64(t.Items))
	defer bar.Close()
	var told string
	for looks := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return status{}, context.Cause(ctx)
		case <-ended:
		case <-looks:
		}
		s, err := statusOf(ctx, c.temporal, t.Job)
		trouble := s.trouble()
		switch {
		case ctx.Err() != nil, errors.As(err, new(*serviceerror.NotFound)):
			return s, errors.Join(err, ctx.Err())
		case err != nil:
			trouble = "waiting for Temporal: " + err.Error()
		default:
			if bar.Set(int64(s.ItemsDone)); s.State != running {
				return s, nil
			}
		}
		if trouble != "" && trouble != told {
			fmt.Fprintln(notes, trouble)
		}
		told = trouble
	}
}
