package backends

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"sync"
)

// A Price is what a model costs, in US dollars for a million tokens.
type Price struct {
	Input       float64 `json:"input"`
	Output      float64 `json:"output"`
	CachedInput float64 `json:"cached_input,omitempty"` // 0 means the same as Input
	CacheWrite  float64 `json:"cache_write,omitempty"`  // 0 means the same as Input

	// A request with more than LongPrompt tokens of input costs LongInput times
	// as much for all its input, and LongOutput times as much for its output.
	LongPrompt int     `json:"long_prompt,omitempty"`
	LongInput  float64 `json:"long_input,omitempty"`
	LongOutput float64 `json:"long_output,omitempty"`
}

// Of returns the price of one request's tokens, in dollars.
func (p Price) Of(u Usage) float64 {
	fresh := max(u.InputTokens-u.CachedTokens-u.CacheWriteTokens, 0)
	input := float64(fresh)*p.Input +
		float64(u.CachedTokens)*cmp.Or(p.CachedInput, p.Input) +
		float64(u.CacheWriteTokens)*cmp.Or(p.CacheWrite, p.Input)
	output := float64(u.OutputTokens) * p.Output
	if p.LongPrompt > 0 && u.InputTokens > p.LongPrompt {
		input, output = input*max(p.LongInput, 1), output*max(p.LongOutput, 1)
	}
	return (input + output) / 1e6
}

// InBatch returns the price in a batch job, which is half at OpenAI and Anthropic.
func (p Price) InBatch() Price {
	p.Input, p.Output, p.CachedInput, p.CacheWrite = p.Input/2, p.Output/2, p.CachedInput/2, p.CacheWrite/2
	return p
}

// most returns the highest price that so many tokens can have.
func (p Price) most(input, output int) float64 {
	p.Input = max(p.Input, p.CachedInput, p.CacheWrite)
	return p.Of(Usage{InputTokens: input, OutputTokens: output})
}

// Prices maps "provider:name", such as "openai:gpt-4o", to a price.
type Prices map[string]Price

// Of returns a model's price, and whether it is known. A dated snapshot without
// an entry of its own has its model's price. A free model without one costs 0.
func (p Prices) Of(m Model) (Price, bool) {
	if price, ok := p[m.String()]; ok {
		return price, true
	}
	price, ok := p[snapshotDate().ReplaceAllString(m.String(), "")]
	return price, ok || m.Free
}

var snapshotDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-(\d{4}-\d\d-\d\d|\d{8}|latest)$`)
})

//go:embed prices.json
var defaultPrices []byte

// DefaultPrices returns a new copy of the built-in table, to use or to change.
// It has list prices of December 2026 for common models of OpenAI, Anthropic and Cohere.
func DefaultPrices() Prices {
	var prices Prices
	_ = json.Unmarshal(defaultPrices, &prices) // a test reads the same file
	return prices
}
