package extract_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/span"
)

const harbour = "The harbour at Brod ships rye, oats and barley to Norrvik. Its three cranes lift 40 tonnes, and its two tugs pull 90. " +
	"The old quay, later known as the Shelf, was not rebuilt after the storm. Pilots sell their charts of the bay through a shop."

func TestReworded(t *testing.T) {
	for _, c := range []struct{ question, answer, want string }{
		{"What does it ship?", "rye, oats, barley", "rye, oats and barley"},
		{"How many cranes are there?", "3", "three"},
		{"What do pilots do?", "They sell the charts of the bay online.", "sell their charts of the bay"},
		{"What became of the quay?", "It was not ever rebuilt", "not rebuilt"},
		{"What became of the quay?", "The Shelf was rebuilt", ""},
		{"What do pilots do?", "They never sell charts of the bay", ""},
		{"What does it ship?", "wheat, maize, barley", ""},
		{"What does it ship?", "rye, oats and barley to Ravna", ""},
		{"What do the cranes lift?", "cranes lift 90 tonnes at most", ""},
		{"How many cranes and tugs?", "between 2 and 3", ""},
		{"What does it have?", "barley and cranes", ""},
		{"What does the harbour ship?", "The harbour ships", ""},
		{"What?", "", ""},
	} {
		at, found := extract.Reworded(c.answer, harbour, c.question, "en")
		if got := at.Of(harbour); got != c.want || found != (c.want != "") {
			t.Errorf("%q: got %q, %v; want %q", c.answer, got, found, c.want)
		}
	}
}

func TestShorten(t *testing.T) {
	for _, c := range []struct{ question, answer, want string }{
		{"What does the harbour at Brod ship?", "The harbour at Brod ships rye, oats and barley", "rye, oats and barley"},
		{"What was not rebuilt after the storm?", "The old quay, later known as the Shelf, was not rebuilt after the storm", "The old quay, later known as the Shelf"},
		{"What is the name of the quay?", "later known as the Shelf", "the Shelf"},
		{"How many big cranes are there?", "three cranes", "three"},
		{"How much can the cranes lift?", "40 tonnes", "40 tonnes"},
		{"Which harbour ships rye?", "harbour at Brod", "harbour at Brod"},
		{"What do pilots sell?", "sell their charts of the bay", "sell their charts of the bay"},
	} {
		start := strings.Index(harbour, c.answer)
		if got := extract.Shorten(span.Span{Start: start, End: start + len(c.answer)}, harbour, c.question, "en").Of(harbour); got != c.want {
			t.Errorf("%s: got %q, want %q", c.question, got, c.want)
		}
	}
}

func TestShortenLeavesANameWhole(t *testing.T) {
	const name = "the Port of Brod Lind School of Pilots"
	if got := extract.Shorten(span.Span{End: len(name)}, name, "Which school trains pilots?", "en").Of(name); got != name {
		t.Errorf("got %q", got)
	}
}

func TestAnAnswerInAngleBrackets(t *testing.T) {
	if at, err := (extract.Parser{}).Span("<Norrvik>", harbour, ""); err != nil || at.Text != "Norrvik" {
		t.Errorf("got %q, %v", at.Text, err)
	}
	if _, err := (extract.Parser{}).Span("<no-answer", harbour, ""); !errors.Is(err, extract.ErrNoAnswer) {
		t.Errorf("got %v", err)
	}
}

func FuzzReworded(f *testing.F) {
	f.Add("rye, oats, barley", harbour, "How many are called so?")
	f.Fuzz(func(t *testing.T, answer, context, question string) {
		if at, found := extract.Reworded(answer, context, question, "en"); found {
			if short := extract.Shorten(at, context, question, "en"); short.Len() <= 0 || !short.In(context) {
				t.Errorf("%v became %v", at, short)
			}
		}
	})
}
