// Command scale times a whole run, every filter included, with a model that
// replies at once. A tenth of its documents are edited copies of earlier ones.
//
//	go run ./internal/bench/annotation/scale -passages 100000
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/bench/instant"
)

var (
	passages = flag.Int("passages", 10_000, "how many distinct passages")
	profile  = flag.String("profile", "", "a file for a CPU profile")
)

func main() {
	flag.Parse()
	if err := measure(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "scale")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *profile != "" {
		file, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	annotator, err := annotate.New(ctx, backends.New(instant.Model{}, backends.Options{}), annotate.Options{Lang: "en"})
	if err != nil {
		return err
	}
	var peak atomic.Uint64
	go func() {
		for live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}; ; time.Sleep(50 * time.Millisecond) {
			metrics.Read(live)
			peak.Store(max(peak.Load(), live[0].Value.Uint64()))
		}
	}()
	start := time.Now()
	report, err := annotator.Run(ctx, documents, dir)
	if err != nil {
		return err
	}
	fmt.Printf("%v\n%d copies were planted; %.1f s; at most %d MB of live heap\n", report, *passages/10, time.Since(start).Seconds(), peak.Load()>>20)
	return nil
}

func documents(yield func(example.Example, error) bool) {
	for i := range *passages {
		if !yield(example.Document{Text: strings.Join(sentences(i), " ")}, nil) {
			return
		}
		if i%10 == 9 {
			copied := sentences(i / 2)
			copied[3] = sentences(-i)[0]
			if !yield(example.Document{Text: strings.Join(copied, " ")}, nil) {
				return
			}
		}
	}
}

// sentences returns some 150 made-up words, the same for one number.
func sentences(number int) []string {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	all := make([]string, 11)
	for i := range all {
		text := []byte("The")
		for range 13 {
			text = append(text, ' ')
			for range 2 + random.IntN(2) {
				text = append(text, "bcdfgklmnprstvz"[random.IntN(15)], "aeiou"[random.IntN(5)])
			}
		}
		all[i] = string(text) + "."
	}
	return all
}
