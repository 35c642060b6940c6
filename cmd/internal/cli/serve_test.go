package cli

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/encodertest"
)

func TestServeAnswersUntilItIsStopped(t *testing.T) {
	t.Setenv("SPANQA_TOKEN", "")
	args := []string{
		"serve", "--json", "--listen=127.0.0.1:0", "--docs", documents(t, map[string]string{"a.txt": "The key: drawer or shelf."}),
		"--model", encodertest.Keywords("drawer").Write(t), "--model", "other=" + encodertest.Keywords("shelf").Write(t),
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer stdout.Close()
		code <- Spanqa().Run(ctx, args, nil, stdout, t.Output())
	}()
	var got struct{ URL, Text, Source string }
	if err := json.NewDecoder(output).Decode(&got); err != nil {
		t.Fatal(err)
	}
	reply, err := http.Post(got.URL+"/v1/answer", "application/json", strings.NewReader(`{"question": "The key?", "model": "other"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if err := json.NewDecoder(reply.Body).Decode(&got); err != nil || got.Text != "shelf" || got.Source != "a.txt" {
		t.Errorf("got %+v and %v", got, err)
	}
	if stop(); <-code != 0 {
		t.Error("it did not stop cleanly")
	}
}

func TestServeNeedsATokenBeyondLoopback(t *testing.T) {
	t.Setenv("SPANQA_TOKEN", "")
	if got := spanqa(t, "serve", "--listen=:0"); got.code != 2 || !strings.Contains(got.stderr, "SPANQA_TOKEN") {
		t.Errorf("got %+v", got)
	}
}

func TestServedNamesShowNoAddress(t *testing.T) {
	for flag, want := range map[string]string{
		"llamacpp:http://me:secret@localhost/?a=b": "llamacpp", "hf:owner/name": "name", "models/mine/": "mine", "big=openai:x": "big",
		"vllm:owner/name@http://me:secret@localhost:8000": "name",
	} {
		if got, _ := nameAndSpec(flag); got != want {
			t.Errorf("%s: got %q", flag, got)
		}
	}
}
