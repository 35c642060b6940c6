package lang_test

import (
	"testing"

	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// FuzzParse checks that any language file which is accepted can be used on any text.
func FuzzParse(f *testing.F) {
	f.Add(`{"tag": "uk", "script": "Cyrillic", "equivalents": {"’": "'"}, "optional_marks": "\u0301", "ordinal_dot": true, "abbreviations": ["м."]}`, "У м. Київ п’ять. 中文。A\u0301\xff!")
	f.Fuzz(func(t *testing.T, file, text string) {
		l, err := lang.Parse([]byte(file))
		if err != nil {
			return
		}
		l.Fold(text)
		for _, spans := range [][]span.Span{l.Sentences(text), l.Words(text)} {
			end := 0
			for _, s := range spans {
				if s.Start < end || s.End <= s.Start || s.End > len(text) {
					t.Fatalf("%v are not parts of %q in order", spans, text)
				}
				end = s.End
			}
		}
	})
}
