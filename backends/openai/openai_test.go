package openai_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/internal/wiretest"
	"github.com/spanqa/spanqa/backends/openai"
	"github.com/spanqa/spanqa/prompt"
)

const done = `{"choices":[{"message":{"content":"Kyiv"},"finish_reason":"stop"}]}`

var hello = prompt.Ask("Hello")

func open(t *testing.T, model string, dialect openai.Dialect, server *wiretest.Server) *backends.Client {
	return wiretest.Client(t, openai.New(model, openai.Options{URL: server.URL + "/v1", Key: "the-key", Dialect: dialect}))
}

func TestConforms(t *testing.T) {
	backendtest.Conform(t, backendtest.Service{
		Open: func(url, key string) backends.Driver {
			return openai.New("some-model", openai.Options{URL: url + "/v1/", Key: key})
		},
		Serve: wiretest.OpenAI,
	})
}

func TestRequestSuitsTheModel(t *testing.T) {
	full := backends.Request{Prompt: hello, MaxTokens: 64, Temperature: new(0.0), Seed: new(int64(7)), Stop: []string{"a", "b", "c", "d", "e"}}
	with := func(thinking backends.Thinking) backends.Request {
		req := full
		req.Thinking, req.Temperature = thinking, nil
		return req
	}
	for _, test := range []struct {
		model   string
		dialect openai.Dialect
		req     backends.Request
		want    string
	}{
		{"gpt-4o", openai.OpenAI, backends.Request{Prompt: hello}, `{}`},
		{"gpt-5", openai.OpenAI, backends.Request{Prompt: hello}, `{}`},
		{"gpt-4o", openai.OpenAI, with(backends.NoThinking), `{"max_completion_tokens":64,"seed":7,"stop":["a","b","c","d"]}`},
		{"o3", openai.OpenAI, full, `{"max_completion_tokens":8256,"temperature":0,"seed":7}`},
		{"o3", openai.OpenAI, with(backends.NoThinking), `{"max_completion_tokens":8256,"seed":7,"reasoning_effort":"low"}`},
		{"gpt-5-mini", openai.OpenAI, with(backends.NoThinking), `{"max_completion_tokens":8256,"seed":7,"reasoning_effort":"minimal"}`},
		{"gpt-5.4-mini", openai.OpenAI, full, `{"max_completion_tokens":64,"temperature":0,"seed":7}`},
		{"gpt-5.4-mini", openai.OpenAI, with(backends.HighThinking), `{"max_completion_tokens":8256,"seed":7,"reasoning_effort":"high"}`},
		{"gpt-6-astra", openai.OpenAI, with(backends.NoThinking), `{"max_completion_tokens":8256,"seed":7,"reasoning_effort":"low"}`},
		{"gpt-6-luna", openai.OpenAI, with(""), `{"max_completion_tokens":8256,"seed":7}`},
		{"gpt-6-luna", openai.OpenAI, with(backends.NoThinking), `{"max_completion_tokens":64,"seed":7,"reasoning_effort":"none"}`},
		{"openai/gpt-5", openai.OpenRouter, with(""), `{"max_completion_tokens":8256,"seed":7,"plugins":[{"id":"context-compression","enabled":false}]}`},
		{"gemini-2.5-pro", openai.Gemini, full, `{"max_tokens":8256,"temperature":0}`},
		{"mistral-small", openai.Mistral, full, `{"max_tokens":64,"temperature":0,"random_seed":7,"stop":["a","b","c","d"]}`},
		{"qwen3", openai.VLLM, with(backends.NoThinking),
			`{"max_tokens":64,"seed":7,"stop":["a","b","c","d"],"chat_template_kwargs":{"enable_thinking":false}}`},
	} {
		t.Run(test.model, func(t *testing.T) {
			server := wiretest.Serve(t, done)
			if _, err := open(t, test.model, test.dialect, server).Generate(t.Context(), test.req); err != nil {
				t.Fatal(err)
			}
			server.CheckLast(t, test.want, "model", "messages")
		})
	}
}

func TestLearnsWhatAnUnknownModelRefuses(t *testing.T) {
	server := wiretest.Serve(t,
		`400 {"error":{"message":"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."}}`,
		`400 {"error":{"message":"Unsupported parameter.","param":"stop","code":"unsupported_parameter"}}`,
		done)
	client := open(t, "my-deployment", openai.Compatible, server)
	for range 2 {
		if _, err := client.Generate(t.Context(), backends.Request{Prompt: hello, MaxTokens: 9, Stop: []string{"."}, TopP: new(0.5)}); err != nil {
			t.Fatal(err)
		}
	}
	server.CheckLast(t, `{"max_completion_tokens":9,"top_p":0.5}`, "model", "messages")
	if n := len(server.Requests()); n != 4 {
		t.Errorf("two calls took %d requests; want 4", n)
	}
}

func TestRefusedTemperatureStopsTheRun(t *testing.T) {
	server := wiretest.Serve(t,
		`400 {"error":{"message":"Unsupported value: 'temperature' does not support 0 with this model.","param":"temperature"}}`, done)
	_, err := open(t, "o3", openai.OpenAI, server).Generate(t.Context(), backends.Request{Prompt: hello, Temperature: new(0.0)})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "unset") || len(server.Requests()) != 1 {
		t.Errorf("got %v after %q; want ErrUnsupported at once, with the remedy", err, server.Lines())
	}
}

func TestReadsReplies(t *testing.T) {
	for name, test := range map[string]struct {
		response string
		want     backends.Reply
	}{
		"cached and reasoning tokens": {
			`{"choices":[{"message":{"content":"Kyiv","refusal":null},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":100,
			"completion_tokens":30,"total_tokens":130,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":20},
			"completion_tokens_details":{"reasoning_tokens":28}}}`,
			backends.Reply{Text: "Kyiv", Finish: backends.Finished,
				Usage: backends.Usage{InputTokens: 100, CachedTokens: 60, CacheWriteTokens: 20, OutputTokens: 30, ReasoningTokens: 28}},
		},
		"reasoning only in the total": {
			`{"choices":[{"message":{},"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":0,"total_tokens":74}}`,
			backends.Reply{Finish: backends.Truncated, Usage: backends.Usage{InputTokens: 10, OutputTokens: 64, ReasoningTokens: 64}},
		},
		"a refusal": {
			`{"choices":[{"message":{"content":null,"refusal":"I cannot help."},"finish_reason":"stop"}]}`,
			backends.Reply{Text: "I cannot help.", Finish: backends.Refused},
		},
		"stopped for repeating itself": {`{"choices":[{"message":{"content":"a a"},"finish_reason":"repetition"}]}`, backends.Reply{Text: "a a", Finish: backends.Truncated}},
		"a named filter":               {`{"choices":[{"finish_reason":"content_filter: RECITATION"}]}`, backends.Reply{Finish: backends.Refused}},
		"a filtered prompt":            {`400 {"error":{"message":"The response was filtered","code":"content_filter"}}`, backends.Reply{Finish: backends.Refused}},
		"a flagged prompt": {
			`403 {"error":{"code":403,"message":"Your input was flagged","metadata":{"reasons":["violence"],"flagged_input":"Hello"}}}`,
			backends.Reply{Finish: backends.Refused},
		},
		"reasoning beside the text": {
			`{"choices":[{"message":{"content":"Kyiv","reasoning_content":"Hm."},"finish_reason":"stop"}]}`,
			backends.Reply{Text: "Kyiv", Reasoning: "Hm.", Finish: backends.Finished},
		},
		"content in parts": {
			`{"choices":[{"message":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"Kyiv"}]},
			"finish_reason":"model_length"}]}`,
			backends.Reply{Text: "Kyiv", Reasoning: "Hm.", Finish: backends.Truncated},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := open(t, "m", openai.Compatible, wiretest.Serve(t, test.response)).Generate(t.Context(), backends.Request{Prompt: hello})
			wiretest.CheckReply(t, test.want, got, err)
		})
	}
}

func TestLogprobsKeepPartsOfACharacter(t *testing.T) {
	server := wiretest.Serve(t, `{"choices":[{"message":{"content":"ї"},"finish_reason":"stop","logprobs":{"content":[
		{"token":"\\xd1","bytes":[209],"logprob":-1},{"token":"\\x97","bytes":[151],"logprob":-2},{"token":"<|end|>","bytes":null,"logprob":-4}]}}]}`, done)
	client, req := open(t, "gpt-4o", openai.OpenAI, server), backends.Request{Prompt: hello, Logprobs: true}
	got, err := client.Generate(t.Context(), req)
	wiretest.CheckReply(t, backends.Reply{Text: "ї", Finish: backends.Finished, Tokens: []backends.Token{{Text: "\xd1", Logprob: -1}, {Text: "\x97", Logprob: -2}}}, got, err)
	if _, err := client.Generate(t.Context(), req); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a reply without log-probabilities gave %v; want ErrUnsupported", err)
	}
}

func TestClassifiesFailures(t *testing.T) {
	for response, want := range map[string]struct {
		kind     error
		requests int
	}{
		`429 {"error":{"message":"You exceeded your current quota","type":"insufficient_quota","code":"insufficient_quota"}}`: {backends.ErrQuota, 1},
		`429 {"error":{"message":"Limit reached","code":"project_spend_limit_exceeded"}}`:                                     {backends.ErrQuota, 1},
		`429 {"error":{"message":"Rate limit reached for tokens per min","code":"rate_limit_exceeded"}}`:                      {backends.ErrRateLimit, 3},
		`429 {"error":{"message":"Request too large for gpt-4o: Limit 30000, Requested 40571","code":"rate_limit_exceeded"}}`: {backends.ErrContextSize, 1},
		`429 [{"error":{"details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]}]}}]`:               {backends.ErrQuota, 1},
		`400 {"error":{"message":"Too long","param":"messages","code":"context_length_exceeded"}}`:                            {backends.ErrContextSize, 1},
		`400 {"error":{"message":"Invalid 'temperature': decimal above maximum value","param":"temperature"}}`:                {backends.ErrBadRequest, 1},
		`400 [{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`:                             {backends.ErrAuth, 1},
		`{"error":{"code":402,"message":"Insufficient credits"}}`:                                                             {backends.ErrQuota, 1},
		`{"choices":[{"message":{"content":"Ky"},"finish_reason":"error"}]}`:                                                  {backends.ErrUnavailable, 3},
		`{"choices":[{"message":{"content":""},"finish_reason":"tool_calls"}]}`:                                               {backends.ErrBadReply, 1},
		`{"choices":[{"message":{"content":7},"finish_reason":"stop"}]}`:                                                      {backends.ErrBadReply, 1},
		`{"choices":[{}]}`: {backends.ErrBadReply, 1},
	} {
		server := wiretest.Serve(t, response)
		_, err := open(t, "m", openai.Compatible, server).Generate(t.Context(), backends.Request{Prompt: hello, Temperature: new(9.0)})
		if n := len(server.Requests()); !errors.Is(err, want.kind) || n != want.requests {
			t.Errorf("%s\ngave %v after %d requests; want %q after %d", response, err, n, want.kind, want.requests)
		}
	}
}

func TestGeminisLimitIsNotAnEmptyAccount(t *testing.T) {
	server := wiretest.Serve(t, `429 [{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.",
		"details":[{"@type":"QuotaFailure"},{"@type":"RetryInfo","retryDelay":"15s"}]}}]`)
	_, err := openai.New("gemini", openai.Options{URL: server.URL, Dialect: openai.Gemini}).Generate(t.Context(), backends.Request{Prompt: hello})
	if failure, ok := errors.AsType[*backends.Error](err); !ok || !errors.Is(err, backends.ErrRateLimit) || failure.RetryAfter != 15*time.Second {
		t.Errorf("got %#v; want ErrRateLimit and a delay of 15s", err)
	}
}

func TestErrorInsideAStream(t *testing.T) {
	server := wiretest.Serve(t, "data: {\"error\":{\"message\":\"the-key has no credit\",\"code\":402}}\n\n")
	_, err := wiretest.Last(t, open(t, "m", openai.Compatible, server), backends.Request{Prompt: hello})
	if !errors.Is(err, backends.ErrQuota) || strings.Contains(err.Error(), "the-key") {
		t.Errorf("got %v; want ErrQuota, without the key", err)
	}
}

func TestEnvironmentsKeyGoesOnlyToItsOwnAddress(t *testing.T) {
	own, other := wiretest.Serve(t, done), wiretest.Serve(t, done)
	t.Setenv("OPENAI_BASE_URL", own.URL)
	t.Setenv("OPENAI_API_KEY", "from-the-environment\n")
	t.Setenv("OPENAI_ADMIN_KEY", "never-sent")
	for _, url := range []string{"", other.URL} {
		if _, err := wiretest.Client(t, openai.New("m", openai.Options{URL: url})).Generate(t.Context(), backends.Request{Prompt: hello}); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, r := range append(own.Requests(), other.Requests()...) {
		got = append(got, r.Header.Get("Authorization"))
	}
	if diff := cmp.Diff([]string{"Bearer from-the-environment", "Bearer from-the-environment", "", ""}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMissingKeyNamesItsVariable(t *testing.T) {
	server := wiretest.Serve(t, `401 {"error":{"message":"No key"}}`)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "")
	_, err := wiretest.Client(t, openai.New("m", openai.Options{})).Generate(t.Context(), backends.Request{Prompt: hello})
	if !errors.Is(err, backends.ErrAuth) || !strings.Contains(err.Error(), "set OPENAI_API_KEY") || len(server.Requests()) != 1 {
		t.Errorf("got %v after %q", err, server.Lines())
	}
}
