package annotate

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/grammar"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// A Reply is what the model wrote about a passage, unchanged.
type Reply struct {
	Passage passage.Passage `json:"passage"`
	Text    string          `json:"reply"`
	Finish  backends.Finish `json:"finish,omitempty"`
	Usage   backends.Usage  `json:"usage,omitzero"`
	Error   string          `json:"error,omitempty"` // why there is no reply

	// Readings holds what the round trip made of each question that it was asked.
	Readings map[string]Reading `json:"readings,omitempty"`
}

// A Pair is a question and its answer, kept or not.
type Pair struct {
	Question string
	Written  string // the answer as the model wrote it

	// Answer is empty for an unanswerable question. For [Span] it is the passage's own words.
	Answer example.Answer
	// Repaired says that Written is not in the passage as it stands, but was aligned with it.
	Repaired bool
	// Trimmed says that Answer is shorter than what was written, by [extract.Shorten] or by the round trip.
	Trimmed bool
	// Relabelled says that the question was written as unanswerable, and Answer is the round trip's alone.
	Relabelled bool

	Reason Reason // why the pair was dropped; empty if it is kept
	Detail string

	unplaced bool // it is [NotSpan], but has words of the passage and fails no other filter, so the round trip may yet find its span
}

func (p *Pair) drop(reason Reason, detail string) { p.Reason, p.Detail = reason, detail }

// Parse returns the pairs of a reply, with their answers located. The only
// reasons that it gives them are [Malformed] and [NotSpan]. The error says why the
// reply holds no pair at all.
func (r Recipe) Parse(reply Reply) ([]Pair, error) {
	return r.parse(reply, r.languageOf(reply.Passage), false)
}

var errCutOff = errors.New("the reply was cut off")

var bold = regexp.MustCompile(`\B\*\*([^*]+)\*\*\B`)

func (r Recipe) parse(reply Reply, tag string, paper bool) ([]Pair, error) {
	parser := extract.Parser{Lang: tag, InstructionLang: r.InstructionLang, Prefixes: r.Settings.Prefixes, NoAnswer: r.Settings.NoAnswer}
	written, err := r.written(parser, reply.Text)
	switch {
	case reply.Finish == backends.Refused:
		return nil, extract.ErrRefused
	case err != nil && reply.Finish == backends.Truncated:
		return nil, errCutOff
	case err != nil:
		return nil, err
	}
	pairs := make([]Pair, len(written))
	for i, w := range written {
		p := &pairs[i]
		*p = Pair{Question: w.Question, Written: w.Answer, Answer: example.Answer{Text: w.Answer}}
		switch {
		case i == len(written)-1 && reply.Finish == backends.Truncated && strings.HasSuffix(strings.TrimRight(reply.Text, " "), w.Answer):
			p.drop(Malformed, errCutOff.Error())
		case w.Answer == "":
			p.drop(Malformed, "the question has no answer after it")
		case r.Task == KeyPhrases:
		case strings.TrimSpace(w.Question) == "":
			p.drop(Malformed, "the question is empty")
		case r.Task == ClosedBook:
			p.Answer.Text = bold.ReplaceAllString(w.Answer, "$1")
			if _, err := parser.Text(w.Answer); err != nil {
				p.drop(Malformed, err.Error())
			}
		case paper:
			p.place(extract.UALLM(w.Answer, reply.Passage.Text))
		default:
			r.locate(p, parser, reply.Passage.Text)
		}
	}
	return pairs, nil
}

func (r Recipe) written(parser extract.Parser, reply string) ([]extract.Pair, error) {
	if r.Task != KeyPhrases {
		return parser.Pairs(reply)
	}
	phrases, err := parser.Phrases(reply)
	pairs := make([]extract.Pair, len(phrases))
	for i, phrase := range phrases {
		pairs[i].Answer = phrase
	}
	return pairs, err
}

// locate finds a pair's answer in its passage, however it is worded, and cuts it down to what was asked.
func (r Recipe) locate(p *Pair, parser extract.Parser, text string) {
	at, err := parser.Span(p.Written, text, p.Question)
	if err != nil && r.Decoding == qa.Constrained {
		// The grammar may end a span inside what alignment takes for one word.
		if found, ok := grammar.Locate(strings.TrimSuffix(p.Written, "."), text); ok {
			at.Span, err = found, nil
		}
	}
	if errors.Is(err, extract.ErrUngrounded) {
		if found, ok := extract.Reworded(p.Written, text, p.Question, parser.Lang); ok {
			at.Span, err = found, nil
		}
	}
	if err == nil && saysNo(*p, lang.Get(parser.Lang)) {
		err = extract.ErrUngrounded
	}
	if p.place(at, err); err == nil {
		_, asWritten := extract.UALLM(p.Written, text)
		p.Answer = shortened(at.Span, text, p.Question, parser.Lang)
		p.Repaired, p.Trimmed = asWritten != nil, p.Answer.Span != at.Span
	}
}

func shortened(at span.Span, text, question, tag string) example.Answer {
	at = extract.Shorten(at, text, question, tag)
	return example.Answer{Text: at.Of(text), Span: at}
}

// saysNo reports whether a pair is a yes-or-no question and its "No", which a passage can hold only by chance.
func saysNo(p Pair, l *lang.Language) bool {
	return slices.Contains(l.Grammar.Negations, strings.TrimSpace(wordsOf(l, p.Written))) && typeOf(p.Question, l) == otherType
}

func (p *Pair) place(at extract.Alignment, err error) {
	switch {
	case err == nil:
		p.Answer = example.Answer{Text: at.Text, Span: at.Span}
	case errors.Is(err, extract.ErrNoAnswer):
		p.Answer = example.Answer{}
	default:
		p.drop(NotSpan, "")
	}
}
