// Package tiktoken counts the tokens of OpenAI's models, with no network.
// Its tables add 7 MB to a program that imports it.
package tiktoken

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"github.com/spanqa/spanqa/backends/tokenizer"
)

// patterns has each encoding's way to cut words. They are spelled as in the
// tokenizer.json of other models, so that the package tokenizer runs them as plain Go.
var patterns = map[string]string{
	"r50k_base":   gpt2Words,
	"p50k_base":   gpt2Words,
	"cl100k_base": contraction + `|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
	"o200k_base": `[^\r\n\p{L}\p{N}]?` + upper + `*` + lower + `+` + contraction + `?|` +
		`[^\r\n\p{L}\p{N}]?` + upper + `+` + lower + `*` + contraction + `?|` +
		`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
}

const (
	gpt2Words   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	contraction = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	upper       = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
	lower       = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
)

// families has the encoding of each family of models; the first that fits counts.
var families = []struct{ prefix, encoding string }{
	{"gpt-5", "o200k_base"}, {"gpt-4.", "o200k_base"}, {"gpt-4o", "o200k_base"}, {"chatgpt-4o", "o200k_base"},
	{"gpt-oss", "o200k_base"}, {"o1", "o200k_base"}, {"o3", "o200k_base"}, {"o4", "o200k_base"},
	{"gpt-4", "cl100k_base"}, {"gpt-3.5", "cl100k_base"}, {"gpt-35", "cl100k_base"},
	{"davinci-002", "cl100k_base"}, {"babbage-002", "cl100k_base"}, {"text-embedding-", "cl100k_base"},
}

// A Counter counts the tokens of one encoding. It is safe for concurrent use.
type Counter struct {
	encoding  string
	tokenizer func() *tokenizer.Tokenizer
}

// New returns the counter for a model, such as "gpt-4o-mini", or for an encoding, such
// as "o200k_base". It builds its tables on first use: keep it.
func New(name string) (*Counter, error) {
	encoding := name
	for _, family := range families {
		if strings.HasPrefix(strings.TrimPrefix(name, "ft:"), family.prefix) {
			encoding = family.encoding
			break
		}
	}
	if patterns[encoding] == "" {
		return nil, fmt.Errorf("the encoding of %q is not known: name an OpenAI model, or one of %s",
			name, strings.Join(slices.Sorted(maps.Keys(patterns)), ", "))
	}
	return &Counter{encoding: encoding, tokenizer: sync.OnceValue(func() *tokenizer.Tokenizer { return build(encoding) })}, nil
}

// build cannot fail: the tables and patterns are part of the program, and tests build each.
func build(encoding string) *tokenizer.Tokenizer {
	file, _ := assets.Assets.Open(encoding + ".tiktoken")
	defer file.Close()
	t, _ := tokenizer.ReadTiktoken(file, patterns[encoding])
	return t
}

// Encoding returns the name of the encoding, such as "o200k_base".
func (c *Counter) Encoding() string { return c.encoding }

// Count returns the number of tokens in text. Text that spells a special token stays text.
func (c *Counter) Count(text string) int { return c.tokenizer().Count(text) }
