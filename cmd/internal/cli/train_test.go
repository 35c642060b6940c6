package cli

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

func TestTrainSaysWhatIsWrongBeforeItStarts(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SPANQA_PYTHON", "")
	questions := keyQuestions(t, 2)
	for want, c := range map[string]struct {
		args []string
		code int
	}{
		"pip install uv":          {[]string{questions}, 1},
		"are for language models": {[]string{questions, "--lora-rank", "8"}, 2}, // the data make the task span
		"is for the task span":    {[]string{questions, "--task", "choice", "--preset", "ua-llm"}, 2},
		"give --task":             {[]string{"-"}, 2},
	} {
		got := spanqa(t, append([]string{"train", "--base", "unread", "--out", t.TempDir()}, c.args...)...)
		if got.code != c.code || !strings.Contains(got.stderr, want) || strings.Count(got.stderr, "\n") != 1 {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
}

func TestAPresetsSwitchesCanBeTurnedOff(t *testing.T) {
	for flag, want := range map[string]*bool{"--epochs=1": nil, "--cut-middle": new(true), "--no-cut-middle": new(false)} {
		var c trainCommand
		if _, err := kong.Must(&c).Parse([]string{"data", "--base=b", "--out=o", flag}); err != nil || !cmp.Equal(c.CutMiddle, want) {
			t.Errorf("%s: got %v, %v", flag, c.CutMiddle, err)
		}
	}
}
