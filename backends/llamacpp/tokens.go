package llamacpp

import (
	"context"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/chatparts"
)

// A token is an entry of the model's vocabulary.
type token struct {
	ID    int   `json:"id"`
	Piece piece `json:"piece"`
}

// A piece is the bytes of a token. In JSON it is a string if it can be, and otherwise a list.
type piece string

func (p *piece) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(p))
	}
	var bytes []byte
	err := json.Unmarshal(data, &bytes)
	*p = piece(bytes)
	return err
}

// isFragment reports whether the token begins or ends inside a character.
func (t token) isFragment() bool { return !utf8.ValidString(string(t.Piece)) }

func (t token) isMarker() bool { return chatparts.IsMarker(string(t.Piece)) }

func ids(tokens []token) []int {
	ids := make([]int, len(tokens))
	for i, t := range tokens {
		ids[i] = t.ID
	}
	return ids
}

// sharedStart returns how many tokens both a and b begin with.
func sharedStart(a, b []token) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// A tokenization is a request to /tokenize.
type tokenization struct {
	Text          string `json:"content"`
	ControlTokens bool   `json:"parse_special"`
	AddSpecial    bool   `json:"add_special"`
	WithPieces    bool   `json:"with_pieces"`
}

func (d *Driver) tokenize(ctx context.Context, t tokenization) ([]token, error) {
	if t.Text == "" {
		return nil, nil
	}
	t.WithPieces = true
	var reply struct {
		Tokens []token `json:"tokens"`
	}
	if err := d.post(ctx, "/tokenize", t, &reply); err != nil {
		return nil, err
	}
	if len(reply.Tokens) == 0 {
		return nil, badReply("/tokenize gave no tokens")
	}
	return reply.Tokens, nil
}

// plainTokens returns tokens that spell text, none of which is a control token or a marker.
func (d *Driver) plainTokens(ctx context.Context, text string) ([]token, error) {
	tokens, err := d.tokenize(ctx, tokenization{Text: text})
	if err != nil {
		return nil, err
	}
	plain := make([]token, 0, len(tokens))
	spelled := map[token][]token{}
	for _, t := range tokens {
		if !t.isMarker() {
			plain = append(plain, t)
			continue
		}
		if spelled[t] == nil {
			bracket, rest := string(t.Piece[:1]), string(t.Piece[1:])
			if spelled[t], err = d.encode(ctx, []part{{Text: bracket}, {Text: rest}}); err != nil {
				return nil, err
			}
		}
		plain = append(plain, spelled[t]...)
	}
	return plain, nil
}

// isPlain reports whether the server would find no control token or marker in text.
func (d *Driver) isPlain(ctx context.Context, text string) (bool, error) {
	plain, err := d.plainTokens(ctx, text)
	if err != nil {
		return false, err
	}
	parsed, err := d.tokenize(ctx, tokenization{Text: text, ControlTokens: true})
	return slices.Equal(plain, parsed), err
}

// landmarks returns the tokens that the model wants before any text, and a whole token of its vocabulary.
func (d *Driver) landmarks(ctx context.Context) (prefix []token, whole token, err error) {
	bare, err := d.tokenize(ctx, tokenization{Text: "."})
	if err != nil {
		return nil, token{}, err
	}
	framed, err := d.tokenize(ctx, tokenization{Text: ".", AddSpecial: true})
	return framed[:max(slices.Index(framed, bare[0]), 0)], bare[len(bare)-1], err
}

// Tokenize returns the IDs of the model's tokens for text, as plain text: with
// no control token, and nothing added before it.
func (d *Driver) Tokenize(ctx context.Context, text string) ([]int, error) {
	if !utf8.ValidString(text) {
		return nil, failure(backends.ErrBadRequest, "the text is not valid UTF-8")
	}
	tokens, err := d.plainTokens(ctx, text)
	return ids(tokens), err
}

// CountTokens implements [backends.PromptCounter].
func (d *Driver) CountTokens(ctx context.Context, req backends.Request) (int, error) {
	c, err := d.newCall(ctx, req, "")
	if err != nil {
		return 0, err
	}
	return len(c.prompt), nil
}
