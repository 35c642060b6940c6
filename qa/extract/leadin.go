package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// A reply is what a model wrote, cut into the places where its answer may be.
type reply struct {
	body string // without reasoning, and up to where the model should have stopped
	// marked holds the text after each lead-in, the last lead-in first.
	marked []string
	// comments holds the text after the lead-ins that follow a settled answer.
	comments []string
	// bare is the text after a lead-in that opens the reply without its colon,
	// as in "Antwort B". It may as well be a sentence such as "Answer keys sell".
	bare string
}

// places returns where the answer may start, the most likely first.
func (r reply) places() []string {
	places := append(slices.Clone(r.marked), r.body)
	if r.bare != "" {
		places = append(places, r.bare)
	}
	return places
}

func (p *parser) read(text string) (reply, error) {
	text, err := WithoutReasoning(text)
	if err != nil {
		return reply{}, err
	}
	for _, stop := range p.Stop {
		if stop != "" {
			text, _, _ = strings.Cut(text, stop)
		}
	}
	r := reply{body: p.untilNextQuestion(text)}
	if r.body == "" {
		return reply{}, ErrUnparsed
	}
	all, bare := p.leadIns(r.body)
	if firm, err := p.withoutSuppositions(r.body, all); err != nil {
		return reply{}, err
	} else if firm != r.body {
		r.body = firm
		all, bare = p.leadIns(firm)
	}
	if tagged, ok := taggedAnswer(r.body); ok {
		r.marked = append(r.marked, tagged)
	}
	leadIns := untilSettled(r.body, all)
	const mostTried = 8
	for _, at := range all[max(len(leadIns), len(all)-mostTried):] {
		r.comments = append(r.comments, afterLeadIn(r.body, at))
	}
	for _, at := range slices.Backward(leadIns[max(0, len(leadIns)-mostTried):]) {
		if rest := afterLeadIn(r.body, at); rest != "" {
			r.marked = append(r.marked, rest)
		} else if len(leadIns) == 1 && len(tokenize(r.body[:at.Start], p.lang)) == 0 {
			return reply{}, ErrUnparsed
		}
	}
	if bare.Len() > 0 {
		r.bare = afterLeadIn(r.body, bare)
	}
	return r, nil
}

// untilSettled leaves out the lead-ins that only comment on an answer already
// given, as in "Answer: Paris", and below it "The answer is based on the text".
func untilSettled(text string, leadIns []span.Span) []span.Span {
	const longestAnswer = 3 // words; a longer sentence may be the start of some reasoning
	for i, at := range slices.Backward(leadIns) {
		if !strings.HasSuffix(at.Of(text), ":") {
			continue
		}
		line := firstLine(afterLeadIn(text, at))
		sentence := strings.HasSuffix(line, ":") || strings.HasSuffix(line, ".") && len(strings.Fields(line)) > longestAnswer
		if i+1 < len(leadIns) && !sentence && strings.Contains(strings.TrimLeftFunc(text[at.End:leadIns[i+1].Start], unicode.IsSpace), "\n") {
			return leadIns[:i+1]
		}
		break
	}
	return leadIns
}

// A leadIn is an entry of a prefix list.
type leadIn struct {
	words      string // in lower case
	needsColon bool
}

func parseLeadIns(prefixes []string) []leadIn {
	var leads []leadIn
	for _, prefix := range prefixes {
		words, needsColon := strings.CutSuffix(lowerInPlace(strings.TrimSpace(prefix)), ":")
		if words = strings.TrimSpace(words); words != "" {
			leads = append(leads, leadIn{words, needsColon})
		}
	}
	return leads
}

// leadIns returns where the lead-ins of text are, in order. Overlapping ones
// count as one, so the longest match wins.
func (p *parser) leadIns(text string) (found []span.Span, bare span.Span) {
	lower := lowerInPlace(text)
	opening := len(text) - len(strings.TrimLeft(text, "*_# "))
	look := func(lead leadIn, l *language) {
		words := lead.words
		for start := range occurrences(lower, words) {
			at := span.Span{Start: start, End: start + len(words)}
			if joins(lower[:at.Start], words) || joins(words, lower[at.End:]) || l.disowns(lower[:at.Start]) {
				continue
			}
			heading := start == opening && strings.HasPrefix(strings.TrimLeft(lower[at.End:], "*_ \r"), "\n")
			if colon := colonLength(lower[at.End:]); colon > 0 || heading || !lead.needsColon {
				found = append(found, span.Span{Start: at.Start, End: at.End + colon})
			} else if start == opening && at.End > bare.End {
				bare = at
			}
		}
	}
	for _, lead := range parseLeadIns(p.Prefixes) {
		look(lead, p.lang)
	}
	for _, l := range p.known {
		for _, lead := range l.leadIns {
			look(lead, l)
		}
	}
	return mergeOverlapping(found), bare
}

// disowns reports whether the text before a lead-in turns it round, as in
// "Wrong answer:" and "I don't think the answer is".
func (l *language) disowns(before string) bool {
	const reach, enough = 3, 100 // words from a negation, and bytes to hold them
	clause := before[max(0, len(before)-enough):]
	words := tokenize(clause[strings.LastIndexAny(clause, ".,;:!?)\n-–—")+1:], l)
	words = words[max(0, len(words)-reach):]
	return slices.ContainsFunc(words, func(word token) bool { return l.negations[word.key] }) ||
		len(words) > 0 && slices.Contains(l.Replies.Wrong, words[len(words)-1].key)
}

// joins reports whether a word runs on from the end of before into after.
func joins(before, after string) bool {
	last, first := runes.Last(before), runes.First(after)
	return isAlphanumeric(last) && isAlphanumeric(first) && !lang.Unspaced(last) && !lang.Unspaced(first)
}

// colonLength measures the colon or dash that text starts with, and the Markdown before it.
func colonLength(text string) int {
	rest := strings.TrimLeft(text, "*_ \u00A0\u202F")
	for _, colon := range []string{":", "：", "— ", "– ", "- "} {
		if strings.HasPrefix(rest, colon) {
			return len(text) - len(rest) + len(colon)
		}
	}
	return 0
}

func mergeOverlapping(spans []span.Span) []span.Span {
	slices.SortFunc(spans, func(a, b span.Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged []span.Span
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && merged[last].Overlaps(s) {
			merged[last].End = max(merged[last].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// afterLeadIn returns the text after a lead-in, without the end of any emphasis
// that began before it, as in "**Answer:** C" and "**Answer: C**".
func afterLeadIn(text string, at span.Span) string {
	line, rest := text[strings.LastIndexByte(text[:at.Start], '\n')+1:at.End], text[at.End:]
	for _, mark := range []string{"**", "__", "*"} {
		if strings.Count(line, mark)%2 == 1 && !strings.HasPrefix(line, "* ") {
			rest = strings.Replace(rest, mark, "", 1)
			break
		}
	}
	return strings.TrimSpace(rest)
}

// taggedAnswer returns what stands in the last <answer> element or \boxed{}.
func taggedAnswer(text string) (string, bool) {
	if start := strings.LastIndex(text, "<answer>"); start >= 0 {
		inside, _, _ := strings.Cut(text[start+len("<answer>"):], "</answer>")
		return inside, true
	}
	start := strings.LastIndex(text, `\boxed{`)
	if start < 0 {
		return "", false
	}
	inside, depth := text[start+len(`\boxed{`):], 1
	for i, r := range inside {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return inside[:i], true
			}
		}
	}
	return "", false
}

// untilNextQuestion cuts a reply where the model, having answered, goes on to
// make up another example. A question that it only repeats first is kept.
func (p *parser) untilNextQuestion(text string) string {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "\n") {
		return text
	}
	languages := p.known
	end, answered, repeating := 0, false, false
	for line := range strings.Lines(text) {
		labelled := func(label string) bool {
			rest := strings.TrimLeft(line, "*# ")
			return label != "" && len(rest) > len(label) && strings.EqualFold(rest[:len(label)], label) && colonLength(rest[len(label):]) > 0
		}
		asks := slices.ContainsFunc(languages, func(l *language) bool {
			return labelled(l.Prompts.Labels.Question) || labelled(l.Prompts.Labels.Context)
		})
		switch {
		case asks && answered:
			return strings.TrimSpace(text[:end])
		case asks:
			repeating = true
		case !repeating || slices.ContainsFunc(languages, func(l *language) bool { return labelled(l.Prompts.Labels.Answer) }):
			answered = true
		}
		end += len(line)
	}
	return text
}
