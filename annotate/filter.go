package annotate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
)

// A Reason says why a pair was dropped. Most name the filter that dropped it.
type Reason string

// The reasons, in the order that they apply. Some duplicates are found only at the end.
const (
	Malformed     Reason = "malformed" // cut off, or without its question or its answer
	NotSpan       Reason = "not_span"
	Duplicate     Reason = "duplicate"
	WrongLanguage Reason = "wrong_language"
	OffTopic      Reason = "off_topic"  // the question has next to nothing in common with the passage
	GivenAway     Reason = "given_away" // the question holds its answer
	NeedsText     Reason = "needs_text" // a closed-book question speaks of "the text"
	RoundTrip     Reason = "round_trip" // another reading found another answer
	TooLong       Reason = "too_long"   // the answer runs on, and the round trip found no shorter one
	Unread        Reason = "unread"     // the round trip could not be made; the next run tries again
)

var (
	reasons  = []Reason{Malformed, NotSpan, Duplicate, WrongLanguage, OffTopic, GivenAway, NeedsText, RoundTrip, TooLong, Unread}
	optional = reasons[1 : len(reasons)-1]
)

// Filters say which pairs are kept. The zero value runs every filter.
type Filters struct {
	// Off lists the filters not to run. Without [NotSpan], an answer that is not in
	// its passage is kept with no offset, and cannot be trained on.
	Off []Reason

	// Reader makes the round trip. The default is the annotator's own model, or in
	// [Refilter] the readings that the run has kept.
	Reader qa.Reader
	// ReaderName stands for the reader and its settings. Its readings are kept
	// under that name, and not paid for twice. Without one, each run reads anew.
	ReaderName string

	// UALLM does only what UA-LLM did (Syromiatnikov and Ruvinskaya, 2024), as a
	// baseline: it keeps a pair if [extract.UALLM] finds its answer.
	UALLM bool
}

func (f Filters) check(task Task) error {
	for _, reason := range f.Off {
		if !slices.Contains(optional, reason) {
			return fmt.Errorf("there is no filter %q to turn off, only %v", reason, optional)
		}
	}
	if task != Span && (f.UALLM || f.Reader != nil) {
		return errors.New("the paper's procedure and the round trip are for spans only")
	}
	return nil
}

// runs reports whether a filter applies to a task, and is on.
func (f Filters) runs(filter Reason, task Task) bool {
	switch {
	case slices.Contains(f.Off, filter), f.UALLM && filter != NotSpan:
		return false
	case filter == NotSpan || filter == RoundTrip || filter == TooLong:
		return task == Span
	case filter == NeedsText:
		return task == ClosedBook
	case filter == OffTopic || filter == GivenAway:
		return task != KeyPhrases
	}
	return true
}

// A screen is the filters that need no model, at work on one passage.
type screen struct {
	text  string
	words string // of the text; see [wordsOf]
	lang  *lang.Language
	kept  []Pair
}

func (s *screen) has(word string) bool { return strings.Contains(s.words, " "+word+" ") }

func (s *screen) isFunctionWord(word string) bool {
	return slices.Contains(s.lang.Grammar.FunctionWords, word)
}

// screen drops those of a passage's pairs that fail a filter before the round trip.
func (f Filters) screen(pairs []Pair, task Task, text, tag string) {
	s := screen{text: text, words: wordsOf(lang.Get(tag), text), lang: lang.Get(tag)}
	filters := []struct {
		Reason
		fails func(Pair) (detail string, failed bool)
	}{{Duplicate, s.repeats}, {WrongLanguage, s.isForeign}, {OffTopic, s.isOffTopic}, {GivenAway, s.givesAway}, {NeedsText, s.needsText}}

	for i := range pairs {
		p := &pairs[i]
		if p.Reason == NotSpan && !f.runs(NotSpan, task) {
			p.Reason = ""
		}
		if p.Reason != "" && p.Reason != NotSpan {
			continue
		}
		if p.Reason == NotSpan {
			shared, _ := extract.SharedWords(p.Written, text, tag)
			p.unplaced = shared > 0
		}
		for _, filter := range filters {
			if !f.runs(filter.Reason, task) {
				continue
			}
			if detail, failed := filter.fails(*p); failed {
				if p.unplaced = false; p.Reason == "" {
					p.drop(filter.Reason, detail)
				}
				break
			}
		}
		if p.Reason == "" {
			s.kept = append(s.kept, *p)
		}
	}
}

// repeats finds an earlier pair with the same question.
func (s *screen) repeats(p Pair) (string, bool) {
	question := wordsOf(s.lang, p.Question)
	return "", question != "" && slices.ContainsFunc(s.kept, func(earlier Pair) bool { return question == wordsOf(s.lang, earlier.Question) })
}

// runsOn reports whether an answer is longer than about 19 in 20 of those that people mark, in any of XQuAD's scripts.
// A teacher writes such answers more than twice as often, and its student learns to.
func runsOn(answer string) bool {
	const mostTokens = 15
	return passage.EstimateTokens(answer) > mostTokens
}

// dropRunOns drops the answers that run on. It comes after the round trip, which may shorten them.
func dropRunOns(pairs []Pair) {
	for i, p := range pairs {
		if p.Reason == "" && runsOn(p.Answer.Text) {
			pairs[i].drop(TooLong, "")
		}
	}
}

// dropRewordings drops a pair if an earlier one has the same answer to much the
// same question. It comes after the round trip, or a good pair could give way to a bad one.
func dropRewordings(pairs []Pair, l *lang.Language) {
	for i := range pairs {
		p := &pairs[i]
		answer := wordsOf(l, p.Answer.Text)
		for _, earlier := range pairs[:i] {
			if p.Reason != "" || earlier.Reason != "" || answer == "" || answer != wordsOf(l, earlier.Answer.Text) {
				continue
			}
			if shared, total := extract.SharedWords(p.Question, earlier.Question, l.Tag); 3*shared >= 2*total {
				p.drop(Duplicate, earlier.Question)
			}
		}
	}
}

func (s *screen) isOffTopic(p Pair) (string, bool) {
	for word := range strings.FieldsSeq(wordsOf(s.lang, p.Question)) {
		if !s.isFunctionWord(word) && s.has(word) {
			return "", false // which spares most questions the search for other forms
		}
	}
	shared, total := extract.SharedWords(p.Question, s.text, s.lang.Tag)
	return "", shared == 0 && total > 0
}

func (s *screen) givesAway(p Pair) (string, bool) {
	return "", allIn(p.Answer.Text, p.Question, s.lang.Tag)
}

func (s *screen) needsText(p Pair) (string, bool) {
	question := wordsOf(s.lang, p.Question)
	for _, phrase := range s.lang.Annotation.TheText {
		if strings.Contains(question, " "+phrase+" ") {
			return phrase, true
		}
	}
	return "", false
}

// wordsOf returns the folded words of text, each between spaces, or "" if it has none.
func wordsOf(l *lang.Language, text string) string {
	words := strings.FieldsFunc(l.Fold(text), betweenWords)
	if len(words) == 0 {
		return ""
	}
	return " " + strings.Join(words, " ") + " "
}
