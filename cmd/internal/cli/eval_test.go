package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/qa/eval"
)

// keyQuestions writes n questions whose answer is "drawer".
func keyQuestions(t *testing.T, n int) string {
	var rows strings.Builder
	for i := range n {
		fmt.Fprintf(&rows, `{"context": "Key %d is in the drawer by the shelf.", "question": "Where is key %[1]d?", "answers": {"text": ["drawer"], "answer_start": [16]}}`+"\n", i)
	}
	return tempFile(t, "keys.jsonl", rows.String())
}

// chatServer stands in for OpenAI until the test ends. An empty reply is a failure.
func chatServer(t *testing.T, reply func(request string) string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet { // for the list of models, which a server need not have
			http.NotFound(w, r)
			return
		}
		request, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		if text := reply(string(request)); text == "" {
			http.Error(w, `{"error": {"message": "no"}}`, http.StatusBadRequest)
		} else {
			fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %q}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 9, "completion_tokens": 1}}`, text)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "test")
}

func reportOf(t *testing.T, got outcome, code int) (report eval.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != code {
		t.Fatalf("got %+v: %v", got, err)
	}
	return report
}

func TestEvalTwoEncodersAndGateOnThem(t *testing.T) {
	data, good, bad := keyQuestions(t, 10), t.TempDir(), t.TempDir()
	report := reportOf(t, spanqa(t, "eval", data, "--model", encodertest.Keywords("drawer").Write(t), "--out", good, "--json"), 0)
	if report.Count != 10 || report.Metrics["f1"].Value != 1 {
		t.Errorf("got %+v", report)
	}
	if got := spanqa(t, "eval", data, "--model", encodertest.Keywords("shelf").Write(t), "--out", bad); !strings.Contains(got.stdout, "10 items (10 answered)") {
		t.Errorf("got %+v", got)
	}
	if got := spanqa(t, "compare", bad, good, "--fail-if-worse"); got.code != 1 || !strings.Contains(got.stdout, "A is worse than B in f1") {
		t.Errorf("got %+v", got)
	}
	if got := spanqa(t, "compare", good, bad, "--fail-if-worse", "--json"); got.code != 0 || !strings.Contains(got.stdout, `"difference":1,`) {
		t.Errorf("got %+v", got)
	}
}

func TestEvalWithAMultipleChoiceHead(t *testing.T) {
	quiz := tempFile(t, "quiz.csv", "question,A,B,answer\nWhere?,shelf,drawer,B\nAnd now?,drawer,shelf,A\nAnd then?,drawer,shelf,B\n")
	report := reportOf(t, spanqa(t, "eval", quiz, "--model", encodertest.Chooser("drawer").Write(t), "--out", t.TempDir(), "--json"), 0)
	if report.Settings.Method != eval.Head || report.Metrics["accuracy"].Value != 2.0/3 {
		t.Errorf("got %+v", report)
	}
}

func TestEvalFlagsOverrideTheConfigAndFailuresExitWithOne(t *testing.T) {
	chatServer(t, func(request string) string {
		if strings.HasPrefix(request[strings.LastIndex(request, "Where is"):], "Where is key 1?") {
			return ""
		}
		return "drawer"
	})
	config := tempFile(t, "grid.yaml", "model: openai:other\nlimit: 3\nshots: [0, 1, 2]\n")
	args := []string{"eval", keyQuestions(t, 5), "--config", config, "--model", "openai:m", "--shots", "0,2", "--limit", "2", "--set", "turns=true"}
	if got := spanqa(t, append(args, "--dry-run")...); got.code != 0 || !strings.Contains(got.stdout, "Where is key 0?") || !strings.Contains(got.stdout, "shots=2") {
		t.Errorf("got %+v", got)
	}
	report := reportOf(t, spanqa(t, append(args, "--out", t.TempDir(), "--json")...), 1)
	if cell := report.Cells[1]; len(report.Cells) != 2 || cell.Metrics["em"].Value != 0.5 || !cell.Settings.Turns || cell.Model != report.Cells[0].Model {
		t.Errorf("got %+v", cell)
	}
}

func TestEvalUsageErrors(t *testing.T) {
	data, model := keyQuestions(t, 2), "--model="+encodertest.Keywords("drawer").Write(t)
	for want, args := range map[string][]string{
		"no model is named":    {data},
		"no data set is named": {model},
		"takes no shots":       {data, model, "--shots=1"},
		`unknown key "shot"`:   {data, model, "--set", "shot=1"},
		`the method is "spam"`: {data, model, "--method=spam"},
		"is negative":          {data, model, "--limit=-1"},
		"no kind of model":     {data, "--model=opnai:m"},
	} {
		if got := spanqa(t, append([]string{"eval", "--out", t.TempDir()}, args...)...); got.code != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestTranslateWritesWhatItCanAndListsTheRest(t *testing.T) {
	chatServer(t, func(request string) string {
		if strings.Contains(request, "Key 0") {
			return `{"context": "Schlüssel 0 liegt in der Lade.", "question": "Wo?", "answer_1": "Lade"}`
		}
		return `{"context": "Schlüssel 1 liegt in der Lade.", "question": "Wo?", "answer_1": "Fach"}`
	})
	in, out := keyQuestions(t, 2), filepath.Join(t.TempDir(), "de.jsonl")
	got := spanqa(t, "data", "translate", in, out, "--to", "de", "--model", "openai:m")
	if content, _ := os.ReadFile(out); got.code != 1 || !strings.Contains(got.stdout, `left out "2": the answer is not in`) || !strings.Contains(string(content), "[25]") {
		t.Errorf("got %+v, and the file holds %s", got, content)
	}
	if got := spanqa(t, "data", "translate", in, in, "--to", "de", "--model", "openai:m"); got.code != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestEvalLeavesAFolderToItsClusterJob(t *testing.T) {
	out := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Dir(TicketPath(out)), 0o700), os.WriteFile(TicketPath(out), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	got := spanqa(t, "eval", keyQuestions(t, 1), "--model", encodertest.Keywords("drawer").Write(t), "--out", out)
	if got.code != 1 || !strings.Contains(got.stderr, "waits for a job of spanqa-cluster") {
		t.Errorf("got %+v", got)
	}
}
