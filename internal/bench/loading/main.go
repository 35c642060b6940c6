// Command loading measures how fast data sets open, beside Python's json and pandas.
//
//	go run ./internal/bench/loading DATA           # the comparison; DATA is the folder of public data
//	go run ./internal/bench/loading DATA FILE MB   # writes SQuAD 2.0 dev over and over, to convert
//
// The peer runs on $SPANQA_PYTHON, from the repository's root.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

const squad = "squad/dev-v2.0.reassembled.json"

func main() {
	var err error
	switch len(os.Args) {
	case 2:
		err = compare(os.Args[1])
	case 4:
		var megabytes int
		if megabytes, err = strconv.Atoi(os.Args[3]); err == nil {
			err = repeat(filepath.Join(os.Args[1], squad), os.Args[2], megabytes<<20)
		}
	default:
		log.Fatal("usage: loading DATA [FILE MEGABYTES]")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compare(data string) error {
	temp, err := os.MkdirTemp("", "loading")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	fmt.Println("| file | MB | examples | spanqa, ms | Python, ms | ratio |\n|---|--:|--:|--:|--:|--:|")
	for _, c := range []struct {
		loader, file string
		as           string // a file to convert it to first
		megabytes    int    // repeated up to this size
	}{
		{"squad", squad, "", 0},
		{"squad", "xquad/xquad.ru.json", "", 0},
		{"squad", "xquad/xquad.zh.json", "", 0},
		{"squad", "covid-qa/200423_covidQA.json", "", 0},
		{"squad", "squad-sv/squad_dev_v2_sv.json.gz", "", 0},
		{"squad", squad, "repeated.json", 50},
		{"flat", "hf-style/squad_v2.jsonl", "", 0},
		{"flat", "xquad/xquad.ru.json", "xquad.ru.jsonl", 0},
		{"flat", squad, "repeated.jsonl", 100},
		{"arc", "arc/ARC-Challenge-Test.jsonl", "", 0},
		{"parquet", "hf-style/squad_v2.parquet", "", 0},
		{"parquet", "squad/dev-v1.1.reassembled.json", "dev-v1.1.parquet", 0},
		{"csv", "xquad/xquad.de.json", "xquad.de.csv", 0},
		{"xlsx", "xquad/xquad.de.json", "xquad.de.xlsx", 0},
	} {
		path := filepath.Join(data, c.file)
		if c.as != "" {
			if err := repeat(path, filepath.Join(temp, c.as), c.megabytes<<20); err != nil {
				return err
			}
			path = filepath.Join(temp, c.as)
		}
		if err := measure(c.loader, path); err != nil {
			return err
		}
	}
	return nil
}

// measure prints the best of several runs of each side.
func measure(loader, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	runs := 9
	if info.Size() > 20<<20 {
		runs = 3
	}
	ours, count := math.Inf(1), 0
	for range runs {
		runtime.GC()
		began := time.Now()
		set, err := datasets.Open(path)
		if err != nil {
			return err
		}
		ours, count = min(ours, time.Since(began).Seconds()), len(set.Examples)
	}
	peer := exec.Command(os.Getenv("SPANQA_PYTHON"), "internal/bench/loading/peer.py", loader, path, strconv.Itoa(runs))
	peer.Stderr = os.Stderr
	out, err := peer.Output()
	if err != nil {
		return err
	}
	var theirs float64
	var theirCount int
	if _, err := fmt.Sscan(string(out), &theirs, &theirCount); err != nil || theirCount != count {
		return fmt.Errorf("%s: the peer printed %q for %d examples", path, out, count)
	}
	fmt.Printf("| %s | %.1f | %d | %.1f | %.1f | %.1f |\n", info.Name(), float64(info.Size())/1e6, count, 1000*ours, 1000*theirs, theirs/ours)
	return nil
}

// repeat writes an extractive set once, or with new IDs until the file has at least size bytes.
func repeat(from, to string, size int) error {
	set, err := datasets.Open(from)
	if err != nil {
		return err
	}
	examples, err := example.As[example.Extractive](set.Examples)
	if err != nil {
		return err
	}
	if filepath.Ext(to) == ".xlsx" && size > 0 {
		return writeAsExcel(examples, to, size)
	}
	if err := datasets.Write(context.Background(), to, datasets.All(examples)); err != nil || size == 0 {
		return err
	}
	once, err := os.Stat(to)
	if err != nil {
		return err
	}
	return datasets.Write(context.Background(), to, func(yield func(example.Example, error) bool) {
		for round := range size/int(once.Size()) + 1 {
			for _, e := range examples {
				if e.ID += "-" + strconv.Itoa(round); !yield(e, nil) {
					return
				}
			}
		}
	})
}
