package ollama_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/internal/wiretest"
	"github.com/spanqa/spanqa/backends/ollama"
	"github.com/spanqa/spanqa/prompt"
)

type JSON = wiretest.JSON

const (
	version = `{"version":"0.24.0"}`
	card    = `{"parameters":"stop \"<|im_end|>\"","model_info":{"general.architecture":"llama","llama.context_length":32768}}`
	tags    = `{"models":[{"name":"smol:latest","digest":"5420ce"}]}`
)

func open(t *testing.T, server *wiretest.Server) *backends.Client {
	return wiretest.Client(t, ollama.New("smol", ollama.Options{URL: server.URL}))
}

func TestConforms(t *testing.T) {
	backendtest.Conform(t, backendtest.Service{
		Open:       func(url, key string) backends.Driver { return ollama.New("smol", ollama.Options{URL: url, Key: key}) },
		Serve:      serve,
		NoRefusals: true,
	})
}

func serve(w http.ResponseWriter, r *http.Request, model backendtest.Model) {
	if response, ok := map[string]string{"/api/version": version, "/api/show": card, "/api/tags": tags}[r.URL.Path]; ok {
		wiretest.Write(w, json.RawMessage(response))
		return
	}
	var body struct {
		Messages []prompt.Message
		Stream   bool
		Options  struct {
			MaxTokens   int `json:"num_predict"`
			Temperature *float64
			TopP        *float64 `json:"top_p"`
		}
	}
	if r.URL.Path != "/api/chat" || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	o := body.Options
	reply := model(backends.Request{Prompt: prompt.Prompt{Messages: body.Messages}, MaxTokens: o.MaxTokens, Temperature: o.Temperature, TopP: o.TopP})
	if body.Stream {
		for _, word := range wiretest.Words(reply.Text) {
			wiretest.Write(w, JSON{"model": "smol", "message": JSON{"content": word}, "done": false})
		}
		reply.Text = ""
	}
	wiretest.Write(w, JSON{
		"model": "smol", "message": JSON{"content": reply.Text}, "done": true,
		"done_reason":       map[backends.Finish]string{backends.Finished: "stop", backends.Truncated: "length"}[reply.Finish],
		"prompt_eval_count": reply.Usage.InputTokens, "eval_count": reply.Usage.OutputTokens,
	})
}

func TestForbidsTruncation(t *testing.T) {
	server := wiretest.Serve(t, version, card, tags, `400 {"error":"the input length exceeds the context length"}`)
	_, err := open(t, server).Generate(t.Context(), backends.Request{Prompt: prompt.Ask("Hello"), Stop: []string{"Q:"}})
	if !errors.Is(err, backends.ErrContextSize) {
		t.Errorf("got %v; want ErrContextSize", err)
	}
	server.CheckLast(t, `{"model":"smol","messages":[{"role":"user","content":"Hello"}],
		"stream":false,"think":false,"truncate":false,"shift":false,"options":{"num_ctx":8192}}`)
}

func TestRefusesAServerThatWouldTruncate(t *testing.T) {
	_, err := open(t, wiretest.Serve(t, `{"version":"0.9.6"}`)).Model(t.Context())
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "0.9.6") {
		t.Errorf("got %v", err)
	}
}

func TestContextSize(t *testing.T) {
	withParameter := strings.Replace(card, `"stop`, `"num_ctx                 2048\nstop`, 1)
	for _, test := range []struct {
		card        string
		asked, want int
	}{{card, 0, 8192}, {card, 100_000, 32768}, {withParameter, 0, 2048}, {withParameter, 4096, 4096}} {
		server := wiretest.Serve(t, version, test.card, tags)
		model, err := wiretest.Client(t, ollama.New("smol", ollama.Options{URL: server.URL, ContextSize: test.asked})).Model(t.Context())
		if err != nil || model.ContextSize != test.want || !model.Free || !strings.Contains(model.Revision, "5420ce") {
			t.Errorf("asking for %d gave %+v, %v; want %d, and the digest", test.asked, model, err, test.want)
		}
	}
}

func TestMissingModelSaysHowToGetIt(t *testing.T) {
	server := wiretest.Serve(t, version, `404 {"error":"model 'smol' not found"}`)
	t.Setenv("OLLAMA_HOST", strings.TrimPrefix(server.URL, "http://127.0.0.1")) // only a port
	_, err := wiretest.Client(t, ollama.New("smol", ollama.Options{})).Model(t.Context())
	if !errors.Is(err, backends.ErrNoModel) || !strings.Contains(err.Error(), "ollama pull smol") {
		t.Errorf("got %v", err)
	}
}

func TestRespellsPartsOfACharacter(t *testing.T) {
	server := wiretest.Serve(t, version, card, tags,
		`{"model":"smol","response":"ґ","done":true,"done_reason":"length","logprobs":[{"token":"�","logprob":-1},{"token":"�","logprob":-2}]}`)
	got, err := open(t, server).Generate(t.Context(), backends.Request{Raw: "ґї", Logprobs: true})
	wiretest.CheckReply(t, backends.Reply{Text: "ґ", Finish: backends.Truncated, Tokens: []backends.Token{{Text: "\xd2", Logprob: -1}, {Text: "\x91", Logprob: -2}}}, got, err)
}

func TestATemperatureTurnsPenaltiesOff(t *testing.T) {
	server := wiretest.Serve(t, version, card, tags,
		`{"message":{"content":"Kyiv"},"done":true,"done_reason":"stop","prompt_eval_count":9,"prompt_eval_cached_count":7,"eval_count":1}`)
	got, err := open(t, server).Generate(t.Context(), backends.Request{Prompt: prompt.Ask("Hello"), Temperature: new(0.0)})
	wiretest.CheckReply(t, backends.Reply{Text: "Kyiv", Finish: backends.Finished, Usage: backends.Usage{InputTokens: 9, CachedTokens: 7, OutputTokens: 1}}, got, err)
	server.CheckLast(t, `{"options":{"num_ctx":8192,"temperature":0,"repeat_penalty":1,"presence_penalty":0}}`,
		"model", "messages", "stream", "think", "truncate", "shift")
}

func TestAModelThatCannotThinkStopsTheRun(t *testing.T) {
	server := wiretest.Serve(t, version, card, tags, `400 {"error":"\"smol\" does not support thinking"}`)
	_, err := open(t, server).Generate(t.Context(), backends.Request{Prompt: prompt.Ask("Hello"), Thinking: backends.LowThinking})
	if !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
