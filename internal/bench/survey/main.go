//go:build linux

// Command survey times every main feature through the SDK, the command and HTTP,
// at three sizes and beside its peer, and prints the table of docs/performance.md.
// Run it on Linux, from the repository's root:
//
//	go build ./cmd/spanqa
//	go run ./internal/bench/survey -data DATA -spanqa ./spanqa -python venv/bin/python [ROW...]
//
// A ROW is a regular expression for names such as "score/command". The Python
// needs requirements.txt. Without one, only the peers in Go are timed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A feature is one job, and the ways to get it done. Only those that are set are timed.
type feature struct {
	name, unit   string
	small, large int // sizes; the third is ten times the large one

	// sdk prepares what is not to be timed, and returns the rest.
	sdk func(in input) (work func())
	// command holds the arguments of spanqa. See [input.arguments].
	command string
	// serve holds the flags of "spanqa serve", and requests gives what is posted to it.
	serve    string
	requests func(in input) []request

	peer peer // timed at the large size, against sdk
}

func features() []feature {
	return slices.Concat(readingFeatures, searchFeatures, textFeatures, scoringFeatures, dataFeatures, jobFeatures)
}

// The ways to a feature. Its peer is measured as one more.
const (
	bySDK     = "SDK"
	byCommand = "command"
	byHTTP    = "HTTP"
	byPeer    = "peer"
)

func (f feature) ways() (ways []string) {
	if f.sdk != nil {
		ways = append(ways, bySDK)
	}
	if f.command != "" {
		ways = append(ways, byCommand)
	}
	if f.serve != "" {
		ways = append(ways, byHTTP)
	}
	return ways
}

// A setup is where things are. It is the same for every measurement.
type setup struct{ Root, Data, Inputs, Spanqa, Python, Profile string }

var ctx = context.Background()

func main() {
	log.SetFlags(0)
	if carryOutOrder() {
		return
	}
	s := setup{Root: must(os.Getwd())}
	path := func(into *string, name, usage string) {
		flag.Func(name, usage, func(value string) (err error) { *into, err = filepath.Abs(value); return err })
	}
	path(&s.Data, "data", "the `folder` of public data sets")
	path(&s.Spanqa, "spanqa", "the built `command`")
	path(&s.Python, "python", "a `Python` with the peers")
	path(&s.Inputs, "inputs", "a `folder` that keeps the generated inputs for the next run")
	path(&s.Profile, "cpuprofile", "a `file` for a profile of the last measurement of the SDK")
	flag.Parse()
	if s.Data == "" || s.Spanqa == "" {
		log.Fatal("usage: survey -data DIR -spanqa FILE [flags] [ROW...]")
	}
	wanted := must(regexp.Compile(strings.Join(flag.Args(), "|")))
	if s.Inputs == "" {
		s.Inputs = must(os.MkdirTemp("", "survey"))
		defer os.RemoveAll(s.Inputs)
	}
	defer startMocks(s).Close()

	fmt.Println("| feature | sizes | through | small, s | large, s | ten times, s | peak MB | lead over the peer |\n|---|---|---|--:|--:|--:|--:|---|")
	for _, f := range features() {
		heading := fmt.Sprintf("%s | %s / %s / %s %s", f.name, count(f.small), count(f.large), count(10*f.large), f.unit)
		for _, way := range f.ways() {
			if wanted.MatchString(f.name + "/" + way) {
				fmt.Printf("| %s | %s | %s |\n", heading, way, s.row(f, way))
				heading = "|"
			}
		}
	}
}

// row measures one way to a feature, and returns its cells.
func (s setup) row(f feature, way string) string {
	best := func(way string, n int) cost { return order{input: input{s, n}, Feature: f.name, Way: way}.best() }
	small, large, lead := best(way, f.small), best(way, f.large), ""
	if way == bySDK && f.peer.seconds != nil && (s.Python != "" || f.peer.inGo) {
		lead = fmt.Sprintf("%.1f × %s", best(byPeer, f.large).Seconds/large.Seconds, f.peer.name)
	}
	tenfold := best(way, 10*f.large)
	return fmt.Sprintf("%s | %s | %s | %d / %d / %d | %s",
		seconds(small), seconds(large), seconds(tenfold), small.MB, large.MB, tenfold.MB, lead)
}

// seconds keeps two digits.
func seconds(c cost) string {
	return fmt.Sprintf("%.*f", max(0, 1-int(math.Floor(math.Log10(c.Seconds)))), c.Seconds)
}

func count(n int) string {
	if n%1000 == 0 {
		return fmt.Sprint(n/1000, "k")
	}
	return fmt.Sprint(n)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
