package tokenizer

import (
	"encoding/base64"
	"fmt"
	"log"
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
