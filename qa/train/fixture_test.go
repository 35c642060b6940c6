package train

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/span"
)

// The test binary stands in for Python when this variable says how to behave.
const standIn = "SPANQA_TEST_TRAINER"

func TestMain(m *testing.M) {
	if behaviour := os.Getenv(standIn); behaviour != "" {
		if err := actAsPython(behaviour, os.Args[len(os.Args)-1]); err != nil {
			fmt.Fprintf(os.Stderr, "Traceback (most recent call last):\n[rank0]: RuntimeError: %v\nChildFailedError: see above\n", err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// actAsPython speaks trainer.py's protocol, and hands back the base model as it is.
func actAsPython(behaviour, lastArg string) error {
	if lastArg == lacks {
		return nil
	}
	var o order
	data, err := os.ReadFile(lastArg)
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if err != nil {
		return err
	}
	fmt.Println(`{"event": "started", "device": "cpu fp32"}`)
	if behaviour == "hang" {
		time.Sleep(time.Hour)
	}
	fmt.Println("a library's chatter\n" + `{"event": "log", "step": 1, "steps": 2, "epoch": 0.5, "loss": 3}`)
	switch behaviour {
	case "crash":
		return fmt.Errorf("out of memory in %s", filepath.Base(o.Folder))
	case "diverge":
		fmt.Println(`{"event": "diverged", "step": 2}`)
		return io.EOF
	case "stop":
		fmt.Println(`{"event": "stopped"}`)
		return nil
	case "wait":
		_, err := os.Stdin.Read(make([]byte, 1))
		fmt.Println(`{"event": "saved", "step": 1}`)
		return err
	}
	names := []string{"model"}
	if o.Checkpoints > 0 {
		names = append(names, "step-2", "step-10")
	}
	for _, name := range names {
		if err := os.CopyFS(filepath.Join(o.Folder, name), os.DirFS(o.Base)); err != nil {
			return err
		}
	}
	fmt.Println(`{"event": "done", "step": 10, "history": [{"step": 1, "epoch": 0.5, "loss": 3}, {"step": 10, "epoch": 1, "loss": 1}]}`)
	return nil
}

func stream[T example.Example](examples ...T) Examples {
	return func(yield func(example.Example, error) bool) {
		for _, e := range examples {
			if !yield(e, nil) {
				return
			}
		}
	}
}

// marked makes an example whose answer is what the context has in brackets, if anything.
func marked(id, question, context string) example.Extractive {
	before, rest, answerable := strings.Cut(context, "[")
	answer, after, _ := strings.Cut(rest, "]")
	e := example.Extractive{Info: example.Info{ID: id}, Question: question, Context: before + answer + after}
	if answerable {
		e.Answers = []example.Answer{{Text: answer, Span: span.Span{Start: len(before), End: len(before) + len(answer)}}}
	}
	return e
}

var (
	colours = []string{"red", "green", "blue", "grey"}
	fillers = []string{"the", "old", "boat", "is", "by", "our", "quay", "what", "colour"}
	words   = slices.Concat(fillers, colours)
)

// boats returns questions that a tiny model can learn: the answer is the colour, if there is one.
func boats(n int, seed uint64) (examples []example.Extractive) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		context := make([]string, 4+random.IntN(8))
		for j := range context {
			context[j] = fillers[random.IntN(len(fillers))]
		}
		if i%5 > 0 {
			context[random.IntN(len(context))] = "[" + colours[random.IntN(len(colours))] + "]"
		}
		examples = append(examples, marked(fmt.Sprint(i), "what colour is the boat", strings.Join(context, " ")))
	}
	return examples
}
