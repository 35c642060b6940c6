package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAskWithWrongFlagsForALanguageModel(t *testing.T) {
	for flags, want := range map[string]string{
		"--model hf:owner/name --temperature 0":      "is an encoder",
		"--model gguf:a --precision int8":            "for encoders",
		"--model gguf:a --shots 2":                   "--shots-from",
		"--model gguf:a --chat-template vicuna":      "chatml",
		"--model gguf:a --instruction-lang native":   "--lang",
		"--model gguf:a --raw --chat-template gemma": "--raw",
		"--model llamacpp:":                          "llamacpp:URL",
	} {
		got := spanqa(t, append([]string{"ask", "Where?", "--context", "Here."}, strings.Fields(flags)...)...)
		if got.code != exitUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v; want wrong usage, and %q", flags, got, want)
		}
	}
}

func TestAskAServerThatIsDown(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	got := spanqa(t, "ask", "Where?", "--context", "Here.", "--model", "llamacpp:"+server.URL)
	if got.code != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "cannot be reached") {
		t.Errorf("got %+v", got)
	}
}
