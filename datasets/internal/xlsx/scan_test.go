package xlsx

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// outline lists the elements within the root, each with its attribute "a" and its text.
func outline(text string) (lines []string, err error) {
	err = scan(strings.NewReader(text), func(s *scanner) {
		for name := range s.children {
			lines = append(lines, name, s.attribute("a"), s.text())
		}
	})
	return lines, err
}

// referenceOutline is outline by encoding/xml. It is not ok for what that takes but XML or a workbook does not.
func referenceOutline(text string) (lines []string, ok bool) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return nil, false
		}
		switch t := token.(type) {
		case xml.StartElement:
			if depth++; depth > 60 || strings.Contains(t.Name.Local, ":") {
				return nil, false
			}
			a := ""
			for _, attr := range slices.Backward(t.Attr) {
				if name := attr.Name.Local; strings.Contains(name, ":") {
					return nil, false
				} else if name == "a" {
					a = attr.Value
				}
			}
			if depth == 2 {
				lines = append(lines, t.Name.Local, a, "")
			}
		case xml.EndElement:
			if depth--; depth == 0 {
				return lines, !strings.Contains(strings.Join(lines, ""), "\uFFFD") // it stands in for a surrogate
			}
		case xml.CharData:
			if depth >= 2 {
				lines[len(lines)-1] += string(t)
			}
		case xml.Directive:
			return nil, false
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(`<?xml version="1.0"?><!-- <c> --><x:r xmlns:x="u"><x:c b='>' x:a = "1&quot;"/> <c> a&amp;&#x457;&#13;` + "\r\n" + `<t>b</t><![CDATA[<&]]></c ></x:r>`)
	f.Add("<r><c>\r<![CDATA[\n]]></c></r>")
	f.Add("<r><c></r>")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := outline(text)
		if want, ok := referenceOutline(text); ok && utf8.ValidString(text) && (err != nil || !cmp.Equal(want, got)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestAnElementMayCrossAnyChunk(t *testing.T) {
	const element = `<c a="1>">x&lt;<!----><![CDATA[y]]></c>`
	for pad := range len(element) {
		got, err := outline("<r>" + strings.Repeat(" ", 16<<10-3-pad) + element + "</r>")
		if want := []string{"c", "1>", "x<y"}; err != nil || !cmp.Equal(want, got) {
			t.Fatalf("%d bytes before the end of a chunk: got %q, %v", pad, got, err)
		}
	}
}

func TestAnErrorAfterTheRootCounts(t *testing.T) {
	err := scan(io.MultiReader(strings.NewReader("<r></r>"), iotest.ErrReader(io.ErrClosedPipe)), func(s *scanner) { s.text() })
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
