package window

import (
	"sort"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/qa/span"
)

// Tokenize returns the tokens of a text as running prose, with their places in
// the text itself. Readers are trained on prose, so the line breaks and indents
// of a file would cost one that has tokens for them several points of F1.
func Tokenize(model Model, text string) ([]int32, []span.Span) {
	prose, cuts := unwrap(text)
	ids, spans := model.Tokenize(prose)
	restore := func(at int) int {
		if before := sort.Search(len(cuts), func(i int) bool { return cuts[i].at > at }); before > 0 {
			at += cuts[before-1].removed
		}
		return at
	}
	for i := 0; i < len(spans) && len(cuts) > 0; i++ {
		spans[i] = span.Span{Start: restore(spans[i].Start), End: restore(spans[i].End)}
	}
	return ids, spans
}

// A cut says how many bytes are missing before a place in the unwrapped text.
type cut struct{ at, removed int }

// unwrap trims a text, and makes each run of white space one space.
func unwrap(text string) (string, []cut) {
	space := func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }
	var prose strings.Builder
	var cuts []cut
	prose.Grow(len(text))
	for rest, removed := strings.TrimLeftFunc(text, space), 0; rest != ""; rest = strings.TrimLeftFunc(rest, space) {
		if prose.Len() > 0 {
			prose.WriteByte(' ')
		}
		if missing := len(text) - len(rest) - prose.Len(); missing != removed {
			cuts, removed = append(cuts, cut{prose.Len(), missing}), missing
		}
		end := strings.IndexFunc(rest, space)
		if end < 0 {
			end = len(rest)
		}
		prose.WriteString(rest[:end])
		rest = rest[end:]
	}
	return prose.String(), cuts
}
