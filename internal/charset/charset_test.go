package charset_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/spanqa/spanqa/internal/charset"
)

func ExampleReadAll() {
	fmt.Println(charset.ReadAll(strings.NewReader("\xca\xe8\xbf\xe2"), "windows-1251"))
	// Output: Київ <nil>
}

func TestDecodes(t *testing.T) {
	long := "a" + strings.Repeat("ї🚆", 20000)
	for _, c := range []struct{ in, encoding, want string }{
		{"", "", ""},
		{long, "", long},
		{"\ufeff\ufeffKöln", "", "\ufeffKöln"},
		{"\ufeffKöln", "windows-1251", "Köln"},
		{"real \ufffd", "", "real \ufffd"},
		{"\xff\xfeK\x00\xf6\x00\xfd\xff", "", "Kö\ufffd"},
		{"\xfe\xff\xd8\x3d\xde\x86", "", "🚆"},
		{"\xff\xfe\x00\x00\xf6\x00\x00\x00", "", "ö"},
		{"K\xf6ln", "latin1", "Köln"},
	} {
		for _, r := range []io.Reader{strings.NewReader(c.in), iotest.OneByteReader(strings.NewReader(c.in))} {
			if got, err := charset.ReadAll(r, c.encoding); got != c.want || err != nil {
				t.Errorf("%.20q as %q: got %.20q, %v", c.in, c.encoding, got, err)
			}
		}
	}
}

func TestUndecodableBytesAreAnError(t *testing.T) {
	for _, c := range []struct{ in, encoding, want string }{
		{"a\nK\xf6ln", "", "line 2"},
		{strings.Repeat("ї\n", 9000) + "\xd1", "", "line 9001"},
		{"\xff\xfe\x3d\xd8a\x00", "", "UTF-16"},
		{"\xff\xfea\x00b", "", "UTF-16"},
		{"\x81 ", "shift_jis", "shift_jis"},
	} {
		_, err := charset.ReadAll(strings.NewReader(c.in), c.encoding)
		if !errors.Is(err, charset.ErrUndecodable) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q: got %v, want %q in it", c.in, err, c.want)
		}
	}
	if _, err := charset.ReadAll(strings.NewReader("a"), "klingon"); err == nil {
		t.Error("an unknown encoding was accepted")
	}
}

// FuzzReadAll checks that UTF-8 comes through as it is, and that nothing else does, wherever a read ends.
func FuzzReadAll(f *testing.F) {
	f.Add("ї\uFFFD\n", uint16(4094))
	f.Add("\xff\xfea\x00\x00\xd8", uint16(0))
	f.Fuzz(func(t *testing.T, text string, pad uint16) {
		text = strings.Repeat(" ", int(pad%9000)) + text
		got, err := charset.ReadAll(iotest.HalfReader(strings.NewReader(text)), "")
		marked := strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") || strings.HasPrefix(text, "\x00\x00\xfe\xff")
		if !utf8.ValidString(got) || !marked && (err == nil && got == strings.TrimPrefix(text, "\uFEFF")) != utf8.ValidString(text) {
			t.Errorf("got %q, %v", strings.TrimSpace(got), err)
		}
	})
}
