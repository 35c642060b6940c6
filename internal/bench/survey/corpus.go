//go:build linux

package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/bench/instant"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/span"
)

// A paragraph has single spaces between its words.
type paragraph struct{ lang, text string }

const shortestParagraph = 30 // words

// english returns HotpotQA's paragraphs.
func (s setup) english() (all []paragraph) {
	for _, e := range read[example.FreeText](filepath.Join(s.Data, "hotpotqa/hotpot_sample.json")) {
		for _, p := range e.Paragraphs {
			all = append(all, paragraph{"en", p.Text})
		}
	}
	return all
}

// mixed returns those, and FLORES-200 in five more languages.
func (s setup) mixed() []paragraph {
	all := s.english()
	for _, code := range [][2]string{{"da", "dan_Latn"}, {"de", "deu_Latn"}, {"lt", "lit_Latn"}, {"ru", "rus_Cyrl"}, {"sv", "swe_Latn"}} {
		for sentences := range slices.Chunk(s.lines("flores200/"+code[1]+".devtest"), 4) {
			all = append(all, paragraph{code[0], strings.Join(sentences, " ")})
		}
	}
	return all
}

func (s setup) lines(name string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(s.Data, name))))), "\n")
}

// endless yields some paragraphs in a seeded order. When they are used up, it goes
// through them again with their words shuffled, so that no text comes twice.
func endless(some []paragraph) iter.Seq[paragraph] {
	return func(yield func(paragraph) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for again := false; ; again = true {
			for _, i := range random.Perm(len(some)) {
				words := strings.Fields(some[i].text)
				if again {
					shuffleSentences(words, random)
				}
				if len(words) >= shortestParagraph && !yield(paragraph{some[i].lang, strings.Join(words, " ")}) {
					return
				}
			}
		}
	}
}

// shuffleSentences leaves the first and the last word of each where they are.
func shuffleSentences(words []string, random *rand.Rand) {
	first := 0
	for last, word := range words {
		if strings.HasSuffix(word, ".") {
			inner := words[min(first+1, last):last]
			random.Shuffle(len(inner), func(i, j int) { inner[i], inner[j] = inner[j], inner[i] })
			first = last + 1
		}
	}
}

func texts(some []paragraph, n int) (all []string) {
	for p := range endless(some) {
		if all = append(all, p.text); len(all) == n {
			break
		}
	}
	return all
}

// paragraphs returns N, in six languages.
func (in input) paragraphs() []string { return texts(in.mixed(), in.N) }

// longText returns N English paragraphs as one text.
func (in input) longText() string { return strings.Join(texts(in.english(), in.N), "\n\n") }

// documents returns N English ones, of two paragraphs each.
func (in input) documents() (all []qa.Passage) {
	for two := range slices.Chunk(texts(in.english(), 2*in.N), 2) {
		all = append(all, qa.Passage{ID: fmt.Sprint(len(all), ".txt"), Text: strings.Join(two, " ")})
	}
	return all
}

// realQuestions returns HotpotQA's 250, which are about the English paragraphs.
func (s setup) realQuestions() (all []string) {
	for _, e := range read[example.FreeText](filepath.Join(s.Data, "hotpotqa/hotpot_sample.json")) {
		all = append(all, e.Question)
	}
	return all
}

// questions returns N, five to a paragraph. Each asks for the two words after five others.
func (in input) questions() (all []example.Extractive) {
	for p := range endless(in.mixed()) {
		words := strings.Fields(p.text)
		for i := range 5 {
			from := words[i*(len(words)-7)/4:]
			answer := strings.TrimFunc(from[5]+" "+from[6], func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
			if answer == "" {
				continue
			}
			start := strings.Index(p.text, answer)
			all = append(all, example.Extractive{
				Info:    example.Info{ID: fmt.Sprint("q", len(all)), Meta: map[string]string{"title": fmt.Sprint("part ", len(all)/100), "lang": p.lang}},
				Context: p.text, Question: instant.Question(from[:5]),
				Answers: []example.Answer{{Text: answer, Span: span.Span{Start: start, End: start + len(answer)}}},
			})
			if len(all) == in.N {
				return all
			}
		}
	}
	return all
}

// quiz returns N of Belebele's German questions, numbered so that none comes twice.
func (in input) quiz() (all []example.Choice) {
	some := read[example.Choice](filepath.Join(in.Data, "belebele/deu_Latn.jsonl"))
	for i := range in.N {
		e := some[i%len(some)]
		e.Info, e.Question = example.Info{ID: fmt.Sprint("q", i)}, fmt.Sprintf("Frage %d: %s", i, e.Question)
		all = append(all, e)
	}
	return all
}

// translations returns N pairs from WMT22's three German systems and two references.
func (in input) translations() (predictions, references []string) {
	for round := 0; len(predictions) < in.N; round++ {
		predictions = append(predictions, in.lines("wmt22/generaltest2022.en-de.hyp."+[]string{"Online-W", "OpenNMT", "PROMT"}[round%3]+".de")...)
		references = append(references, in.lines("wmt22/generaltest2022.en-de.ref."+[]string{"A", "B"}[round%2]+".de")...)
	}
	return predictions[:in.N], references[:in.N]
}

func read[T example.Example](path string) []T {
	return must(example.As[T](must(datasets.Open(path)).Examples))
}
