package serve_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/serve"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newServer serves an encoder that finds "drawer", a language model that replies with
// its system message, and an index of one document.
func newServer(t testing.TB, options serve.Options) (*serve.Server, *backendtest.Driver) {
	t.Helper()
	model, err := encoder.Open(t.Context(), encodertest.Keywords("drawer").Write(t), encoder.Options{})
	check(t, err)
	t.Cleanup(func() { model.Close() })
	driver := &backendtest.Driver{
		Model: backends.Model{Features: backends.Adapters},
		OnGenerate: func(_ context.Context, req backends.Request) (backends.Reply, error) {
			if req.Adapter == "absent" {
				return backends.Reply{}, &backends.Error{Kind: backends.ErrNoModel, Message: "no such adapter"}
			}
			return backends.Reply{Text: req.Prompt.Messages[0].Content}, nil
		},
	}
	client := driver.Client()
	llm, err := qa.NewLLMReader(t.Context(), client, qa.LLMOptions{})
	check(t, err)
	options.Models = []serve.Model{{Name: "encoder", Reader: qa.NewEncoderReader(model, qa.EncoderOptions{})}, {Name: "llm", Reader: llm, Client: client}}
	options.Retriever = qa.RetrieverFunc(func(_ context.Context, q qa.Query) ([]qa.Hit, error) {
		if len(q.Filter) > 0 {
			return nil, errors.New("it cannot filter")
		}
		return []qa.Hit{{Passage: qa.Passage{ID: "notes.md", Text: "Hello. It is in the <i>drawer</i>. Bye."}}}, nil
	})
	server, err := serve.New(options)
	check(t, err)
	return server, driver
}

// send hands a handler a request from this machine, a POST if it has a body. It opens no connection.
func send(handler http.Handler, path, body string, changes ...func(*http.Request)) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(body))
	if r.RemoteAddr = "127.0.0.1:1"; body == "" {
		r.Method = http.MethodGet
	}
	for _, change := range changes {
		change(r)
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

const question = `{"question": "Where?", "context": "drawer"}`

func TestAnswers(t *testing.T) {
	server, driver := newServer(t, serve.Options{})
	type answer struct {
		Status, Text, Source, Model string
		UTF16Start                  int `json:"utf16_start"`
		Meta                        map[string]string
		Incomplete                  bool
	}
	for fields, want := range map[string]answer{
		`"context": "🚆 drawer"`: {"answered", "drawer", "context", "encoder", 3, nil, false},
		`"lang": "en"`:          {"answered", "drawer", "notes.md", "encoder", 23, nil, false},
		`"passages": []`:        {Status: "no_answer", Model: "encoder"},
		`"context": ""`:         {Status: "no_answer", Model: "encoder"},

		`"passages": [{"text": "a"}, {"text": "where: drawer", "meta": {"k": "v"}}], "max_windows": 1`: {"answered", "drawer", "1", "encoder", 7, map[string]string{"k": "v"}, true},
		`"context": "a shelf", "model": "llm", "system": "shelf", "temperature": 0.5, "adapter": "uk"`: {"answered", "shelf", "context", "llm", 2, nil, false},
	} {
		reply := send(server, "/v1/answer", `{"question": "Where?", `+fields+`}`)
		var got answer
		check(t, json.Unmarshal(reply.Body.Bytes(), &got))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s%s", fields, reply.Body, diff)
		}
	}
	if sent := driver.Requests()[0]; sent.Adapter != "uk" || *sent.Temperature != 0.5 {
		t.Errorf("the model got %+v", sent)
	}
	metrics := send(server, "/metrics", "").Body.String()
	for _, want := range []string{
		`spanqa_requests_total{code="200",route="POST /v1/answer"} 6`, `spanqa_answers_total{model="encoder",status="no_answer"} 2`,
		`spanqa_windows_total{model="encoder",outcome="skipped"} 1`, "spanqa_requests_in_flight 0",
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestBadRequestsAreToldTheCause(t *testing.T) {
	server, _ := newServer(t, serve.Options{MaxBody: 200})
	unannounced := func(r *http.Request) { r.ContentLength = -1 }
	for _, c := range []struct {
		status           int
		path, body, want string
	}{
		{400, "answer", `{"question": `, "not valid JSON"},
		{400, "answer", question + question, "not valid JSON"},
		{400, "answer", "{\"question\": \"\xff\"}", "UTF-8"},
		{400, "answer", `[]`, "must be a JSON object"},
		{400, "answer", `{"query": "a"}`, `no field \"query\"`},
		{400, "answer", `{"question": 1}`, "must be a string"},
		{400, "answer", `{"context": 1}`, "must be a string"},
		{400, "answer", `{"max_windows": -1}`, "0 or more"},
		{400, "answer", `{"passages": ["a"]}`, `\"passages/0\" must be an object`},
		{400, "answer", `{"passages": [{}]}`, `has no \"text\"`},
		{400, "answer", `{}`, "the question is empty"},
		{400, "answer", `{"question": "Де ключ?"}`, "Cyrillic"},
		{400, "answer", `{"model": "../models/other"}`, "choose one of"},
		{400, "answer", `{"temperature": 0}`, "not a language model"},
		{400, "answer", `{"context": "a", "filter": {"a": "b"}}`, "is for the index"},
		{500, "answer", `{"question": "a", "filter": {"a": "b"}}`, "it cannot filter"},
		{413, "answer", strings.Repeat(" ", 201), "200 bytes"},
		{400, "generate", `{"prompt": "a"}`, "choose a language model"},
		{400, "generate", `{"model": "llm"}`, "the prompt is empty"},
		{400, "generate", `{"prompt": "a", "model": "llm", "adapter": "a/b.gguf"}`, "not a path"},
		{400, "generate", `{"prompt": "a", "model": "llm", "adapter": "absent"}`, "no such adapter"},
		{400, "generate", `{"prompt": "a", "model": "llm", "temperature": -1}`, "temperature"},
	} {
		if got := send(server, "/v1/"+c.path, c.body, unannounced); got.Code != c.status || !strings.Contains(got.Body.String(), c.want) {
			t.Errorf("%s: got %d %s", c.body, got.Code, got.Body)
		}
	}
}

func FuzzNoBodyIsTheServersFault(f *testing.F) {
	server, _ := newServer(f, serve.Options{})
	f.Add(`{"question": "a", "passages": [{"id": "b", "text": "drawer"}], "deadline_ms": 1, "temperature": null}`)
	f.Fuzz(func(t *testing.T, body string) {
		if got := send(server, "/v1/answer", body+" "); got.Code >= 500 && !strings.Contains(got.Body.String(), "cannot filter") || !json.Valid(got.Body.Bytes()) {
			t.Errorf("got %d %s", got.Code, got.Body)
		}
	})
}

func TestWhoMayCall(t *testing.T) {
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	remote := func(r *http.Request) { r.RemoteAddr = "192.0.2.1:1" }
	old := func(r *http.Request) { r.ProtoMinor = 0 }
	open, _ := newServer(t, serve.Options{})
	locked, _ := newServer(t, serve.Options{Token: "sesame"})
	guarded, _ := newServer(t, serve.Options{Guarded: true})
	token, otherSite := header("Authorization", "Bearer sesame"), header("Origin", "http://other.example")
	for name, c := range map[string]struct {
		got  *httptest.ResponseRecorder
		want int
	}{
		"its own page":            {send(open, "/v1/answer", question, header("Origin", "http://localhost")), 200},
		"another site":            {send(open, "/v1/answer", question, otherSite), 403},
		"another port":            {send(open, "/v1/answer", question, header("Sec-Fetch-Site", "same-site")), 403},
		"another host name":       {send(open, "/v1/models", "", func(r *http.Request) { r.Host = "localhost.other.example" }), 403},
		"another machine":         {send(open, "/v1/answer", question, remote), 403},
		"through a proxy":         {send(open, "/v1/answer", question, header("X-Forwarded-For", "192.0.2.1")), 403},
		"a bare nginx":            {send(open, "/v1/answer", question, header("Connection", "close"), old), 403},
		"an old client":           {send(open, "/v1/answer", question, old), 200},
		"its page behind a proxy": {send(open, "/v1/answer", question, otherSite, header("Sec-Fetch-Site", "same-origin")), 403},
		"a proxy and the token":   {send(locked, "/v1/answer", question, header("Via", "1.1 proxy"), token), 200},
		"behind a guard":          {send(guarded, "/v1/answer", question, remote), 200},
		"the token":               {send(locked, "/v1/answer", question, remote, token), 200},
		"a wrong token":           {send(locked, "/v1/answer", question, header("Authorization", "Bearer sesam")), 401},
		"the token, other site":   {send(locked, "/v1/answer", question, token, otherSite), 403},
		"metrics without a token": {send(locked, "/metrics", ""), 401},
		"health without a token":  {send(locked, "/healthz", "", remote), 200},
	} {
		if c.got.Code != c.want {
			t.Errorf("%s: got %d %s", name, c.got.Code, c.got.Body)
		}
	}
	for address, allowed := range map[string]bool{"127.0.0.1:1": true, "[::1]:1": true, "localhost:1": true, ":1": false, "0.0.0.0:1": false, "other.example:1": false} {
		if err := (serve.Options{}).CheckAddress(address); errors.Is(err, serve.ErrNeedsToken) == allowed || (serve.Options{Token: "a"}).CheckAddress(address) != nil {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOpenAPIAgreesWithTheService(t *testing.T) {
	server, _ := newServer(t, serve.Options{})
	var api struct {
		Paths      map[string]struct{ Post any }
		Components struct {
			Schemas map[string]struct{ Properties map[string]any }
		}
	}
	data, err := io.ReadAll(send(server, "/openapi.json", "").Body)
	check(t, errors.Join(err, json.Unmarshal(data, &api)))
	for path, methods := range api.Paths {
		if got := send(server, path, ""); methods.Post == nil && got.Code != 200 {
			t.Errorf("%s: got %d", path, got.Code)
		}
	}
	for schema, path := range map[string]string{"Question": "/v1/answer", "Prompt": "/v1/generate"} {
		for name := range api.Components.Schemas[schema].Properties {
			if got := send(server, path, `{"`+name+`": null}`); got.Code != 400 || strings.Contains(got.Body.String(), "no field") {
				t.Errorf("%s: got %d %s", name, got.Code, got.Body)
			}
		}
	}
	for schema, value := range map[string]any{"Answer": qa.AnswerJSON{}, "Snippet": qa.SnippetJSON{}, "Usage": backends.Usage{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && api.Components.Schemas[schema].Properties[name] == nil {
				t.Errorf("%s lacks %s", schema, name)
			}
		}
	}
}
