//go:build real

package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/llamatest"
	"github.com/spanqa/spanqa/qa"
)

func TestRealAskAGGUFFileAboutMoreThanItsContext(t *testing.T) {
	text := strings.Repeat("🚆 The weather was mild. ", 24) + "The key is in the office."
	got := spanqa(t, "ask", "Where is the key?", "--context", text, "--json", "--model", "gguf:"+llamatest.GGUF(t),
		"--server-arg=--ctx-size", "--server-arg=256", "--server-arg=--threads", "--server-arg=1", "--max-tokens", "24")
	var answer qa.AnswerJSON
	if err := json.Unmarshal([]byte(got.stdout), &answer); err != nil || got.code != 0 || answer.Status != qa.Answered {
		t.Fatalf("got %+v", got)
	}
	if text[*answer.ByteStart:*answer.ByteEnd] != answer.Text || !strings.Contains(answer.Text, "office") || answer.Usage.Calls < 2 || answer.Confidence == nil {
		t.Errorf("got %s; want the office, from one of several windows", got.stdout)
	}
}
