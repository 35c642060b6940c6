package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

// Generate implements [backends.Driver].
func (d *Driver) Generate(ctx context.Context, req backends.Request) (backends.Reply, error) {
	return d.Stream(ctx, req, nil)
}

// Stream implements [backends.Streamer].
func (d *Driver) Stream(ctx context.Context, req backends.Request, emit func(string)) (backends.Reply, error) {
	about, err := d.describe(ctx)
	if err != nil {
		return backends.Reply{}, err
	}
	reply, err := d.rejections.Negotiate(func(offer httpapi.Offer) (backends.Reply, error) {
		var (
			draft draft
			err   error
		)
		switch {
		case req.Raw != "":
			err = d.continueRaw(ctx, req, &draft)
		case emit == nil:
			err = d.chatOnce(ctx, d.chatParams(req, about, offer), &draft)
		default:
			params := d.chatParams(req, about, offer)
			if offer("stream_options") {
				params.StreamOptions.IncludeUsage = sdk.Bool(true)
			}
			err = d.chatStream(ctx, params, &draft, emit)
		}
		if err != nil {
			return backends.Reply{}, err
		}
		return d.reply(&draft, req)
	})
	if errors.Is(err, errFiltered) {
		return backends.Reply{Finish: backends.Refused}, nil
	}
	if err == nil && emit != nil && req.Raw != "" {
		emit(reply.Text)
	}
	return reply, err
}

func (d *Driver) chatOnce(ctx context.Context, params sdk.ChatCompletionNewParams, draft *draft) error {
	var body []byte
	if _, err := d.chat.New(ctx, params, option.WithResponseBodyInto(&body)); err != nil {
		return d.sdkFailure(err)
	}
	return d.addWhole(draft, body)
}

// addWhole adds a completion that is not a chunk of one.
func (d *Driver) addWhole(draft *draft, body []byte) error {
	if _, err := d.add(draft, body); err != nil {
		return err
	}
	if draft.finish == "" && draft.text.Len() == 0 {
		return d.api.Errorf(backends.ErrBadReply, "it is not a chat completion: %s", body)
	}
	draft.finish = cmp.Or(draft.finish, "stop") // not every server names a reason
	return nil
}

func (d *Driver) chatStream(ctx context.Context, params sdk.ChatCompletionNewParams, draft *draft, emit func(string)) error {
	stream := d.chat.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		text, err := d.add(draft, []byte(stream.Current().RawJSON()))
		if err != nil {
			return err
		}
		emit(text)
	}
	if err := stream.Err(); err != nil {
		return d.sdkFailure(err)
	}
	if draft.finish == "" {
		return httpapi.BrokeOff()
	}
	return nil
}

func (d *Driver) sdkFailure(err error) error {
	if inStream, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return d.api.Failure(0, inStream.Event.Data)
	}
	return d.api.Classify(err)
}

// errFiltered is the refusal of a prompt that comes as an error: a 400 from
// OpenAI and Azure, and a 403 from OpenRouter.
var errFiltered = errors.New("the prompt was filtered")

// refine reads the details of an error's body.
func refine(failure *backends.Error, body []byte) {
	var reply struct {
		Error struct {
			Code     any
			Param    string
			Details  []struct{ RetryDelay string } // Gemini's
			Metadata struct {                      // OpenRouter's
				Flagged *string `json:"flagged_input"`
			}
		}
	}
	// Gemini sends a list of one. Fields of other types are of no use here.
	_ = json.Unmarshal([]byte(strings.Trim(string(body), "[] \r\n")), &reply)
	if status, ok := reply.Error.Code.(float64); ok && failure.Status == 0 {
		failure.Kind, failure.Status = httpapi.Kind(int(status), string(body)), int(status)
	}
	code, flagged := reply.Error.Code, reply.Error.Metadata.Flagged != nil
	if flagged || code == "content_filter" || code == "invalid_prompt" || code == "content_policy_violation" {
		failure.Kind = errFiltered
	}
	if param := reply.Error.Param; !strings.Contains(failure.Message, param) {
		failure.Message += " (in " + param + ")"
	}
	for _, detail := range reply.Error.Details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil {
			failure.RetryAfter = max(wait, 0)
		}
	}
}
