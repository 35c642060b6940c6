package backends

import (
	"errors"
	"fmt"
	"strings"
)

// A Model is what a driver knows of the model behind it.
type Model struct {
	Provider string `json:"provider"` // the kind of driver, such as "openai"
	Name     string `json:"name"`     // the provider's name for the model

	// Revision is whatever else decides the replies: a digest of the weights,
	// the address of a compatible server, the driver's settings. Provider, Name
	// and Revision together are the model's identity in the reply cache.
	Revision string `json:"revision,omitempty"`
	// Weights is, for a server of the user's own, the Revision without what differs
	// between hosts that serve one model. A pool compares it.
	Weights string `json:"weights,omitempty"`

	ContextSize  int      `json:"context_size,omitempty"` // tokens of prompt and reply together; 0 if unknown
	Slots        int      `json:"slots,omitempty"`        // requests that the server works on at once; 0 if unknown
	Features     Features `json:"features"`
	Thinks       bool     `json:"thinks,omitempty"`        // it may reason before it replies even when not asked to
	AlwaysThinks bool     `json:"always_thinks,omitempty"` // it does so even when asked not to
	Free         bool     `json:"free,omitempty"`          // it runs on the user's own machines, so calls cost nothing
}

// String returns "provider:name", which is also the model's key in [Prices].
func (m Model) String() string { return m.Provider + ":" + m.Name }

// Can reports whether the model has all the given features.
func (m Model) Can(features Features) bool { return m.Features&features == features }

// Require returns nil if the model has all the given features, and otherwise an
// [errors.ErrUnsupported] that names those it lacks.
func (m Model) Require(features Features) error {
	if m.Can(features) {
		return nil
	}
	return fmt.Errorf("%w: %s does not offer %s", errors.ErrUnsupported, m, features&^m.Features)
}

// Features is a set of the things that only some models can do. Every model can
// reply to a conversation.
type Features uint

// The features. Combine them with |.
const (
	RawText  Features = 1 << iota // continue Request.Raw
	Prefill                       // go on from Prompt.Opening as if it had written it
	Grammar                       // obey Request.Grammar
	Logprobs                      // report the log-probabilities of the tokens that it writes
	Adapters                      // apply Request.Adapter
	Scoring                       // Client.Score
	Choosing                      // Client.Choose
	Counting                      // Client.CountTokens
	Batches                       // batch jobs, in an evaluation or an annotation
)

// String names the features in words.
func (f Features) String() string {
	var names []string
	for bit, name := range []string{
		"raw text completion", "prefilled replies", "grammars", "log-probabilities",
		"LoRA adapters", "scoring of given text", "option probabilities", "token counts", "batch jobs",
	} {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
