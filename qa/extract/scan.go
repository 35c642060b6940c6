package extract

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spanqa/spanqa/internal/runes"
)

// A scan stops at some tokens of a text, and reads on from each only as far as
// it is asked. That spares it most of the work of [split].
type scan struct {
	text          string
	lang          *language
	stops         []int // an offset in each token that is still to come
	noPossessives bool

	run      []token // the one that it stands at, and those after it that have been read
	at, read int     // the offsets of the stop, and of the end of the last token read
	keys     strings.Builder
}

// next goes to the next stop, and reports whether there is one.
func (s *scan) next() bool {
	for len(s.run) > 0 && len(s.stops) > 0 && s.stops[0] < s.run[0].End {
		s.stops = s.stops[1:]
	}
	if len(s.stops) == 0 {
		return false
	}
	if s.at = s.stops[0]; s.read <= s.at {
		s.run, s.read = s.run[:0], skipTokens(s.text, s.read, s.at)
	}
	for len(s.run) > 0 && s.run[0].End <= s.at {
		s.run = s.run[1:]
	}
	_, ok := s.token(0)
	return ok
}

// token returns the one that is i after the stop.
func (s *scan) token(i int) (token, bool) {
	for len(s.run) <= i {
		t, ok := nextToken(s.text, s.read)
		if !ok {
			s.read = len(s.text)
			return token{}, false
		}
		if s.read = t.End; t.End <= s.at {
			continue
		}
		if t.key = s.lang.keyOf(t, s.text, &s.keys); t.key != "" && (!s.noPossessives || !isPossessive(t, s.text)) {
			s.run = append(s.run, t)
		}
	}
	return s.run[i], true
}

// spelling returns the tokens from the stop on, if their keys run together to keys.
func (s *scan) spelling(keys string) []token {
	count := 0
	for ; keys != ""; count++ {
		t, ok := s.token(count)
		if ok {
			keys, ok = strings.CutPrefix(keys, t.key)
		}
		if ok && t.number {
			keys, ok = strings.CutPrefix(keys, afterNumber)
		}
		if !ok {
			return nil
		}
	}
	return s.run[:count]
}

// An initial is a key's first character without its marks, or one of these.
const (
	anyInitial rune = -1 - iota
	noInitial
	numberInitial
)

// An initialTable remembers [language.initialAfter] for each character, and is 0 until then.
type initialTable [0x10000]atomic.Int32

func initialOf(key string) rune {
	r := runes.First(key)
	if r >= utf8.RuneSelf {
		r = runes.First(norm.NFKD.String(string(r)))
	}
	if '0' <= r && r <= '9' || r == '-' || r == '.' {
		return numberInitial
	}
	return r
}

// stops returns an offset in each token of text whose key has an initial, and perhaps in a few others.
func (l *language) stops(text string, wanted rune) []int {
	initials, stops := l.initials(), make([]int, 0, 16)
	var previous rune
	for i, r := range text {
		initial := anyInitial
		if int(r) < len(initials) {
			if initial = initials[r].Load(); initial == 0 {
				initial = l.initialAfter(r)
				initials[r].Store(initial)
			}
		}
		if (initial == wanted || initial == anyInitial || wanted == anyInitial) && (!isSpacedLetter(previous) || !isSpacedLetter(r)) {
			stops = append(stops, i)
		}
		previous = r
	}
	return stops
}

// initialAfter returns the initial of a token whose first letter, digit or symbol is r.
func (l *language) initialAfter(r rune) rune {
	if !isAlphanumeric(r) && !isSymbol(r) {
		return noInitial
	}
	for spelling := range l.Equivalents {
		if initialOf(spelling) == initialOf(string(r)) {
			return anyInitial // it depends on the marks that follow, as a Turkish "I" does
		}
	}
	key := string(l.appendKey(nil, string(r)))
	if key == "" || unicode.IsMark(runes.First(key)) {
		return anyInitial
	}
	return initialOf(key)
}
