package datasets_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

func Example() {
	set, err := datasets.Open("testdata/rivers.json")
	if err != nil {
		log.Fatal(err)
	}
	questions, err := example.As[example.Extractive](set.Examples)
	if err != nil {
		log.Fatal(err)
	}
	for _, q := range questions {
		fmt.Println(q.Question, q.References())
	}
	for _, problem := range set.Report.Problems {
		fmt.Println(problem)
	}
	// Output:
	// Which river flows through Kyiv? [The Dnipro]
	// Where does it end? [the Black Sea]
	// How deep is it? []
	// testdata/rivers.json: line 5: id "end": the answer "the Black Sea" is at 33, not at 30
}

func ExampleSource_Stream() {
	source := datasets.Source{
		Reader: strings.NewReader("Aufgabe;links;rechts;richtig\nHauptstadt von Litauen?;Riga;Vilnius;2\n"),
		Fields: datasets.Fields{Question: "Aufgabe", Options: []string{"links", "rechts"}, Answer: "richtig"},
	}
	for e, err := range source.Stream(context.Background(), nil) {
		if err != nil {
			log.Fatal(err)
		}
		c := e.(example.Choice)
		fmt.Println(c.Question, c.Options[c.Correct[0]])
	}
	// Output: Hauptstadt von Litauen? Vilnius
}

func ExampleWriteTo() {
	pairs := []example.FreeText{{Info: example.Info{ID: "1"}, Question: "Capital of Sweden?", Answers: []string{"Stockholm"}}}
	if err := datasets.WriteTo(context.Background(), os.Stdout, datasets.JSONLines, datasets.All(pairs)); err != nil {
		log.Fatal(err)
	}
	// Output: {"id":"1","question":"Capital of Sweden?","answers":["Stockholm"],"solution":""}
}

func ExampleClean() {
	quiz := []example.Choice{
		{Info: example.Info{ID: "a"}, Question: "Grass is… ", Options: []string{"red", "green"}, Correct: []int{1}},
		{Info: example.Info{ID: "b"}, Question: "Grass is...", Options: []string{"red", "green"}, Correct: []int{1}},
	}
	kept, done, err := datasets.Clean(quiz, datasets.CleanOptions{})
	fmt.Println(len(kept), kept[0].Question, done.Merged, err)
	// Output: 1 Grass is... [[a b]] <nil>
}

// pages returns ten documents, of which two are in Swedish.
func pages() (all []example.Document) {
	for i, lang := range strings.Fields("sv sv uk uk uk uk uk uk uk uk") {
		all = append(all, example.Document{Info: example.Info{ID: fmt.Sprint(i), Meta: map[string]string{"lang": lang}}, Text: fmt.Sprint("Page ", i)})
	}
	return all
}

func ExampleSample() {
	few, err := datasets.Sample(pages(), datasets.SampleOptions{Count: 4, By: "lang", Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	stats, err := datasets.Describe(datasets.All(few), "lang")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stats.Groups["sv"].Count, stats.Groups["uk"].Count)
	// Output: 2 2
}

func ExampleSplit() {
	parts, err := datasets.Split(pages(), datasets.SplitOptions{Shares: []float64{80, 20}, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	train, test := parts[0], parts[1]
	fmt.Println(len(train), len(test), datasets.Overlap(test, train).Contexts)
	// Output: 8 2 []
}

func ExampleDescribe() {
	stats, err := datasets.Describe(datasets.Source{Path: "testdata/rivers.json"}.Stream(context.Background(), nil), "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stats.Kind, stats.Answerable, stats.Unanswerable)
	// Output: extractive 2 1
}
