package cli

import (
	"strings"
	"testing"
)

func TestDistillStopsBeforeItSpends(t *testing.T) {
	replies := serveTeacher(t)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SPANQA_PYTHON", "")
	docs := tempFile(t, "mill.txt", "The mill at Ravna ground rye until a fire in 1902.")
	args := []string{"distill", docs, "--model", "openai:teacher", "--base", t.TempDir(), "--min-passage", "10", "--out", t.TempDir()}
	for _, c := range []struct {
		flags []string
		code  int
		want  string
	}{
		{nil, exitFailed, "training needs uv"},
		{[]string{"--dry-run"}, 0, "up to 5 pairs"},
		{[]string{"--target", "90"}, exitUsage, "a share below 1"},
		{[]string{"--test", docs}, exitFailed, "holds no questions"},
	} {
		if got := spanqa(t, append(args, c.flags...)...); got.code != c.code || !strings.Contains(got.stdout+got.stderr, c.want) || replies.Load() > 0 {
			t.Errorf("%v gave %+v after %d replies", c.flags, got, replies.Load())
		}
	}
}
