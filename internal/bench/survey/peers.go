//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A peer is the fastest other tool that we know for a job. Those in Python are the
// scripts of the other benchmarks, and time themselves once their imports are done.
type peer struct {
	name    string
	inGo    bool
	seconds func(in input) float64
}

// python runs a script of the repository on some lines of JSON, and returns what it prints.
func python[T any](s setup, lines []T, script string, arguments ...string) []byte {
	var stdin, stderr bytes.Buffer
	for _, line := range lines {
		check(json.NewEncoder(&stdin).Encode(line))
	}
	cmd := exec.Command(s.Python, append([]string{filepath.Join(s.Root, script)}, arguments...)...)
	cmd.Stdin, cmd.Stderr = &stdin, &stderr
	output, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return output
}

type job = map[string]any

var rapidFuzz = peer{name: "RapidFuzz", seconds: func(in input) (micros float64) {
	fields := strings.Fields(string(python(in.setup, in.replies(), "internal/bench/alignment/peer.py")))
	must(fmt.Sscan(fields[len(fields)-2], &micros))
	return micros * float64(in.N) / 1e6
}}

var tokenizers = peer{name: "tokenizers", seconds: func(in input) float64 {
	var result struct{ Seconds []float64 }
	jobs := []job{{"File": hubFile(xlmr, "tokenizer.json"), "Corpora": [][]string{in.paragraphs()}}}
	check(json.Unmarshal(python(in.setup, jobs, "internal/bench/tokenizer/peer.py"), &result))
	return result.Seconds[0]
}}

var pythonTiktoken = peer{name: "tiktoken", seconds: func(in input) float64 {
	check(os.CopyFS("tables", assets.Assets))
	var results map[string]struct{ Seconds float64 }
	jobs := []job{{"Tables": "tables", "Texts": in.paragraphs(), "Encodings": []string{o200k}}}
	check(json.Unmarshal(python(in.setup, jobs, "backends/tokenizer/tiktoken/testdata/oracle.py"), &results))
	return results[o200k].Seconds
}}

func scoringPeer(name, task string) peer {
	return peer{name: name, seconds: func(in input) (perByte float64) {
		predictions, references := in.translations()
		jobs := []job{{"peer": name, "task": task, "lang": "de", "sample": false, "predictions": predictions, "references": references}}
		check(json.Unmarshal(python(in.setup, jobs, "internal/bench/metrics/peers.py"), &perByte))
		return perByte * float64(len(strings.Join(predictions, ""))+len(strings.Join(references, "")))
	}}
}

func loadingPeer(name, loader, file string) peer {
	return peer{name: name, seconds: func(in input) (seconds float64) {
		must(fmt.Sscan(string(python[job](in.setup, nil, "internal/bench/loading/peer.py", loader, in.file(file), "3")), &seconds))
		return seconds
	}}
}
