package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/internal/manual"
)

func TestCode(t *testing.T) {
	page := manual.Page{Text: "Run `a b`:\n\n    c\n    d\n\n```go\ne(`f`)\n```\n"}
	want := []manual.Code{{Text: "a b", Line: 1, Inline: true}, {Text: "    c\n    d\n", Line: 3}, {Text: "e(`f`)\n", Lang: "go", Line: 7}}
	if diff := cmp.Diff(want, page.Code()); diff != "" {
		t.Error(diff)
	}
}

func TestCommandLines(t *testing.T) {
	const script = `$ tool ask "Who's there?" --x='a b' # not | tool this
cat a | KEY=1 tool one \
   two > out
go run ./cmd/tool three && other tool four`
	want := [][]string{{"ask", "Who's there?", "--x=a b"}, {"one", "two"}, {"three"}}
	if diff := cmp.Diff(want, manual.CommandLines("tool", script)); diff != "" {
		t.Error(diff)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):# ]*)(?:#([^) ]*))?\)`)
	for _, page := range manual.Pages(t) {
		prose := page.Text
		for _, code := range page.Code() {
			if strings.Contains(code.Text, "](") {
				prose = strings.Replace(prose, code.Text, "", 1)
			}
		}
		for _, m := range link.FindAllStringSubmatch(prose, -1) {
			target := filepath.Join(manual.Root(), page.Path)
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(target), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page.Path, err)
			} else if text, _ := os.ReadFile(target); m[2] != "" && !slices.Contains(anchors(string(text)), m[2]) {
				t.Errorf("%s: %s has no heading #%s", page.Path, filepath.Base(target), m[2])
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(text string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}
