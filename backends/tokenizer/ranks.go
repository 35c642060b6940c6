package tokenizer

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spanqa/spanqa/backends/tokenizer/internal/class"
)

// ReadTiktoken reads a .tiktoken file, in which each line is a token in base64 and
// its rank. Such a file does not say how a text is cut into words: pattern is the
// regular expression for that. The tokenizer has no special tokens, and spells the
// others as their bytes.
//
// For OpenAI's own encodings, see the package tiktoken.
func ReadTiktoken(file io.Reader, pattern string) (*Tokenizer, error) {
	class.Load()
	words, err := patternSpec{Regex: pattern}.compile()
	if err != nil {
		return nil, err
	}
	v, err := readRanks(io.LimitReader(file, maxFileSize))
	if err != nil {
		return nil, err
	}
	ranks := newRankTable(v)
	m := &bpe{vocabulary: v, merges: mergeTable{ranks: ranks}, byteLevel: new(byteTokens), unknown: none}
	for b := range m.byteLevel {
		if m.byteLevel[b] = v.id(string([]byte{byte(b)})); m.byteLevel[b] == none {
			return nil, fmt.Errorf("there is no token for the byte %#02x", b)
		}
	}
	return &Tokenizer{
		vocabulary: v,
		unknown:    none,
		pipeline:   rewriting(repairUTF8)(keeping(words)(wholeWords(ranks.id)(model(m.split).cachedStage()))),
		pair:       template{{firstText, 0}, {secondText, 1}},
		decoders:   []decoder{fuse, eachToken(func(text string, _, _ bool) string { return validUTF8([]byte(text)) })},
	}, nil
}

func readRanks(file io.Reader) (*vocabulary, error) {
	v := new(vocabulary)
	var token []byte
	lines := bufio.NewScanner(file)
	for n := 1; lines.Scan(); n++ {
		encoded, number, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if len(lines.Bytes()) == 0 {
			continue
		}
		rank, err := strconv.Atoi(string(number))
		if err == nil {
			token, err = base64.StdEncoding.AppendDecode(token[:0], encoded)
		}
		if err != nil {
			err = errors.New("it is not a token in base64, a space and a rank")
		} else {
			err = v.set(rank, token)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n, err)
		}
	}
	v.index()
	return v, lines.Err()
}
