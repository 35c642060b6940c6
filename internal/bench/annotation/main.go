// Command annotation measures how many of a teacher's pairs are lost, and to what.
//
//	go run ./internal/bench/annotation -url http://127.0.0.1:8080 -data xquad.en.json -lang en -out runs/en
//
// The teacher writes about each passage twice, freely and under the span grammar.
// The paper's procedure and ours then filter the same free replies. Every run
// resumes, so a second call costs nothing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
)

var (
	url       = flag.String("url", "http://127.0.0.1:8080", "the teacher's llama-server")
	data      = flag.String("data", "", "an extractive data set: its contexts are the documents, and its questions the yardstick")
	language  = flag.String("lang", "en", "its language")
	out       = flag.String("out", "", "the folder for the runs")
	sample    = flag.Int("sample", 20, "how many passages")
	minTokens = flag.Int("min-tokens", 0, "the least tokens of a passage")
	maxTokens = flag.Int("max-tokens", 0, "the most")
	reply     = flag.Int("reply-tokens", 0, "the limit of a reply")
	decodings = flag.String("decodings", "aligned,constrained", "the decodings to try")
	roundTrip = flag.Bool("round-trip", true, "have the teacher answer its own questions")
)

func main() {
	flag.Parse()
	if err := measure(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context) error {
	set, err := datasets.Open(*data)
	if err != nil {
		return err
	}
	gold, err := example.As[example.Extractive](set.Examples)
	if err != nil {
		return err
	}
	client := backends.New(llamacpp.New(*url, llamacpp.Options{}), backends.Options{CacheDir: filepath.Join(*out, "cache"), Timeout: time.Hour})
	options := annotate.Options{
		Lang: *language, Progress: os.Stderr, Settings: qa.Settings{MaxTokens: *reply},
		Passages: passage.Options{Sample: *sample, MinTokens: *minTokens, MaxTokens: *maxTokens},
	}
	if !*roundTrip {
		options.Filters.Off = []annotate.Reason{annotate.RoundTrip}
	}
	for decoding := range strings.SplitSeq(*decodings, ",") {
		options.Decoding = qa.Decoding(decoding)
		annotator, err := annotate.New(ctx, client, options)
		if err != nil {
			return err
		}
		dir := filepath.Join(*out, decoding)
		report, err := annotator.Run(ctx, datasets.All(gold), dir)
		if err = show(decoding, report, err); err == nil && options.Decoding == qa.Aligned {
			report, err = annotate.Refilter(ctx, dir, filepath.Join(*out, "paper"), annotate.Options{Filters: annotate.Filters{UALLM: true}})
			err = show("paper", report, err)
		}
		if err != nil {
			return err
		}
	}
	var spread annotate.Spread
	for _, e := range gold {
		spread.Add(e, *language)
	}
	fmt.Printf("\n== %s, %d questions\n", filepath.Base(*data), len(gold))
	showSpread(spread)
	return nil
}

func show(name string, report *annotate.Report, err error) error {
	if err != nil && !errors.Is(err, annotate.ErrNothingKept) {
		return err
	}
	whole := report.Generated - report.Dropped[annotate.Malformed]
	fmt.Printf("\n== %s\n%v\nnot spans: %d of %d whole pairs\n", name, report, report.Dropped[annotate.NotSpan], whole)
	showSpread(report.Spread)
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
