package anthropic

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

// Generate implements [backends.Driver].
func (d *Driver) Generate(ctx context.Context, req backends.Request) (backends.Reply, error) {
	var body []byte
	if _, err := d.messages.New(ctx, d.params(req), option.WithResponseBodyInto(&body)); err != nil {
		return backends.Reply{}, d.api.Classify(err)
	}
	return d.message(body)
}

// message reads a whole reply.
func (d *Driver) message(body []byte) (backends.Reply, error) {
	var message struct { // the SDK's own type is slow to decode
		Content    []struct{ Text, Thinking string }
		StopReason sdk.StopReason `json:"stop_reason"`
		Usage      usage
	}
	if err := d.api.Decode(body, &message); err != nil {
		return backends.Reply{}, err
	}
	var text, thinking strings.Builder
	for _, block := range message.Content {
		text.WriteString(block.Text)
		thinking.WriteString(block.Thinking)
	}
	return d.reply(text.String(), thinking.String(), message.StopReason, message.Usage)
}

// Stream implements [backends.Streamer].
func (d *Driver) Stream(ctx context.Context, req backends.Request, emit func(string)) (backends.Reply, error) {
	stream := d.messages.NewStreaming(ctx, d.params(req))
	defer stream.Close()
	var (
		text, thinking strings.Builder
		reason         sdk.StopReason
		used           usage
	)
	for stream.Next() {
		var err error
		switch event := stream.Current(); event.Type {
		case "message_start":
			err = d.update(&used, event.Message.Usage.RawJSON())
		case "content_block_delta":
			text.WriteString(event.Delta.Text)
			thinking.WriteString(event.Delta.Thinking)
			emit(event.Delta.Text)
		case "message_delta":
			reason, err = event.Delta.StopReason, d.update(&used, event.Usage.RawJSON())
		}
		if err != nil {
			return backends.Reply{}, err
		}
	}
	if inStream, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return backends.Reply{}, d.api.Failure(0, []byte(inStream.RawJSON()))
	}
	if err := stream.Err(); err != nil {
		return backends.Reply{}, d.api.Classify(err)
	}
	if reason == "" {
		return backends.Reply{}, httpapi.BrokeOff()
	}
	return d.reply(text.String(), thinking.String(), reason, used)
}

type usage struct {
	Fresh   int `json:"input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
	Details struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

// update reads an event's counts, each of which is a total so far or absent.
func (d *Driver) update(u *usage, counts string) error {
	if counts == "" {
		return nil
	}
	return d.api.Decode([]byte(counts), u)
}

var finishes = map[sdk.StopReason]backends.Finish{
	sdk.StopReasonEndTurn:                    backends.Finished,
	sdk.StopReasonStopSequence:               backends.Finished,
	sdk.StopReasonMaxTokens:                  backends.Truncated,
	sdk.StopReasonModelContextWindowExceeded: backends.Truncated,
	sdk.StopReasonRefusal:                    backends.Refused,
}

func (d *Driver) reply(text, thinking string, reason sdk.StopReason, u usage) (backends.Reply, error) {
	finish, known := finishes[reason]
	if !known {
		return backends.Reply{}, d.api.Errorf(backends.ErrBadReply, "it ended with the unknown reason %q", reason)
	}
	return backends.Reply{Text: text, Reasoning: thinking, Finish: finish, Usage: backends.Usage{
		InputTokens:      u.Fresh + u.Read + u.Written,
		CachedTokens:     u.Read,
		CacheWriteTokens: u.Written,
		OutputTokens:     u.Output,
		ReasoningTokens:  u.Details.Thinking,
	}}, nil
}

// statuses are those of the errors that can also come inside a stream or a batch job.
var statuses = map[string]int{
	"invalid_request_error": 400, "authentication_error": 401, "billing_error": 402, "permission_error": 403, "not_found_error": 404,
	"rate_limit_error": 429, "api_error": 500, "overloaded_error": 529,
}

func refine(failure *backends.Error, body []byte) {
	var reply struct{ Error struct{ Type string } }
	if failure.Status == 0 && json.Unmarshal(body, &reply) == nil {
		failure.Kind = httpapi.Kind(statuses[reply.Error.Type], string(body))
	}
}
