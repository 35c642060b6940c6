package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	sdk "github.com/openai/openai-go/v3"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

const (
	batchEndpoint = sdk.BatchNewParamsEndpointV1ChatCompletions
	nameLabel     = "spanqa_job" // in a job's metadata
)

// BatchEntry implements [backends.Batcher].
func (d *Driver) BatchEntry(ctx context.Context, id string, req backends.Request) ([]byte, error) {
	about, err := d.describe(ctx)
	if err != nil {
		return nil, err
	}
	body := d.chatParams(req, about, d.rejections.Offer)
	line, err := json.Marshal(map[string]any{"custom_id": id, "method": http.MethodPost, "url": batchEndpoint, "body": body})
	return append(line, '\n'), err
}

// SubmitBatch implements [backends.Batcher].
func (d *Driver) SubmitBatch(ctx context.Context, name string, entries [][]byte) (string, error) {
	content := sdk.File(bytes.NewReader(slices.Concat(entries...)), "spanqa-"+name+".jsonl", "application/jsonl")
	file, err := d.files.New(ctx, sdk.FileNewParams{File: content, Purpose: sdk.FilePurposeBatch})
	if err != nil {
		return "", d.api.Classify(err)
	}
	job, err := d.batches.New(ctx, sdk.BatchNewParams{
		InputFileID: cmp.Or(file, new(sdk.FileObject)).ID, Endpoint: batchEndpoint,
		CompletionWindow: sdk.BatchNewParamsCompletionWindow24h, Metadata: map[string]string{nameLabel: name},
	})
	if err != nil {
		return "", d.api.Classify(err)
	}
	return cmp.Or(job, new(sdk.Batch)).ID, nil
}

// FindBatch implements [backends.Batcher].
func (d *Driver) FindBatch(ctx context.Context, name string, _ int, since time.Time) ([]string, error) {
	newestFirst := d.batches.ListAutoPaging(ctx, sdk.BatchListParams{Limit: sdk.Int(100)})
	for newestFirst.Next() {
		switch job := newestFirst.Current(); {
		case job.Metadata[nameLabel] == name:
			return []string{job.ID}, nil
		case job.CreatedAt < since.Unix():
			return nil, nil
		}
	}
	if err := newestFirst.Err(); err != nil {
		return nil, d.api.Classify(err)
	}
	return nil, nil
}

func (d *Driver) job(ctx context.Context, id string) (*sdk.Batch, error) {
	job, err := d.batches.Get(ctx, id)
	if err != nil {
		return nil, d.api.Classify(err)
	}
	if job == nil || job.Status == "" {
		return nil, d.api.Errorf(backends.ErrBadReply, "the batch job has no status")
	}
	return job, nil
}

// BatchStatus implements [backends.Batcher].
func (d *Driver) BatchStatus(ctx context.Context, id string) (done int, ended bool, err error) {
	job, err := d.job(ctx, id)
	if err != nil {
		return 0, false, err
	}
	ends := []sdk.BatchStatus{sdk.BatchStatusCompleted, sdk.BatchStatusFailed, sdk.BatchStatusExpired, sdk.BatchStatusCancelled}
	return int(job.RequestCounts.Completed + job.RequestCounts.Failed), slices.Contains(ends, job.Status), nil
}

// BatchResults implements [backends.Batcher].
func (d *Driver) BatchResults(ctx context.Context, id string, keep func(backends.BatchResult) error) error {
	job, err := d.job(ctx, id)
	if err != nil {
		return err
	}
	for _, file := range []string{job.OutputFileID, job.ErrorFileID} {
		if file == "" {
			continue
		}
		resp, err := d.files.Content(httpapi.ByLine(ctx), file) //nolint:bodyclose // EachLine closes it
		if err != nil {
			return d.api.Classify(err)
		}
		if err := httpapi.EachLine(resp, func(line []byte) error { return d.batchResult(line, keep) }); err != nil {
			return err
		}
	}
	if job.Status == sdk.BatchStatusCompleted {
		return nil
	}
	err = d.jobFailure(job)
	d.rejections.Learn(err, optional...)
	return keep(backends.BatchResult{Err: err})
}

func (d *Driver) jobFailure(job *sdk.Batch) error {
	if len(job.Errors.Data) == 0 {
		return d.api.Errorf(backends.ErrUnavailable, "the batch job %s ended as %s", job.ID, job.Status)
	}
	first := job.Errors.Data[0]
	kind := httpapi.Kind(http.StatusBadRequest, first.Code)
	switch first.Code {
	case "token_limit_exceeded", "request_limit_exceeded":
		kind = backends.ErrRateLimit
	case "model_not_found":
		kind = backends.ErrNoModel
	}
	return d.api.Errorf(kind, "the batch job %s failed: %s", job.ID, first.Message)
}

// batchResult reads a line of a job's file of replies, or of errors.
func (d *Driver) batchResult(line []byte, keep func(backends.BatchResult) error) error {
	var entry struct {
		ID       string `json:"custom_id"`
		Response struct {
			Status int `json:"status_code"`
			Body   json.RawMessage
		}
	}
	if err := d.api.Decode(line, &entry); errors.Is(err, backends.ErrUnavailable) {
		return err
	} else if entry.ID == "" {
		return nil // its request fails for want of a result, and the other lines still count
	}
	result := backends.BatchResult{ID: entry.ID}
	switch response := entry.Response; response.Status {
	case 0: // it was never run, and the line says why
		result.Err = d.api.Failure(0, line)
	case http.StatusOK:
		var draft draft
		if result.Err = d.addWhole(&draft, response.Body); result.Err == nil {
			result.Reply, result.Err = d.reply(&draft, backends.Request{Logprobs: len(draft.tokens) > 0})
		}
	default:
		result.Err = d.api.Failure(response.Status, response.Body)
		d.rejections.Learn(result.Err, optional...)
	}
	if errors.Is(result.Err, errFiltered) {
		result.Reply, result.Err = backends.Reply{Finish: backends.Refused}, nil
	}
	return keep(result)
}
