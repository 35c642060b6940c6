package tokenizer

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends/tokenizer/internal/class"
	"github.com/spanqa/spanqa/backends/tokenizer/internal/corpus"
	"github.com/spanqa/spanqa/qa/span"
)

// fixtures are the folders in testdata, a small tokenizer of each family.
var fixtures = []string{"bert", "roberta", "llama", "unigram"}

func mustLoad(t testing.TB, path string) *Tokenizer {
	t.Helper()
	tok, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

// show writes each token of a text, and the text of its span, as token=text.
func show(tok *Tokenizer, text string) string {
	e := tok.Encode(text)
	tokens := make([]string, len(e.IDs))
	for i, id := range e.IDs {
		tokens[i] = tok.Token(id) + "=" + e.Spans[i].Of(text)
	}
	return strings.Join(tokens, "|")
}

type encodeTest struct{ fixture, text, want string }

func runEncodeTests(t *testing.T, tests []encodeTest) {
	t.Helper()
	for _, test := range tests {
		if got := show(mustLoad(t, "testdata/"+test.fixture), test.text); got != test.want {
			t.Errorf("%s: %q gives %q, want %q", test.fixture, test.text, got, test.want)
		}
	}
}

func TestEncode(t *testing.T) {
	runEncodeTests(t, []encodeTest{
		{"bert", "", ""},
		{"bert", "\ufeffThe\u00a0KEYS?\r\n", "the=The|key=KEY|##s=S|?=?"},
		{"bert", "Cafe\u0301 keyz中中", "cafe=Cafe|[UNK]=keyz|中=中|中=中"},
		{"bert", "k\x00e\xffy", "key=k\x00e\xffy"},
		{"bert", strings.Repeat("a", 101), "[UNK]=" + strings.Repeat("a", 101)},
		{"roberta", "ab  ab aaa", "ab=ab|Ġ=|Ġab=ab|Ġa=a|aa=aa"},
		{"roberta", "é\n", "Ã=é|©=é|Ċ=\n"},
		{"llama", "ab\tab", "▁ab=ab|▁ab=\tab"},
		{"llama", "ae\u0301xyb", "▁=a|a=a|<0xC3>=e|<0xA9>=e|<unk>=xy|b=b"},
		{"llama", "a<think>  b", "▁=a|a=a|<think>=<think>  |▁=b|b=b"},
		{"unigram", "ab a", "▁=a|ab=ab|▁a=a"},
		{"unigram", "b& xy\x80", "▁=b|b=b|ab=&|▁=x|<unk>=xy\x80"},
	})
}

func TestSpecialTokensStayText(t *testing.T) {
	runEncodeTests(t, []encodeTest{
		{"bert", "[SEP]", "[=[|sep=SEP|]=]"},
		{"llama", "<s>", "▁=<|<unk>=<s>"},
		{"unigram", "a</s>", "▁a=a|</=</|s>=s>"},
	})
	// Here merges could make the token, and then it could be found as a whole word.
	tok := mustParse(t, `{"added_tokens": [{"id": 2, "content": "ab", "special": true}],
		"model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"], "ignore_merges": true}}`)
	if got := show(tok, "ab"); got != "a=a|b=b" {
		t.Errorf("got %q", got)
	}
}

// In both cases Python gives the later tokens the offsets of earlier text.
func TestSpansAfterDroppedText(t *testing.T) {
	runEncodeTests(t, []encodeTest{
		{"unigram", "\x01a b", "▁a=a|▁=b|b=b"},
		{"roberta", "xab", "ab=ab"},
	})
}

func TestPairAndDecode(t *testing.T) {
	for _, test := range []struct {
		fixture, text string
		pair          Input
	}{
		{"bert", "where is the keys?", Input{[]int32{2, 50, 3, 60, 61, 3}, []int32{0, 0, 0, 1, 1, 1}, 3}},
		{"roberta", "ab é\n", Input{[]int32{0, 50, 2, 2, 60, 61, 2}, make([]int32, 7), 4}},
		{"llama", "ab é  a", Input{[]int32{1, 50, 60, 61}, []int32{0, 0, 1, 1}, 2}},
		{"unigram", "ab a", Input{[]int32{50, 60, 61}, []int32{0, 1, 1}, 1}},
	} {
		tok := mustLoad(t, "testdata/"+test.fixture)
		if diff := cmp.Diff(test.pair, tok.Pair([]int32{50}, []int32{60, 61})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.fixture, diff)
		}
		ids := tok.Pair(tok.Encode(test.text).IDs, []int32{-1, 1 << 30}).IDs
		if got := tok.Decode(ids); got != test.text {
			t.Errorf("%s: decoded %q, want %q", test.fixture, got, test.text)
		}
	}
}

func TestLookups(t *testing.T) {
	tok := mustLoad(t, "testdata/llama")
	for token, want := range map[string]int32{"<s>": 1, "▁ab": 8, "<think>": 10, "ba": none, "": none} {
		if id, ok := tok.ID(token); id != want || ok != (want != none) || ok && tok.Token(id) != token {
			t.Errorf("ID(%q) = %d, %v", token, id, ok)
		}
	}
	if id, ok := tok.Unknown(); id != 0 || !ok || tok.Size() != 11 || tok.Token(11) != "" {
		t.Errorf("unknown %d, %v; size %d", id, ok, tok.Size())
	}
	if _, ok := mustLoad(t, "testdata/roberta").Unknown(); ok {
		t.Error("a byte-level model has a token for unknown text")
	}
}

// checkEncoding checks what holds for every tokenizer and text.
func checkEncoding(t *testing.T, tok *Tokenizer, text string) Encoding {
	e := tok.Encode(text)
	if len(e.IDs) != len(e.Spans) || len(e.IDs) != tok.Count(text) {
		t.Errorf("%.80q: %d ids, %d spans, a count of %d", text, len(e.IDs), len(e.Spans), tok.Count(text))
	}
	valid := utf8.ValidString(text)
	for i, s := range e.Spans {
		if s.Start < 0 || s.Start > s.End || s.End > len(text) || valid && !s.In(text) || tok.Token(e.IDs[i]) == "" {
			t.Errorf("%.80q: token %d is %d at %v", text, i, e.IDs[i], s)
			break
		}
	}
	tok.Decode(e.IDs)
	return e
}

func TestConcurrentCallsAgree(t *testing.T) {
	texts := corpus.Random(300)
	for _, fixture := range fixtures {
		alone, shared := mustLoad(t, "testdata/"+fixture), mustLoad(t, "testdata/"+fixture)
		want := make([]Encoding, len(texts))
		for i, text := range texts {
			want[i] = alone.Encode(text)
		}
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				for i, text := range slices.Backward(texts) {
					if got := checkEncoding(t, shared, text); !slices.Equal(got.IDs, want[i].IDs) || !slices.Equal(got.Spans, want[i].Spans) {
						t.Errorf("%s: %q gives %v, and alone %v", fixture, text, got, want[i])
					}
				}
			})
		}
		all.Wait()
	}
}

// In quadratic time this would take hours.
func TestLongWords(t *testing.T) {
	for _, fixture := range fixtures {
		tok := mustLoad(t, "testdata/"+fixture)
		for _, unit := range []string{"a", " ", "&", "\x80", "\u0301\u0323"} {
			checkEncoding(t, tok, strings.Repeat(unit, 1<<17))
		}
	}
}

func TestCacheOverflow(t *testing.T) {
	tok := mustLoad(t, "testdata/roberta")
	var text strings.Builder
	letters := strings.NewReplacer("0", "a", "1", "b")
	for n := range 30_000 {
		text.WriteString(" " + letters.Replace(strconv.FormatInt(int64(n), 2)))
	}
	if twice := text.String() + text.String(); tok.Decode(tok.Encode(twice).IDs) != twice {
		t.Error("the text does not survive encoding and decoding")
	}
}

func TestLongTextAllocatesLittleBeyondItsResult(t *testing.T) {
	tok, text := mustLoad(t, "testdata/bert"), strings.Repeat("The keys is under the mat. ", 40_000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e := tok.Encode(text)
	runtime.ReadMemStats(&after)
	const tokenSize = 20
	if got, result := after.TotalAlloc-before.TotalAlloc, uint64(len(e.IDs)*tokenSize); got > 2*result {
		t.Errorf("allocated %d bytes for a result of %d", got, result)
	}
}

func TestHandWrittenPatternsEqualTheirRegexps(t *testing.T) {
	class.Load()
	matches := func(p pattern, text string) (all []span.Span) {
		for m := p.in(text); m.next(); {
			all = append(all, span.Span{m.start, m.end})
		}
		return all
	}
	texts := slices.DeleteFunc(corpus.Random(3000), corpus.NewerThanGo)
	texts = append(texts, strings.Join(texts[:100], ""))
	for _, regex := range []string{gpt2Regex, llama3Regex, qwenRegex, gpt4oRegex, spacesRegex} {
		byHand, _ := knownPattern(regex)
		re, err := compileRegexp(regex)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range texts {
			if got, want := matches(byHand, text), matches(pattern{regexp: re}, text); !slices.Equal(got, want) {
				t.Fatalf("%s in %+q: got %v, want %v", regex, text, got, want)
			}
		}
	}
}
