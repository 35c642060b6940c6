// Command annotation measures how many of a teacher's pairs are lost as non-spans, from
// the folders of "spanqa annotate", and sets their spread beside that of a data set.
//
//	go run ./internal/bench/annotation -data dev-v2.0.json -skip 60 runs/en runs/en-grammar
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/extract"
)

var (
	data     = flag.String("data", "", "an extractive data set, whose questions are the yardstick")
	language = flag.String("lang", "en", "its language")
	skip     = flag.Int("skip", 0, "leave so many passages out of the losses, such as those that rules were chosen on")
)

func main() {
	flag.Parse()
	for _, dir := range flag.Args() {
		if err := showRun(dir); err != nil {
			log.Fatal(err)
		}
	}
	if *data == "" {
		return
	}
	if err := showYardstick(); err != nil {
		log.Fatal(err)
	}
}

func showRun(dir string) error {
	report, err := annotate.ReadReport(dir)
	if err != nil {
		return err
	}
	var passages, pairs, paper, strict, ours int
	for reply, err := range annotate.ReadReplies(dir) {
		if err != nil {
			return err
		}
		if passages++; passages <= *skip {
			continue
		}
		parsed, _ := report.Recipe.Parse(reply) // a reply without pairs loses none
		for _, p := range parsed {
			if p.Reason == annotate.Malformed {
				continue
			}
			_, asWritten := extract.UALLM(p.Written, reply.Passage.Text)
			_, aligned := extract.Parser{Lang: report.Recipe.Lang}.Span(p.Written, reply.Passage.Text, p.Question)
			pairs, paper, strict = pairs+1, paper+lost(asWritten), strict+lost(aligned)
			if p.Reason == annotate.NotSpan {
				ours++
			}
		}
	}
	fmt.Printf("== %s\n%v\nof %d whole pairs in %d passages, not spans: %d by the paper, %d by alignment, %d with rewordings\n",
		dir, report, pairs, passages-*skip, paper, strict, ours)
	showSpread(report.Spread)
	return nil
}

func lost(err error) int {
	if err == nil || errors.Is(err, extract.ErrNoAnswer) {
		return 0
	}
	return 1
}

func showYardstick() error {
	set, err := datasets.Open(*data)
	if err != nil {
		return err
	}
	gold, err := example.As[example.Extractive](set.Examples)
	if err != nil {
		return err
	}
	var spread annotate.Spread
	for _, e := range gold {
		spread.Add(e, *language)
	}
	fmt.Printf("== %s, %d questions\n", *data, len(gold))
	showSpread(spread)
	return nil
}

func showSpread(s annotate.Spread) {
	answers, questions := 0, 0
	for _, n := range s.Positions {
		answers += n
	}
	for _, n := range s.Types {
		questions += n
	}
	fmt.Print("positions, per cent:")
	for _, n := range s.Positions {
		fmt.Printf(" %.0f", 100*float64(n)/float64(max(answers, 1)))
	}
	fmt.Print("\ntypes, per cent:")
	for _, kind := range slices.Sorted(maps.Keys(s.Types)) {
		fmt.Printf(" %s %.0f", kind, 100*float64(s.Types[kind])/float64(questions))
	}
	fmt.Println()
}
