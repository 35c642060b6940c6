package extract

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// awkward are pieces of text that change a token's bounds, or the first letter of its key.
var awkward = []string{
	" ", " ", " ", "\n", "a", "e", "E", "é", "s", "n", "t", "I", "İ", "ı", "ß", "œ", "ş", "ŉ", "ﬁ", "Ｅ", "𝐄", "е", "ё", "п", "Я",
	"\u0301", "\u0307", "\u0308", "\u0327", "\u00ad", "\u200b", "'", "’", "ʽ", "-", "−", ".", ",", "1", "000", "५", "²", "½", "$", "™",
	"ـ", "ا", "أ", "\u0654", "\u064e", "北", "𠀀", "ก", "เ", "\u0e48", "ำ", "ｶ", "ﾞ", "한", "\u1112", "\u1161", "\xff",
}

func TestAScanReadsWhatSplitDoes(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 20, 200).Draw(t, "text"), "")
		l := languageOf(rapid.SampledFrom([]string{"", "ar", "fr", "ro", "ru", "tr"}).Draw(t, "language"))
		all := tokenize(text, l)
		for i, want := range all {
			ahead, stops := rapid.IntRange(0, 3).Draw(t, "ahead"), 0
			for s := newAligner(text, "", l).scan(initialOf(want.key)); s.next(); {
				s.token(ahead)
				if at := slices.Index(all, s.run[0]); at < 0 || len(s.run) > len(all)-at || !slices.Equal(s.run, all[at:at+len(s.run)]) {
					t.Fatalf("it read %v, which is not in %v", s.run, all)
				} else if at == i {
					stops++
				}
			}
			if stops != 1 {
				t.Fatalf("it stopped %d times at %+q", stops, want.Of(text))
			}
		}
	})
}
