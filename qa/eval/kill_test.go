package eval_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/eval"
)

// severalCalls returns cells in which every item takes more than one call.
func severalCalls() []eval.Cell {
	var quizzes, texts, long []example.Example
	for i := range 12 {
		info, filler := example.Info{ID: fmt.Sprint(i)}, ""
		for j := range 40 {
			filler += fmt.Sprintf("Shelf %d-%d is bare. ", i, j)
		}
		quizzes = append(quizzes, example.Choice{Info: info, Question: fmt.Sprint("Which ", i), Options: []string{"a", "b", "c", "d"}, Correct: []int{1}})
		texts = append(texts, example.Document{Info: info, Text: filler})
		long = append(long, extractive(info.ID, filler+"It is red.", "Colour?", "red"))
	}
	return []eval.Cell{
		{Place: []eval.Label{{Axis: "cell", Value: "1"}}, Examples: lockers(8), Samples: 2, Judge: "judge", Criteria: map[string]string{"brief": "It is brief.", "right": "It is right."}},
		{Examples: quizzes, Method: eval.Cloze},
		{Examples: texts, Window: 40},
		{Examples: long, Settings: qa.Settings{PromptTokens: 150}},
	}
}

// watched returns a paid model whose reply follows from the call. Each call first shows its name to before.
func watched(before func(call string)) eval.Opener {
	reply := func(req backends.Request, text string) backends.Reply {
		sum := crc32.ChecksumIEEE(fmt.Append(nil, req.Raw, req.Prompt.Text(), text, *cmp.Or(req.Seed, new(int64(0)))))
		before(fmt.Sprint("call ", sum))
		return backends.Reply{
			Text:   []string{"red", "bare"}[sum%2],
			Tokens: []backends.Token{{Text: text, Logprob: -float64(sum%7) - 1}},
			Usage:  backends.Usage{InputTokens: int(sum%100) + 1, OutputTokens: 2},
		}
	}
	model := &backendtest.Driver{
		Model:      backends.Model{Name: "paid", Features: backends.RawText, Slots: 1},
		OnCount:    func(req backends.Request) int { return len(strings.Fields(req.Raw + req.Prompt.Text())) },
		OnGenerate: func(_ context.Context, req backends.Request) (backends.Reply, error) { return reply(req, ""), nil },
		OnScore: func(_ context.Context, req backends.Request, text string) (backends.Reply, error) {
			return reply(req, text), nil
		},
		OnChoose: func(_ context.Context, req backends.Request, labels []string) (backends.Reply, error) {
			return backends.Reply{Probabilities: append(make([]float64, len(labels)-1), 1), Usage: reply(req, "").Usage}, nil
		},
	}
	return eval.Use(eval.Model{Client: backends.New(model, backends.Options{Prices: backends.Prices{"test:paid": {Input: 1, Output: 3}}})})
}

// The test runs itself as the process to be killed. That prints a line for each
// call, and answers only as many as it has lines of input.
func TestTwentyKillsRepeatNoFinishedCall(t *testing.T) {
	const variable = "SPANQA_TEST_RUN"
	run := func(dir string, cells []eval.Cell, before func(call string)) {
		if _, err := (eval.Runner{Open: watched(before), Dir: dir}).Run(t.Context(), cells...); err != nil {
			t.Fatal(err)
		}
	}
	if dir := os.Getenv(variable); dir != "" {
		gate := bufio.NewScanner(os.Stdin)
		run(dir, severalCalls(), func(call string) {
			gate.Scan()
			fmt.Println(gate.Text(), call)
			if gate.Text() == "hang" {
				gate.Scan()
			}
		})
		return
	}

	wanted, whole, killed := map[string]int{}, t.TempDir(), t.TempDir()
	unjudged := severalCalls()[:1] // answered beforehand, so that there is one call at a time
	unjudged[0].Judge, unjudged[0].Criteria = "", nil
	run(whole, unjudged, func(string) {})
	run(killed, unjudged, func(string) {})
	run(whole, severalCalls(), func(call string) { wanted[call]++ })
	random, answered, lost := rand.New(rand.NewPCG(1, 0)), 0, 0
	for range 20 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+killed)
		input, _ := child.StdinPipe()
		output, err := child.StdoutPipe()
		if err != nil || child.Start() != nil {
			t.Fatal("cannot start the test again", err)
		}
		fmt.Fprint(input, strings.Repeat("answer\n", 1+random.IntN(15)), "hang\n")
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if call, ok := strings.CutPrefix(lines.Text(), "answer "); ok {
				wanted[call]--
				answered++
			} else if _ = child.Process.Kill(); !strings.HasPrefix(lines.Text(), "hang ") {
				t.Fatalf("the run said %q", lines.Text())
			}
		}
		_ = child.Wait() // it was killed
	}
	run(killed, severalCalls(), func(call string) { wanted[call]-- })

	for call, left := range wanted {
		if left > 0 {
			t.Errorf("%s was never made", call)
		}
		lost -= left
	}
	if t.Logf("%d of %d calls were answered between the kills", answered, len(wanted)); lost > 0 {
		t.Errorf("%d finished calls were made again", lost)
	}
	seconds := regexp.MustCompile(`"seconds": .*`)
	files, _ := filepath.Glob(filepath.Join(whole, "cells", "*", "re[ps]*"))
	for _, file := range append(files, filepath.Join(whole, "report.json")) {
		name := strings.TrimPrefix(file, whole)
		if seconds.ReplaceAllString(read(t, killed, name), "") != seconds.ReplaceAllString(read(t, whole, name), "") {
			t.Errorf("%s differs", name)
		}
	}
	if drafts, _ := filepath.Glob(filepath.Join(killed, "cells", "*", "*.tmp")); len(drafts) > 0 {
		t.Errorf("left behind: %v", drafts)
	}
}
