package openai

import (
	"regexp"
	"strings"
	"sync"

	"github.com/spanqa/spanqa/backends"
)

// A Dialect is a service's variant of the protocol.
type Dialect string

// The dialects.
const (
	OpenAI     Dialect = "openai"
	Azure      Dialect = "azure"
	Gemini     Dialect = "gemini"
	Mistral    Dialect = "mistral"
	OpenRouter Dialect = "openrouter"
	VLLM       Dialect = "vllm"
	LlamaCpp   Dialect = "llamacpp"
	Compatible Dialect = "compatible" // any other server: only what nearly all of them understand
)

type dialect struct {
	domains     []string
	keyVariable string
	keyHeader   string // if the key is not a bearer token

	features   backends.Features
	seedField  string // "" if there is none
	newLimit   bool   // the limit is max_completion_tokens, which other servers ignore in silence
	selfHosted bool   // users can run it themselves, and the chat template switches reasoning
	compresses bool   // unless told not to, it cuts the middle out of a prompt that a small context cannot hold
}

var dialects = map[Dialect]dialect{
	OpenAI: {domains: []string{"api.openai.com"}, features: backends.Logprobs | backends.Batches, seedField: "seed", newLimit: true},
	Azure: {
		domains:     []string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"},
		keyVariable: "AZURE_OPENAI_API_KEY", keyHeader: "Api-Key", seedField: "seed", newLimit: true,
	},
	Gemini:     {domains: []string{"generativelanguage.googleapis.com"}, keyVariable: "GEMINI_API_KEY"},
	Mistral:    {domains: []string{"api.mistral.ai"}, keyVariable: "MISTRAL_API_KEY", seedField: "random_seed"},
	OpenRouter: {domains: []string{"openrouter.ai"}, keyVariable: "OPENROUTER_API_KEY", seedField: "seed", compresses: true},
	VLLM: {
		features:  backends.RawText | backends.Prefill | backends.Grammar | backends.Logprobs | backends.Scoring | backends.Counting,
		seedField: "seed", selfHosted: true,
	},
	LlamaCpp:   {features: backends.Logprobs, seedField: "seed", selfHosted: true},
	Compatible: {features: backends.Batches, seedField: "seed"}, // one without them refuses the first job
}

// dialectAt returns the dialect of a well-known host.
func dialectAt(host string) (Dialect, dialect, bool) {
	for name, d := range dialects {
		for _, domain := range d.domains {
			if host == domain || strings.HasSuffix(host, "."+domain) {
				return name, d, true
			}
		}
	}
	return "", dialect{}, false
}

// reasoning is what a family of models does about thinking.
type reasoning struct {
	byDefault bool
	least     string // the lowest reasoning_effort that it takes; "" if it never reasons
	strict    bool   // it refuses stop strings and max_tokens
}

// families are tried in order on a model's name, without "openai/" or "ft:".
var families = []struct {
	pattern string
	reasoning
}{
	{`(chat)?gpt-[34]`, reasoning{}},
	{`gpt-5\.[1-4]\b`, reasoning{least: "none", strict: true}},
	{`gpt-5(-|:|$)`, reasoning{byDefault: true, least: "minimal", strict: true}},
	{`gpt-6([.\d]*-(astra|rosalind)|\.\d-sol)`, reasoning{byDefault: true, least: "low", strict: true}},
	{`gpt-\d`, reasoning{byDefault: true, least: "none", strict: true}},
	{`o\d`, reasoning{byDefault: true, least: "low", strict: true}},
	{`gpt-oss`, reasoning{byDefault: true, least: "low"}},
	{`gemini-(1|2\.0)`, reasoning{}},
	{`gemini-2\.5-flash`, reasoning{byDefault: true, least: "none"}},
	{`gemini-`, reasoning{byDefault: true, least: "low"}},
}

var familyPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, family := range families {
		patterns = append(patterns, regexp.MustCompile(`^(ft:|.*/)?`+family.pattern))
	}
	return patterns
})

func reasoningOf(model string) reasoning {
	for i, pattern := range familyPatterns() {
		if pattern.MatchString(strings.ToLower(model)) {
			return families[i].reasoning
		}
	}
	return reasoning{least: "none"}
}
