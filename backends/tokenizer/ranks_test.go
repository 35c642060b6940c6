package tokenizer

import (
	"encoding/base64"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"
)

// ranksOf returns a .tiktoken file with each byte, and then the tokens.
func ranksOf(tokens ...string) string {
	var file strings.Builder
	for rank := range 256 + len(tokens) {
		token := []byte{byte(rank)}
		if rank >= 256 {
			token = []byte(tokens[rank-256])
		}
		fmt.Fprintln(&file, base64.StdEncoding.EncodeToString(token), rank)
	}
	return file.String()
}

func ExampleReadTiktoken() {
	t, err := ReadTiktoken(strings.NewReader(ranksOf("an", "na", "ban", " split")), ` ?\S+|\s`)
	if err != nil {
		log.Fatal(err)
	}
	ids := t.Encode("banana split").IDs
	fmt.Println(ids, t.Token(ids[0]), t.Decode(ids))
	// Output: [258 256 97 259] ban banana split
}

func TestBadRanks(t *testing.T) {
	for file, want := range map[string]string{
		ranksOf() + "a b\n":    "line 257: it is not a token in base64",
		ranksOf() + "YWI= 3\n": "both have id 3",
		"YQ== 0\n":             "no token for the byte 0x00",
	} {
		if _, err := ReadTiktoken(strings.NewReader(file), `.`); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Tokens of one letter differ only in length, and the others in a single byte.
func TestRankTableFindsWhatItsVocabularyDoes(t *testing.T) {
	var tokens, others []string
	for length := 2; length <= longestPacked+2; length++ {
		tokens, others = append(tokens, strings.Repeat("\x00", length)), append(others, strings.Repeat("a", length))
		for i := range length {
			around := func(letter string) string { return strings.Repeat("a", i) + letter + strings.Repeat("a", length-i-1) }
			tokens, others = append(tokens, around("b")), append(others, around("c"))
		}
	}
	v, err := readRanks(strings.NewReader(ranksOf(tokens...)))
	if err != nil {
		t.Fatal(err)
	}
	table := newRankTable(v)
	for _, token := range slices.Concat(tokens, others, []string{"\x00", "a"}) {
		if got, want := table.id(token), v.id(token); got != want {
			t.Errorf("%q has the id %d, want %d", token, got, want)
		}
	}
}

// No token has a "z", so those only make a word long enough for the heap.
func TestShortAndLongWordsMergeAlike(t *testing.T) {
	tok, err := ReadTiktoken(strings.NewReader(ranksOf("ab", "aa", "bb", "aab", "ba", "abab", "aaaa", "bba")), `\S+`)
	if err != nil {
		t.Fatal(err)
	}
	for n := 2; n < 1<<10; n++ {
		word := "z" + strings.NewReplacer("0", "a", "1", "b").Replace(fmt.Sprintf("%b", n)[1:])
		short, long := tok.Encode(word).IDs, tok.Encode(strings.Repeat("z", shortWord)+word).IDs
		if !slices.Equal(short, long[shortWord:]) {
			t.Errorf("%q gives %v, but %v at the end of a long word", word, short, long[shortWord:])
		}
	}
}

func FuzzReadTiktoken(f *testing.F) {
	f.Add("YWI= 256\nIOQ= 300\r\n", awkwardText)
	bytes := ranksOf()
	f.Fuzz(func(t *testing.T, more, text string) {
		if tok, err := ReadTiktoken(strings.NewReader(bytes+more), gpt2Regex); err == nil {
			checkEncoding(t, tok, text)
			if got := tok.Decode(tok.Encode(text).IDs); got != string([]rune(text)) {
				t.Errorf("%q comes back as %q", text, got)
			}
		}
	})
}
