package annotate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
)

// sure is the confidence from which one reading outweighs a teacher's word that there is no answer,
// which a small one gives for the last question whatever it has asked.
const sure = 0.5

// compare drops a pair unless a reading bears it out. If the two spans overlap, the
// pair gets the better. One whose answer is no span gets the reader's, if that says the same,
// and so does an "unanswerable" one if the reader is sure.
func (p *Pair) compare(reading Reading, text, tag string) {
	read := reading.answer(text, p.Question, tag)
	if reading.Status == qa.Answered {
		p.moveInto(read, tag)
	}
	switch {
	case p.unplaced:
		if read.Text != "" && rewords(p.Written, read.Text, p.Question, tag) {
			p.Answer, p.Repaired, p.Reason = read, true, ""
		}
	case reading.Status == qa.NoAnswer && p.Answer.Text == "":
	case p.Answer.Text == "" && reading.Status == qa.Answered && reading.Confidence >= sure && !allIn(read.Text, p.Question, tag):
		p.Answer, p.Relabelled = read, true
	case p.Answer.Text != "" && read.Text != "" && agree(p.Answer, read, tag):
		if reading.Status == qa.Answered && p.Answer.Span.Overlaps(read.Span) && better(read, p.Answer, p.Question, tag) {
			p.Answer, p.Trimmed = read, true
		}
	case reading.Status == qa.Ungrounded || reading.Status == qa.Truncated:
		if !restates(reading.Said, *p, tag) {
			p.drop(RoundTrip, fmt.Sprintf("the reader said %q", reading.Said))
		}
	case read.Text != "":
		p.drop(RoundTrip, fmt.Sprintf("the reader found %q", read.Text))
	default:
		p.drop(RoundTrip, "the reading is "+string(reading.Status))
	}
}

// moveInto takes, of an answer's repeats in its passage, the one that the reader has pointed to.
func (p *Pair) moveInto(read example.Answer, tag string) {
	if p.Answer.Text == "" || p.unplaced || p.Answer.Span.Overlaps(read.Span) {
		return
	}
	if at, found := extract.Align(p.Answer.Text, read.Text, p.Question, tag); found && at.Match == extract.Exact {
		p.Answer.Span = at.Span.Shift(read.Span.Start)
	}
}

// answer returns the span that a reading gives or rewords, found as a written answer's is. It may be empty.
func (r Reading) answer(text, question, tag string) example.Answer {
	at, found := r.span(), r.Status == qa.Answered
	if r.Status == qa.Ungrounded {
		at, found = extract.Reworded(r.Said, text, question, tag)
	}
	if !found {
		return example.Answer{}
	}
	return shortened(at, text, question, tag)
}

// rewords reports whether two answers say the same: the span is not much the longer, adds
// something to the question, and shares half of the shorter one's content words.
func rewords(written, read, question, tag string) bool {
	shared, total := extract.SharedWords(read, written, tag)
	_, other := extract.SharedWords(written, read, tag)
	asked, _ := extract.SharedWords(read, question, tag)
	return shared > asked && 2*shared >= min(total, other) && total <= 2*other+2 && !denies(written, question+" "+read, tag) && !denies(read, question+" "+written, tag)
}

func agree(a, b example.Answer, tag string) bool {
	shared, total := extract.SharedWords(a.Text, b.Text, tag)
	_, other := extract.SharedWords(b.Text, a.Text, tag)
	return a.Text == b.Text || a.Span.Overlaps(b.Span) && 2*shared >= min(total, other) || shared == total && total == other && total > 0
}

// restates reports whether a reader gave a pair's answer in a sentence of its own: one with
// every content word of the answer, and no negation that the question and the answer lack.
func restates(said string, p Pair, tag string) bool {
	return allIn(p.Answer.Text, said, tag) && !denies(said, p.Question+" "+p.Answer.Text, tag)
}

// allIn reports whether text has content words, and other has them all.
func allIn(text, other, tag string) bool {
	shared, total := extract.SharedWords(text, other, tag)
	return shared == total && total > 0
}

// denies reports whether text has a negation that other lacks.
func denies(text, other, tag string) bool {
	l := lang.Get(tag)
	text, other = wordsOf(l, text), wordsOf(l, other)
	return slices.ContainsFunc(l.Grammar.Negations, func(negation string) bool {
		word := wordsOf(l, negation)
		return strings.Contains(text, word) && !strings.Contains(other, word)
	})
}

// better reports whether a reading is to replace the answer that it overlaps. It is
// if it is shorter, and the answer repeats the question or runs on: "Holm" is no
// better than "Ingrid Holm", but "1874" is better than "was built in 1874".
func better(read, written example.Answer, question, tag string) bool {
	readRepeats, readWords := extract.SharedWords(read.Text, question, tag)
	repeats, words := extract.SharedWords(written.Text, question, tag)
	return readRepeats < readWords && readWords < words && (readRepeats < repeats || runsOn(written.Text))
}
