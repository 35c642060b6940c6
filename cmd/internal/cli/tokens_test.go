package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	vocabulary := tempFile(t, "vocab.txt", "[UNK]\n[CLS]\n[SEP]\nthe\nkey\n##s\n")
	args := []string{"tokens", tempFile(t, "notes.txt", "the keys fell"), "-m", vocabulary, "-m", "openai:r50k_base"}

	got := spanqa(t, args...)
	if words := strings.Join(strings.Fields(got.stdout), " "); got.code != 0 ||
		!strings.Contains(words, "vocab.txt 4 1.33 3.25 30.77% 4 openai:r50k_base 3 1.00 4.33 0.00% 3") {
		t.Errorf("got %+v", got)
	}
	var result struct{ Results []tokensRow }
	got = spanqa(t, append(args, "--json")...)
	if err := json.Unmarshal([]byte(got.stdout), &result); err != nil || len(result.Results) != 2 || result.Results[0].Unknown != 4.0/13 {
		t.Errorf("got %+v, %v", got, err)
	}
	for model, code := range map[string]int{"ollama:llama3": exitUsage, "openai:unheard-of": exitFailed, "./no/folder": exitFailed} {
		if got := spanqa(t, "tokens", args[1], "-m", model); got.code != code || !strings.Contains(got.stderr, strings.TrimPrefix(model, "openai:")) {
			t.Errorf("%s: got %+v", model, got)
		}
	}
}

func TestTokensTellsTextFromData(t *testing.T) {
	for content, want := range map[string]string{`"the keys`: `"tokens":3,`, `[1] keys`: `"tokens":4,`, `{"text": "the keys"}`: `"tokens":2,`} {
		var piped strings.Builder
		Spanqa().Run(t.Context(), []string{"tokens", "-", "-m", "openai:r50k_base", "--json"}, strings.NewReader(content), &piped, &piped)
		named := spanqa(t, "tokens", tempFile(t, "wiki.en", content), "-m", "openai:r50k_base", "--json")
		if !strings.Contains(piped.String(), want) || !strings.Contains(named.stdout, want) {
			t.Errorf("%s gives %s and %+v, want %s", content, &piped, named, want)
		}
	}
}
