package cohere_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/cohere"
	"github.com/spanqa/spanqa/backends/internal/wiretest"
	"github.com/spanqa/spanqa/prompt"
)

func open(t *testing.T, server *wiretest.Server) *backends.Client {
	return wiretest.Client(t, cohere.New("command-a-reasoning", cohere.Options{URL: server.URL, Key: "the-key"}))
}

func TestConforms(t *testing.T) {
	backendtest.Conform(t, backendtest.Service{
		Open: func(url, key string) backends.Driver {
			return cohere.New("command-a", cohere.Options{URL: url, Key: key})
		},
		Serve:      wiretest.Cohere,
		NoRefusals: true,
	})
}

func TestUsesItsOwnNamesAndBilledTokens(t *testing.T) {
	server := wiretest.Serve(t, `{"finish_reason":"STOP_SEQUENCE","message":{"content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":"Kyiv"}]},
		"usage":{"billed_units":{"input_tokens":5.0,"output_tokens":2.0},"tokens":{"input_tokens":500.0,"output_tokens":4.0}}}`)
	got, err := open(t, server).Generate(t.Context(), backends.Request{
		Prompt: prompt.Ask("Hello"), MaxTokens: 9, TopP: new(1.0), Seed: new(int64(0)), Thinking: backends.NoThinking, Stop: strings.Fields("a b c d e f"),
	})
	wiretest.CheckReply(t, backends.Reply{Text: "Kyiv", Reasoning: "Hm.", Finish: backends.Finished, Usage: backends.Usage{InputTokens: 5, OutputTokens: 2}}, got, err)
	server.CheckLast(t, `{"model":"command-a-reasoning","messages":[{"role":"user","content":"Hello"}],"max_tokens":9,"p":0.99,"seed":0,
		"stop_sequences":["a","b","c","d","e"],"thinking":{"type":"disabled"}}`)
}

func TestClassifiesFailures(t *testing.T) {
	for response, want := range map[string]error{
		`{"finish_reason":"TIMEOUT","message":{"content":[{"type":"text","text":"Ky"}]}}`:          backends.ErrUnavailable,
		`429 {"message":"You are using a Trial key, which is limited to 1000 API calls / month."}`: backends.ErrQuota,
		`429 {"message":"You are using a Trial key, which is limited to 20 API calls / minute."}`:  backends.ErrRateLimit,
		`400 {"message":"too many tokens: size limit exceeded by 11 tokens"}`:                      backends.ErrContextSize,
		`400 {"message":"too many tokens: max tokens must be less than or equal to 4096"}`:         backends.ErrBadRequest,
		`498 {"message":"invalid token"}`:                                                          backends.ErrAuth,
	} {
		if _, err := open(t, wiretest.Serve(t, response)).Generate(t.Context(), backends.Request{Prompt: prompt.Ask("Hello")}); !errors.Is(err, want) {
			t.Errorf("%s\ngave %v; want %q", response, err, want)
		}
	}
}

func TestMissingKeyNamesItsVariable(t *testing.T) {
	server := wiretest.Serve(t, "")
	t.Setenv("CO_API_URL", server.URL)
	t.Setenv("CO_API_KEY", "")
	t.Setenv("COHERE_API_KEY", "")
	_, err := wiretest.Client(t, cohere.New("m", cohere.Options{})).Model(t.Context())
	if !errors.Is(err, backends.ErrAuth) || !strings.Contains(err.Error(), "set CO_API_KEY") {
		t.Errorf("got %v", err)
	}
}
