// Package passage turns documents into passages of a size that a model can write
// questions about and a reader can be trained on. It cleans each document, cuts
// it between sentences, and leaves out what it has seen before.
package passage

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/lang"
)

// A Passage is a part of a cleaned document.
type Passage struct {
	ID     string            `json:"id"`     // made from Text alone
	Source string            `json:"source"` // the document's ID, or else its number
	Part   int               `json:"part"`   // which of the document's passages it is, from 1
	Text   string            `json:"text"`
	Meta   map[string]string `json:"meta,omitempty"` // the document's, shared by its passages
}

// Options say which passages are made. The zero value gives all those of 120 to 350 tokens.
type Options struct {
	// Lang is the tag of the documents' language. It may be empty.
	Lang string

	// MinTokens and MaxTokens bound a passage. The defaults are 350, and 120 or
	// half of MaxTokens, whichever is less.
	MinTokens, MaxTokens int
	// Count counts a text's tokens. The default is [EstimateTokens].
	Count func(text string) int
	// Whole makes one passage of each document, however long.
	Whole bool

	// Similarity is the share of a passage's wording that earlier passages must
	// hold for it to be a near-duplicate. The default is 0.6.
	Similarity float64
	// Exclude is a test set. A passage is left out if it shares 13 words in a row
	// with one of its texts, or a third of its wording with all of them.
	Exclude []example.Example

	// Sample draws so many passages at random, and keeps their order. With one
	// Seed, a larger sample contains a smaller one.
	Sample int
	Seed   int64
	// Limit stops after so many passages.
	Limit int
}

// A Reason says why some of a document is in no passage.
type Reason string

// The reasons.
const (
	TooShort      Reason = "too_short" // a document, or a piece of one that fits no passage
	NearDuplicate Reason = "near_duplicate"
	InTestSet     Reason = "in_test_set"
	NotSampled    Reason = "not_sampled"
)

// Counts say what became of the documents that were read.
type Counts struct {
	Documents int            `json:"documents"`
	Kept      int            `json:"kept"`
	Dropped   map[Reason]int `json:"dropped"`
}

// ErrNone is wrapped by the error for documents that give no passage.
var ErrNone = errors.New("no usable passage")

// From returns the passages of documents, or of the contexts of other examples.
// There is at least one, and an error ends the stream. If counts is not nil, it
// is filled in on the way.
//
// It holds one document at a time, a sample if one is asked for, and about two
// bytes for each word that it has kept.
func From(documents iter.Seq2[example.Example, error], options Options, counts *Counts) iter.Seq2[Passage, error] {
	return func(yield func(Passage, error) bool) {
		counts := cmp.Or(counts, new(Counts))
		*counts = Counts{Dropped: map[Reason]int{}}
		o, err := options.withDefaults()
		if err != nil {
			yield(Passage{}, err)
			return
		}
		passages := o.distinct(documents, counts)
		if o.Sample > 0 {
			passages = o.sample(passages, counts)
		}
		for p, err := range passages {
			if err != nil {
				yield(p, err)
				return
			}
			if counts.Kept++; !yield(p, nil) || counts.Kept == o.Limit {
				return
			}
		}
		if counts.Kept == 0 {
			yield(Passage{}, fmt.Errorf("%w in %d documents: %d under %d tokens, %d in the test set",
				ErrNone, counts.Documents, counts.Dropped[TooShort], o.MinTokens, counts.Dropped[InTestSet]))
		}
	}
}

// Check returns the error that [From] would give for the options.
func (o Options) Check() error {
	_, err := o.withDefaults()
	return err
}

func (o Options) withDefaults() (Options, error) {
	o.MaxTokens = cmp.Or(o.MaxTokens, 350)
	o.MinTokens = cmp.Or(o.MinTokens, min(120, o.MaxTokens/2))
	o.Similarity = cmp.Or(o.Similarity, 0.6)
	if o.Count == nil {
		o.Count = EstimateTokens
	}
	switch {
	case o.MinTokens < 1 || o.MinTokens > o.MaxTokens && !o.Whole:
		return o, fmt.Errorf("a passage cannot have from %d to %d tokens", o.MinTokens, o.MaxTokens)
	case !(0 < o.Similarity && o.Similarity <= 1):
		return o, fmt.Errorf("the similarity is from 0 to 1, not %v", o.Similarity)
	case o.Sample < 0 || o.Limit < 0:
		return o, errors.New("the number of passages cannot be negative")
	}
	return o, nil
}

// distinct returns the passages that are like neither the test set nor an earlier one.
func (o Options) distinct(documents iter.Seq2[example.Example, error], counts *Counts) iter.Seq2[Passage, error] {
	return func(yield func(Passage, error) bool) {
		l := lang.Get(o.Lang)
		cleaner := newCleaner(l)
		var seen, test memory
		for i, e := range o.Exclude {
			if i == 0 || textOf(e) != textOf(o.Exclude[i-1]) {
				test.add(wordingOf(l, cleaner.clean(textOf(e))))
			}
		}
		var last string
		for e, err := range documents {
			if err == nil && !utf8.ValidString(textOf(e)) {
				err = fmt.Errorf("the document %q is not valid UTF-8", e.About().ID)
			}
			if err != nil {
				yield(Passage{}, err)
				return
			}
			if textOf(e) == last && isQuestion(e) {
				continue // the next question on one context
			}
			last = textOf(e)
			counts.Documents++
			texts, lost := o.split(l, cleaner.clean(last))
			counts.drop(TooShort, lost)
			for i, text := range texts {
				switch w := wordingOf(l, text); {
				case test.quotes(w):
					counts.drop(InTestSet, 1)
				case seen.share(w) >= o.Similarity:
					counts.drop(NearDuplicate, 1)
				default:
					seen.add(w)
					source := cmp.Or(strings.TrimSpace(e.About().ID), strconv.Itoa(counts.Documents))
					if !yield(Passage{ID: idOf(text), Source: source, Part: i + 1, Text: text, Meta: e.About().Meta}, nil) {
						return
					}
				}
			}
		}
	}
}

func (c *Counts) drop(reason Reason, n int) {
	if n > 0 {
		c.Dropped[reason] += n
	}
}

// idOf begins with a letter, lest a spreadsheet take it for a number.
func idOf(text string) string { return fmt.Sprintf("p%.8x", sha256.Sum256([]byte(text))) }

// isQuestion is also true of one that was read as a document, and so has its question in a column.
func isQuestion(e example.Example) bool {
	return e.Kind() != example.KindDocument || e.About().Column("question") != ""
}

func textOf(e example.Example) string {
	switch e := e.(type) {
	case example.Document:
		return e.Text
	case example.Extractive:
		return e.Context
	case example.Choice:
		return e.Context
	case example.FreeText:
		return e.Context
	}
	return ""
}
