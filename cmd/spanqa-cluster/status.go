package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/cmd/internal/cli"
)

type statusCommand struct {
	Job string `arg:"" optional:"" help:"A job's ID, or the folder that waits for it. The default is the 20 latest jobs."`
	temporalFlags
}

func (*statusCommand) Help() string {
	return "Example:\n\n\tspanqa-cluster status runs/news --temporal head:7233"
}

// A status is what Temporal knows of a job. It takes no worker to find out.
type status struct {
	Job   string `json:"job"`
	State string `json:"state"` // running, completed or stopped
	tally
	Queue   string `json:"queue"`
	Busy    int    `json:"busy"`            // shards that are being worked on
	Workers int    `json:"workers"`         // that have asked the queue for work in the last minutes
	Error   string `json:"error,omitempty"` // why it stopped, or why a shard is being tried again
}

const (
	running   = "running"
	completed = "completed"
	stopped   = "stopped"
)

func (c *statusCommand) Run(ctx context.Context, term cli.Console) error {
	temporal, err := c.dial(ctx, slog.DiscardHandler)
	if err != nil {
		return err
	}
	defer temporal.Close()
	jobs, err := c.jobs(ctx, temporal)
	if err != nil {
		return err
	}
	statuses := make([]status, len(jobs))
	for i, job := range jobs {
		if statuses[i], err = statusOf(ctx, temporal, job); err != nil {
			return fmt.Errorf("job %q: %w", job, err)
		}
	}
	if c.Job != "" {
		return term.Print(statuses[0], table(statuses))
	}
	return term.Print(statuses, table(statuses))
}

func (c *statusCommand) jobs(ctx context.Context, temporal client.Client) (jobs []string, err error) {
	if info, err := os.Stat(c.Job); err == nil && info.IsDir() {
		t, err := readTicket(c.Job)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s waits for no job: none was submitted, or it has been collected", c.Job)
		}
		return []string{t.Job}, err
	}
	if c.Job != "" {
		return []string{c.Job}, nil
	}
	list, err := temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		PageSize: 20, Query: fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus != 'ContinuedAsNew'", workflowName),
	})
	for _, execution := range list.GetExecutions() {
		jobs = append(jobs, execution.GetExecution().GetWorkflowId())
	}
	return jobs, err
}

func statusOf(ctx context.Context, c client.Client, job string) (s status, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	described, err := c.DescribeWorkflow(ctx, job, "")
	if err != nil {
		return s, err
	}
	about := described.RawResponse
	info := about.GetWorkflowExecutionInfo()
	if info.GetType().GetName() != workflowName {
		return s, errors.New("the workflow is another program's")
	}
	s.Job, s.Queue = job, about.GetExecutionConfig().GetTaskQueue().GetName()
	if err := converter.GetDefaultDataConverter().FromPayload(info.GetMemo().GetFields()[tallyMemo], &s.tally); err != nil {
		return s, err
	}
	switch info.GetStatus() {
	case enums.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		s.State = completed
	case enums.WORKFLOW_EXECUTION_STATUS_RUNNING, enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		s.State = running
		for _, shard := range about.GetPendingActivities() {
			if shard.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED {
				s.Busy++
			}
			s.Error = max(s.Error, shard.GetLastFailure().GetMessage()) // the same one each time
		}
		s.Workers, err = workersOn(ctx, c, s.Queue)
	default:
		s.State, s.Error = stopped, reasonOf(c.GetWorkflow(ctx, job, "").Get(ctx, nil))
	}
	return s, err
}

// reasonOf returns why a workflow ended, without the layers that Temporal wraps it in.
func reasonOf(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Sprint(err)
}

func workersOn(ctx context.Context, c client.Client, queue string) (int, error) {
	about, err := c.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return len(about.GetPollers()), err
}

// trouble returns what holds a running job up, or "".
func (s status) trouble() string {
	switch {
	case s.State != running:
		return ""
	case s.Workers == 0:
		return fmt.Sprintf("no worker is on the queue %s: start one with spanqa-cluster worker", s.Queue)
	case s.Error != "":
		return "trying again: " + s.Error
	}
	return ""
}

func table(statuses []status) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "job\tstate\titems\tfailed\tshards\tbusy\tspent\t")
	for _, s := range statuses {
		spent := "-"
		if s.Budget != nil {
			spent = fmt.Sprintf("%v of %v", backends.Cost{Dollars: s.Spent}, backends.Cost{Dollars: *s.Budget})
		}
		fmt.Fprintf(w, "\n%s\t%s\t%d/%d\t%d\t%d/%d\t%d\t%s\t%s", s.Job, s.State, s.ItemsDone, s.Items, s.Failed, s.ShardsDone, s.Shards, s.Busy, spent, cmp.Or(s.trouble(), s.Error))
	}
	w.Flush()
	return text.String()
}
