package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An outcome is what a command line leaves behind.
type outcome struct {
	code           int
	stdout, stderr string
}

// spanqa runs a command line in this process.
func spanqa(t testing.TB, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := Spanqa().Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// tempFile writes a file that lasts as long as the test, and returns its path.
func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHelpIsAResult(t *testing.T) {
	if got := spanqa(t, "--help"); got.code != 0 || !strings.Contains(got.stdout, "Usage: spanqa") || got.stderr != "" {
		t.Errorf("got %+v", got)
	}
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	if got := spanqa(t, "--no-such-flag"); got.code != 2 || !strings.Contains(got.stderr, "--no-such-flag") || got.stdout != "" {
		t.Errorf("got %+v", got)
	}
}
