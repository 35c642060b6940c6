package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/bench/plainbleve"
	"github.com/spanqa/spanqa/internal/bm25"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/search"
)

// A finder returns the texts of the five best documents for a question.
type finder func(question string) []string

// recall prints how often the right paragraph is the first hit, and among the first five.
func recall() {
	fmt.Println("| set | questions | paragraphs | bleve as it comes | plain analyzer | spanqa, no language | spanqa | 4 letters | 5 letters | 6 letters |")
	for _, set := range []struct {
		name, tag string
		examples  []example.Extractive
	}{
		{"SQuAD 1.1", "en", load(squad1)},
		{"XQuAD", "de", load("xquad/xquad.de.json")},
		{"XQuAD", "ru", load("xquad/xquad.ru.json")},
		{"XQuAD", "ar", load("xquad/xquad.ar.json")},
		{"XQuAD", "zh", load("xquad/xquad.zh.json")},
		{"XQuAD", "th", load("xquad/xquad.th.json")},
		{"UA-SQuAD", "uk", load("ua-squad/val.converted.json")},
		{"FLORES", "uk", flores("ukr_Cyrl")},
		{"FLORES", "lt", flores("lit_Latn")},
	} {
		documents, l := paragraphs(set.examples), lang.Get(set.tag)
		finders := []finder{
			inBleve(documents), inMemory(documents, plainTerms()),
			inIndex(indexOf(documents, "")), inIndex(indexOf(documents, set.tag)),
		}
		for letters := 4; letters <= 6; letters++ {
			finders = append(finders, inMemory(documents, func(text string) (terms []string) {
				for _, word := range bm25.Words(l, text) {
					terms = append(terms, bm25.Prefix(word, letters))
				}
				return terms
			}))
		}
		fmt.Printf("| %s %s | %d | %d |", set.name, set.tag, len(set.examples), len(documents))
		for _, find := range finders {
			var first, five float64
			for _, e := range set.examples {
				rank := slices.Index(find(e.Question), e.Context)
				first, five = first+oneIf(rank == 0), five+oneIf(rank >= 0)
			}
			fmt.Printf(" %.1f / %.1f |", 100*first/float64(len(set.examples)), 100*five/float64(len(set.examples)))
		}
		fmt.Println()
	}
}

// flores stands in for questions where a language has none: the first sentence of
// each of FLORES-200's paragraphs is to find the rest.
func flores(code string) (examples []example.Extractive) {
	lines := func(name string) []string {
		return strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(*data, "flores200", name))))), "\n")
	}
	rows, previous := lines("metadata_devtest.tsv")[1:], ""
	for i, sentence := range lines(code + ".devtest") {
		if address, _, _ := strings.Cut(rows[i], "\t"); address != previous {
			examples, previous = append(examples, example.Extractive{Question: sentence}), address
		} else {
			examples[len(examples)-1].Context += sentence + " "
		}
	}
	return slices.DeleteFunc(examples, func(e example.Extractive) bool { return e.Context == "" })
}

func indexOf(documents []qa.Passage, tag string) *search.Index {
	index := must(search.Open(search.Options{Lang: tag}))
	check(index.Add(ctx, documents...))
	return index
}

func inIndex(index *search.Index) finder {
	return func(question string) (texts []string) {
		for _, hit := range must(index.Retrieve(ctx, qa.Query{Text: question, Hits: 5})) {
			texts = append(texts, hit.Text)
		}
		return texts
	}
}

// plainTerms are those of bleve's standard analyzer: words in lower case, without English stop words.
func plainTerms() func(string) []string {
	analyzer := bleve.NewIndexMapping().AnalyzerNamed("standard")
	return func(text string) (terms []string) {
		for _, token := range analyzer.Analyze([]byte(text)) {
			terms = append(terms, string(token.Term))
		}
		return terms
	}
}

// inMemory scores as the index does, with other terms.
func inMemory(documents []qa.Passage, terms func(string) []string) finder {
	var all bm25.Corpus
	for _, d := range documents {
		all.Add(terms(d.Text))
	}
	return func(question string) (texts []string) {
		for scores := all.Scores(terms(question)); len(texts) < 5 && slices.Max(scores) > 0; {
			best := slices.Index(scores, slices.Max(scores))
			texts, scores[best] = append(texts, documents[best].Text), 0
		}
		return texts
	}
}

func inBleve(documents []qa.Passage) finder {
	index := must(plainbleve.New(documents, "standard"))
	return func(question string) []string { return must(index.Best(question)) }
}
