package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/internal/encodertest"
)

func TestAskMarksTheAnswerInItsSentence(t *testing.T) {
	model, notes := encodertest.Keywords("drawer").Write(t), tempFile(t, "notes.txt", "Café.\r\nIt is in the\r\ndrawer \x1b[2Jnow. Bye.")
	got := spanqa(t, "ask", "Where?", "--file", notes, "--model", model)
	want := "drawer\n  It is in the [drawer] [2Jnow.\n  " + notes + ", characters 21 to 27, bytes 22 to 28, confidence 1.00"
	if got.code != 0 || !strings.HasPrefix(got.stdout, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAskAsJSON(t *testing.T) {
	model := encodertest.Keywords("drawer", "shelf").Write(t)
	type answer struct {
		Status, Text, Source string
		CharStart            *int `json:"char_start"`
		ByteEnd              *int `json:"byte_end"`
		Alternatives         []answer
	}
	for flags, want := range map[string]answer{
		"--context=nothing": {Status: "no_answer"},
		"--context=é,drawer,é,shelf --context=x --top-k=2": {
			"answered", "drawer", "context 1", new(2), new(9), []answer{{"answered", "shelf", "context 1", new(11), new(18), nil}},
		},
	} {
		result := spanqa(t, append([]string{"ask", "Where?", "--json", "--model", model}, strings.Fields(flags)...)...)
		var got answer
		if err := json.Unmarshal([]byte(result.stdout), &got); err != nil || result.code != 0 {
			t.Fatalf("got %+v: %v", result, err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAskRefusesBadInput(t *testing.T) {
	model := "--model=" + encodertest.Keywords("drawer").Write(t)
	for _, c := range []struct {
		code int
		want string
		args []string
	}{
		{2, "the question is empty", []string{" ", "--context=a"}},
		{2, "--context", []string{"Where?"}},
		{2, "--top-k", []string{"Where?", "--context=a", "--top-k=0"}},
		{2, "from 0 to 1", []string{"Where?", "--context=a", "--min-confidence=50"}},
		{1, "not valid UTF-8", []string{"Wh\xffere?", "--context=a"}},
		{1, "not valid UTF-8", []string{"Where?", "--context=caf\xe9 drawer"}},
		{1, "absent.txt", []string{"Where?", "--file=absent.txt"}},
		{1, "old.txt", []string{"Where?", "--file", tempFile(t, "old.txt", "caf\xe9")}},
		{1, "Cyrillic script", []string{"Де ключ?", "--context=У шухляді."}},
		{1, "was not read", []string{"Where?", "--context=У шухляді.", "--context=drawer"}},
	} {
		if got := spanqa(t, append([]string{"ask", model}, c.args...)...); got.code != c.code || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%q: got %+v", c.args, got)
		}
	}
}

func TestPullPrintsTheFolder(t *testing.T) {
	dir := encodertest.Keywords("drawer").Write(t)
	if got := spanqa(t, "pull", dir); got.code != 0 || got.stdout != dir+"\n" {
		t.Errorf("got %+v", got)
	}
}
