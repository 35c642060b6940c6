package tokenizer

import (
	"cmp"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Decode returns the text that ids stand for, less what normalizing took from it.
// It leaves out special tokens, and ids that no token has.
func (t *Tokenizer) Decode(ids []int32) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if token := t.Token(id); token != "" && !t.added.isSpecial(id) {
			tokens = append(tokens, token)
		}
	}
	if len(t.decoders) == 0 {
		return strings.Join(tokens, " ")
	}
	for _, decode := range t.decoders {
		tokens = decode(tokens)
	}
	return strings.Join(tokens, "")
}

// A decoder brings tokens a step closer to text. It may change them in place.
type decoder func(tokens []string) []string

func newDecoder(s *stageSpec) (decoder, error) {
	switch s.Type {
	case "WordPiece":
		return joinWordPieces(cmp.Or(s.Prefix, "##"), unlessFalse(s.Cleanup)), nil
	case "ByteLevel":
		return decodeByteLevel, nil
	case "ByteFallback":
		return decodeByteFallback, nil
	case "Fuse":
		return fuse, nil
	case "Metaspace":
		return eachToken(func(token string, first, _ bool) string {
			if first && s.prependScheme() != "never" {
				return strings.ReplaceAll(token, s.Replacement, "")
			}
			return strings.ReplaceAll(token, s.Replacement, " ")
		}), nil
	case "BPEDecoder":
		return eachToken(func(token string, _, last bool) string {
			if last {
				return strings.ReplaceAll(token, s.Suffix, "")
			}
			return strings.ReplaceAll(token, s.Suffix, " ")
		}), nil
	case "Strip":
		return eachToken(func(token string, _, _ bool) string {
			for range min(s.Start, len(token)) {
				token = strings.TrimPrefix(token, s.Content)
			}
			for range min(s.Stop, len(token)) {
				token = strings.TrimSuffix(token, s.Content)
			}
			return token
		}), nil
	case "Replace":
		if old := s.Pattern.String; old != "" {
			return eachToken(func(token string, _, _ bool) string { return strings.ReplaceAll(token, old, s.Content) }), nil
		}
		p, err := s.Pattern.compile()
		edits := []edit{replace(p, s.Content)}
		return eachToken(func(token string, _, _ bool) string { return normalized(token, edits) }), err
	}
	return nil, errors.ErrUnsupported
}

func fuse(tokens []string) []string { return []string{strings.Join(tokens, "")} }

func eachToken(decode func(token string, first, last bool) string) decoder {
	return func(tokens []string) []string {
		for i, token := range tokens {
			tokens[i] = decode(token, i == 0, i == len(tokens)-1)
		}
		return tokens
	}
}

func joinWordPieces(prefix string, tidy bool) decoder {
	return eachToken(func(token string, first, _ bool) string {
		if first {
			return token
		}
		if rest, continues := strings.CutPrefix(token, prefix); continues {
			return rest
		}
		for _, clinging := range [...]string{".", "?", "!", ",", "n't", "'m", "'s", "'ve", "'re"} {
			if tidy && strings.HasPrefix(token, clinging) {
				return token
			}
		}
		return " " + token
	})
}

func decodeByteLevel(tokens []string) []string {
	var text []byte
	for _, token := range tokens {
		start := len(text)
		for _, r := range token {
			b, ok := byteOf(r)
			if !ok { // an added token, which is plain text
				text = append(text[:start], token...)
				break
			}
			text = append(text, b)
		}
	}
	return []string{validUTF8(text)}
}

// validUTF8 puts U+FFFD for each broken character.
func validUTF8(text []byte) string {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text) // it cannot fail
	}
	return string(text)
}

func decodeByteFallback(tokens []string) []string {
	kept := tokens[:0]
	var bytes []byte
	flush := func() {
		if !utf8.Valid(bytes) {
			bytes = []byte(strings.Repeat("\uFFFD", len(bytes)))
		}
		if len(bytes) > 0 {
			kept, bytes = append(kept, string(bytes)), bytes[:0]
		}
	}
	for _, token := range tokens {
		if len(token) == len("<0x00>") && strings.HasPrefix(token, "<0x") && token[5] == '>' {
			if more, err := hex.AppendDecode(bytes, []byte(token[3:5])); err == nil {
				bytes = more
				continue
			}
		}
		flush()
		kept = append(kept, token)
	}
	flush()
	return kept
}
