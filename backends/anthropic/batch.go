package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

// BatchEntry implements [backends.Batcher].
func (d *Driver) BatchEntry(_ context.Context, id string, req backends.Request) ([]byte, error) {
	return json.Marshal(map[string]any{"custom_id": id, "params": d.params(req)})
}

// SubmitBatch implements [backends.Batcher]. The service has no place for a job's name.
func (d *Driver) SubmitBatch(ctx context.Context, _ string, entries [][]byte) (string, error) {
	body := slices.Concat([]byte(`{"requests":[`), bytes.Join(entries, []byte(",")), []byte("]}"))
	job, err := d.messages.Batches.New(ctx, sdk.MessageBatchNewParams{}, option.WithRequestBody("application/json", body))
	if err != nil {
		return "", d.api.Classify(err)
	}
	return cmp.Or(job, new(sdk.MessageBatch)).ID, nil
}

// FindBatch implements [backends.Batcher]. It returns all jobs of the size, the oldest first.
func (d *Driver) FindBatch(ctx context.Context, _ string, entries int, since time.Time) (ids []string, _ error) {
	newestFirst := d.messages.Batches.ListAutoPaging(ctx, sdk.MessageBatchListParams{Limit: sdk.Int(100)})
	for newestFirst.Next() && !newestFirst.Current().CreatedAt.Before(since) {
		if job := newestFirst.Current(); done(job)+int(job.RequestCounts.Processing) == entries {
			ids = append(ids, job.ID)
		}
	}
	if err := newestFirst.Err(); err != nil {
		return nil, d.api.Classify(err)
	}
	slices.Reverse(ids)
	return ids, nil
}

func done(job sdk.MessageBatch) int {
	n := job.RequestCounts
	return int(n.Succeeded + n.Errored + n.Canceled + n.Expired)
}

// BatchStatus implements [backends.Batcher].
func (d *Driver) BatchStatus(ctx context.Context, id string) (int, bool, error) {
	job, err := d.messages.Batches.Get(ctx, id, sdk.MessageBatchGetParams{})
	if err != nil {
		return 0, false, d.api.Classify(err)
	}
	if job == nil || job.ProcessingStatus == "" {
		return 0, false, d.api.Errorf(backends.ErrBadReply, "the batch job has no status")
	}
	return done(*job), job.ProcessingStatus == sdk.MessageBatchProcessingStatusEnded, nil
}

// BatchResults implements [backends.Batcher].
func (d *Driver) BatchResults(ctx context.Context, id string, keep func(backends.BatchResult) error) error {
	var resp *http.Response // the SDK's own type of a result is slow to decode
	stream := d.messages.Batches.ResultsStreaming(httpapi.ByLine(ctx), id, sdk.MessageBatchResultsParams{}, option.WithResponseInto(&resp))
	if err := stream.Err(); err != nil {
		return d.api.Classify(err)
	}
	return httpapi.EachLine(resp, func(line []byte) error {
		var entry struct {
			ID     string `json:"custom_id"`
			Result struct {
				Type           string
				Message, Error json.RawMessage
			}
		}
		if err := d.api.Decode(line, &entry); errors.Is(err, backends.ErrUnavailable) {
			return err
		} else if entry.ID == "" {
			return nil // its request fails for want of a result, and the other lines still count
		}
		result := backends.BatchResult{ID: entry.ID}
		switch entry.Result.Type {
		case "succeeded":
			result.Reply, result.Err = d.message(entry.Result.Message)
		case "errored":
			result.Err = d.api.Failure(0, entry.Result.Error)
		default:
			result.Err = d.api.Errorf(backends.ErrUnavailable, "the request ended as %s in the batch job %s", entry.Result.Type, id)
		}
		return keep(result)
	})
}
