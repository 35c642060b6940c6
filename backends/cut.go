package backends

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Servers that do not parse a model's reasoning leave it in the text, between these.
const thinkOpen, thinkClose = "<think>", "</think>"

// cut takes the reasoning out of a reply's text, and ends the text before its
// first stop string.
func cut(reply Reply, req Request) Reply {
	whole := reply.Text
	c := newCutter(req)
	reply.Text = c.add(whole) + c.flush()
	if reply.Reasoning == "" {
		reply.Reasoning = strings.TrimSpace(c.reasoning)
	}
	if c.stopped && reply.Finish == Truncated {
		reply.Finish = Finished // only what follows the stop string is missing
	}
	if c.unfinished && reply.Finish == Finished {
		reply.Finish = Truncated // an empty reply would pass for "no answer"
	}
	if reply.Text != whole {
		reply.Tokens = tokensWithin(reply.Tokens, c.skipped, c.skipped+len(reply.Text))
	}
	return reply
}

// tokensWithin returns the tokens that have a byte between start and end.
func tokensWithin(tokens []Token, start, end int) []Token {
	var within []Token
	at := 0
	for _, token := range tokens {
		if at < end && at+max(len(token.Text), 1) > start {
			within = append(within, token)
		}
		at += len(token.Text)
	}
	return within
}

// A cutter finds the visible text of a reply that comes in pieces. It holds back
// whatever might turn out to be reasoning or the start of a stop string.
type cutter struct {
	stops   []string
	held    strings.Builder
	visible bool // the reasoning, if there was any, is over
	scanned int  // how much of held is known not to end the reasoning

	reasoning  string
	skipped    int // bytes before the visible text
	stopped    bool
	unfinished bool // the reply ended inside its reasoning
}

func newCutter(req Request) *cutter {
	// Under a grammar, a reply that begins with a tag is quoting it.
	return &cutter{stops: req.Stop, visible: req.Grammar != ""}
}

// add takes the next piece, and returns the text that is now certain.
func (c *cutter) add(piece string) string {
	if c.stopped {
		return ""
	}
	c.held.WriteString(piece)
	if !c.visible && !c.skipReasoning() {
		return ""
	}
	text := c.held.String()
	end, found := firstStop(text, c.stops)
	c.stopped = found
	if c.stopped {
		c.hold("")
		return text[:end]
	}
	for _, stop := range c.stops {
		end = min(end, max(len(text)-len(stop)+1, 0))
	}
	for 0 < end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	c.hold(text[end:])
	return text[:end]
}

// firstStop returns where the stop string that is complete first begins, or the
// length of the text. That place is the same however the text is split up.
func firstStop(text string, stops []string) (start int, found bool) {
	start = len(text)
	for _, stop := range stops {
		at := strings.Index(text, stop)
		if at >= 0 && (at+len(stop) < len(text) || at < start) {
			text, start, found = text[:at+len(stop)], at, true
		}
	}
	return start, found
}

// flush returns the text that was still held back when the reply ended.
func (c *cutter) flush() string {
	if thought, ok := strings.CutPrefix(trimLeft(c.held.String()), thinkOpen); ok && !c.visible {
		reasoning, _, closed := strings.Cut(thought, thinkClose)
		c.reasoning, c.unfinished = reasoning, !closed
		return ""
	}
	text := c.held.String()
	end, _ := firstStop(text, c.stops) // what never became a tag has not been searched
	return text[:end]
}

// skipReasoning drops a leading block of reasoning and the space after it. It
// reports whether the visible text has begun.
func (c *cutter) skipReasoning() bool {
	text := c.held.String()
	thought, thinking := strings.CutPrefix(trimLeft(text), thinkOpen)
	if !thinking {
		c.visible = !strings.HasPrefix(thinkOpen, trimLeft(text))
		return c.visible
	}
	end := strings.Index(thought[c.scanned:], thinkClose)
	if end < 0 {
		c.scanned = max(len(thought)-len(thinkClose), 0)
		return false
	}
	end += c.scanned
	rest := trimLeft(thought[end+len(thinkClose):])
	if rest != "" {
		c.visible, c.reasoning, c.skipped = true, thought[:end], len(text)-len(rest)
		c.hold(rest)
	}
	return c.visible
}

func (c *cutter) hold(text string) {
	c.held.Reset()
	c.held.WriteString(text)
}

func trimLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }
