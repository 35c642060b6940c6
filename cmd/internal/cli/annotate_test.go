package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// serveTeacher stands in for an OpenAI-compatible server, and counts its replies.
func serveTeacher(t *testing.T) *atomic.Int64 {
	var replies atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := "rye"
		if strings.Contains(string(body), "Write questions") {
			reply = "Question 1: What did the mill grind?\nAnswer: Rye\nQuestion 2: Who ran the mill?\nAnswer: monks"
		}
		if r.Method == http.MethodPost {
			replies.Add(1)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data": [{"id": "teacher"}], "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %q}}],
			"usage": {"prompt_tokens": 9, "completion_tokens": 3}}`, reply)
	}))
	t.Cleanup(server.Close)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "none")
	return &replies
}

func TestAnnotateThenRefilterAndCorrect(t *testing.T) {
	replies, dir := serveTeacher(t), t.TempDir()
	docs := tempFile(t, "mill.txt", "The mill at Ravna ground rye until a fire in 1902.")
	args := []string{"annotate", docs, "--model", "openai:teacher", "--lang", "en", "--min-passage", "10"}
	if got := spanqa(t, append(args, "--dry-run")...); got.code != 0 || !strings.Contains(got.stdout, "up to 5 pairs") || replies.Load() > 0 {
		t.Errorf("the dry run gave %+v", got)
	}
	for _, c := range []struct {
		args           []string
		kept, repaired int
	}{
		{append(args, "--out", dir, "--to", "csv"), 1, 1},
		{[]string{"annotate", dir, "--refilter", "--no-filter", "round-trip,not-span", "--out", t.TempDir()}, 2, 1},
	} {
		got := spanqa(t, append(c.args, "--json")...)
		var report struct{ Generated, Kept, Repaired int }
		if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != 0 || report.Generated != 2 || report.Kept != c.kept || report.Repaired != c.repaired {
			t.Errorf("%v gave %+v", c.args, got)
		}
	}
	if got := spanqa(t, "annotate", dir, "--refilter", "--uallm", "--out", t.TempDir()); got.code != 1 || !strings.Contains(got.stderr, "2 not_span") {
		t.Errorf("the paper's procedure gave %+v", got)
	}
	if got := spanqa(t, "annotate", dir, "--correct", filepath.Join(dir, "pairs.csv")); got.code != 0 || !strings.Contains(got.stdout, "1 unchanged") || replies.Load() != 2 {
		t.Errorf("correcting gave %+v, after %d replies", got, replies.Load())
	}
}

func TestAnnotateUsage(t *testing.T) {
	replies := serveTeacher(t)
	for flags, want := range map[string]string{
		"--model openai:teacher":                          "--out",
		"--out x":                                         "--model",
		"--out x --model hf:a/b":                          "language model",
		"--out x --refilter --limit 3":                    "leave those flags out",
		"--out x --model openai:teacher --no-filter rude": "no filter",
	} {
		if got := spanqa(t, append([]string{"annotate", "docs"}, strings.Fields(flags)...)...); got.code != 2 || !strings.Contains(got.stderr, want) || replies.Load() > 0 {
			t.Errorf("%s gave %+v", flags, got)
		}
	}
}
