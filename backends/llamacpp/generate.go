package llamacpp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/chatparts"
	"github.com/spanqa/spanqa/internal/grammar"
)

// Generate implements [backends.Driver].
func (d *Driver) Generate(ctx context.Context, req backends.Request) (backends.Reply, error) {
	return d.Stream(ctx, req, func(string) {})
}

// Stream implements [backends.Streamer].
func (d *Driver) Stream(ctx context.Context, req backends.Request, emit func(string)) (backends.Reply, error) {
	rules, err := grammarOf(req)
	if err != nil {
		return backends.Reply{}, err
	}
	c, err := d.newCall(ctx, req, "")
	if err != nil {
		return backends.Reply{}, err
	}
	// The Client knows reasoning by its tag, which some templates write for the model.
	var opened string
	if req.Thinking.On() && c.opensThought() {
		opened = chatparts.ThoughtMark
		emit(opened)
	}
	out, err := c.complete(ctx, generation(req, c.prompt), emit)
	if err != nil {
		return backends.Reply{}, err
	}
	if err := out.keptTo(rules); err != nil {
		return backends.Reply{}, err
	}

	reply := backends.Reply{Text: opened + out.Text, Finish: out.finish(), Usage: c.usage}
	if req.Logprobs && out.Text != "" {
		if reply.Tokens, err = c.tokensOf(ctx, out); err != nil {
			return backends.Reply{}, err
		}
		reply.Tokens[0].Text = opened + reply.Tokens[0].Text
	}
	return reply, nil
}

func (c *call) opensThought() bool {
	for _, p := range slices.Backward(c.parts) {
		if p.Text != "" {
			return p.Trusted && chatparts.OpensThought(p.Text)
		}
	}
	return false
}

// grammarOf returns nil for a request without a grammar.
func grammarOf(req backends.Request) (*grammar.Grammar, error) {
	if req.Grammar == "" {
		return nil, nil
	}
	if req.Thinking.On() {
		return nil, fmt.Errorf("%w: a grammar leaves no room for thinking", errors.ErrUnsupported)
	}
	rules, err := grammar.Parse(req.Grammar)
	if err != nil {
		return nil, failure(backends.ErrBadRequest, "the grammar is malformed: %v", err)
	}
	return rules, nil
}

func generation(req backends.Request, prompt []token) completion {
	body := completion{Prompt: ids(prompt), MaxTokens: req.MaxTokens, Stop: req.Stop, Grammar: req.Grammar}
	if req.Temperature != nil || req.TopP != nil {
		// Otherwise the server's top-k, min-p and penalties would apply as well.
		body.Samplers = []string{"temperature"}
		body.Temperature, body.TopP = cmp.Or(req.Temperature, new(1.0)), req.TopP
		if req.TopP != nil {
			body.Samplers = append(body.Samplers, "top_p")
		}
	}
	if req.Seed != nil {
		body.Seed = new(uint64(*req.Seed) % math.MaxUint32) // the highest asks for a random one
	}
	if req.Logprobs {
		body.Alternatives = 1
	}
	return body
}

func (e event) finish() backends.Finish {
	switch {
	case e.ContextFull || e.StopType == "limit":
		return backends.Truncated
	case e.StopType == "eos" || e.StopType == "word":
		return backends.Finished
	}
	return backends.Finish(e.StopType)
}

func (e event) keptTo(rules *grammar.Grammar) error {
	if rules == nil || e.StopType == "eos" && rules.Matches(e.Text) || e.StopType != "eos" && rules.MatchesStart(e.Text) {
		return nil
	}
	return badReply("the server ignored the grammar, and wrote %.60q", e.Text)
}

// tokensOf returns the tokens of a reply that is not empty. If the server has left
// some out or only drafted them, it scores the text anew.
func (c *call) tokensOf(ctx context.Context, out event) ([]backends.Token, error) {
	var tokens []backends.Token
	var spelled strings.Builder
	var held float64 // of tokens whose text comes with a later one, as it might have begun a stop string
	for _, s := range out.Steps {
		if held += s.logprob(); s.Text != "" {
			tokens = append(tokens, backends.Token{Text: string(s.Text), Logprob: held})
			spelled.WriteString(string(s.Text))
			held = 0
		}
	}
	if len(out.Steps) == out.Timings.Written && out.Timings.Drafted == 0 && spelled.String() == out.Text {
		return tokens, nil
	}
	return c.score(ctx, out.Text)
}
