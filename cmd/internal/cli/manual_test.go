package cli

import (
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/spanqa/spanqa/internal/manual"
)

func testParser() *kong.Kong {
	return Spanqa().parser(kong.Writers(io.Discard, io.Discard), kong.Exit(func(int) {}))
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	for _, command := range testParser().Model.Leaves(true) {
		path := strings.Fields(command.Path())
		shown := false
		for _, args := range manual.CommandLines("spanqa", spanqa(t, append(path, "--help")...).stdout) {
			if parsed, err := testParser().Parse(args); err != nil {
				t.Errorf("the help of %q has the example %q: %v", path, args, err)
			} else if parsed.Selected().Path() == command.Path() {
				shown = true
			}
		}
		if !shown {
			t.Errorf("%q needs a Help method with an example", path)
		}
	}
}

func TestTheManualsCommandLinesParse(t *testing.T) {
	count := 0
	for _, page := range manual.Pages(t) {
		for _, code := range page.Code() {
			if code.Lang == "go" {
				continue
			}
			for _, args := range manual.CommandLines("spanqa", code.Text) {
				count++
				if err := parseExample(args, code.Inline); err != nil {
					t.Errorf("%s:%d: spanqa %s: %v", page.Path, code.Line, strings.Join(args, " "), err)
				}
			}
		}
	}
	if count < 20 {
		t.Errorf("found only %d command lines", count)
	}
}

// parseExample lets a mention within a sentence leave out what a command requires.
func parseExample(args []string, mention bool) error {
	if mention || slices.Contains(args, "--help") || slices.Contains(args, "--version") {
		traced, _ := kong.Trace(testParser(), args)
		return traced.Error
	}
	_, err := testParser().Parse(args)
	return err
}

func TestVersion(t *testing.T) {
	if got := spanqa(t, "--version"); got.code != 0 || !strings.HasPrefix(got.stdout, "spanqa (devel) go1.") || got.stderr != "" {
		t.Errorf("got %+v", got)
	}
	if got := version(&debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}}); !strings.HasPrefix(got, "spanqa v1.2.3 ") {
		t.Errorf("got %q", got)
	}
}
