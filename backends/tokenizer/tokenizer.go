// Package tokenizer turns text into the token ids of a Hugging Face model, and
// tells which bytes of the text each token stands for.
//
// It reads tokenizer.json (WordPiece, BPE, Unigram and WordLevel models), and the
// vocab.txt, vocab.json with merges.txt, or SentencePiece model that older
// repositories ship alone, and .tiktoken files. Ids and offsets are those of Python's tokenizers,
// except that text which spells a special token, such as "[SEP]" or "</s>",
// stays text, and that nothing is ever truncated or padded.
package tokenizer

import (
	"sync"

	"github.com/spanqa/spanqa/qa/span"
)

// A Tokenizer is the tokenizer of one model. It is safe for concurrent use.
type Tokenizer struct {
	vocabulary *vocabulary
	added      addedTokens
	unknown    int32 // or none
	pipeline   stage
	trim       trimming
	pair       template
	decoders   []decoder
	passes     sync.Pool
}

// none stands for the id of a token that does not exist.
const none = -1

// An Encoding is a text as tokens.
type Encoding struct {
	IDs []int32

	// Spans holds the bytes of the text that each token stands for. A span never
	// cuts a character, so tokens that share a character overlap. The span of a
	// token that is only white space may be empty.
	Spans []span.Span
}

// Encode returns the tokens of text, and adds no special ones: see [Tokenizer.Pair].
// A byte that is not UTF-8 counts as U+FFFD.
func (t *Tokenizer) Encode(text string) Encoding {
	p := t.run(text, true)
	defer t.release(p)
	t.trimSpans(text, p.result)
	return p.result
}

// Count returns the number of tokens in Encode(text), without storing them.
func (t *Tokenizer) Count(text string) int {
	p := t.run(text, false)
	defer t.release(p)
	return p.count
}

func (t *Tokenizer) run(text string, keep bool) *pass {
	p, _ := t.passes.Get().(*pass)
	if p == nil {
		p = new(pass)
	}
	p.text, p.keep, p.count = text, keep, 0
	if text != "" {
		t.pipeline(p, text, 0)
	}
	return p
}

func (t *Tokenizer) release(p *pass) {
	p.text, p.result = "", Encoding{}
	t.passes.Put(p)
}

// ID returns the id of a token, spelled as in the vocabulary: "##ing", "Ġthe", "[SEP]".
func (t *Tokenizer) ID(token string) (id int32, ok bool) {
	if id, ok := t.added.ids[token]; ok {
		return id, true
	}
	id = t.vocabulary.id(token)
	return id, id != none
}

// Token returns a token as the vocabulary spells it, or "" if none has that id.
func (t *Tokenizer) Token(id int32) string {
	if added, ok := t.added.tokens[id]; ok {
		return added.Content
	}
	return t.vocabulary.token(id)
}

// Size returns the highest id plus one.
func (t *Tokenizer) Size() int { return max(t.vocabulary.size(), t.added.size) }

// Unknown returns the id that stands for text outside the vocabulary, if there is one.
func (t *Tokenizer) Unknown() (id int32, ok bool) { return t.unknown, t.unknown != none }
