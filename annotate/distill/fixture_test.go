package distill_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/qa/train"
)

// The test binary stands in for Python when this variable is set, and fails if it says "crash".
const standIn = "SPANQA_TEST_TRAINER"

func TestMain(m *testing.M) {
	switch behaviour := os.Getenv(standIn); {
	case behaviour == "":
		os.Exit(m.Run())
	case os.Args[1] == "-c": // the check for its packages
	case behaviour == "crash":
		os.Exit(1)
	default: // it hands back the base model as it is
		var order struct{ Folder, Base string }
		must(0, json.Unmarshal(must(os.ReadFile(os.Args[len(os.Args)-1])), &order))
		must(0, os.CopyFS(filepath.Join(order.Folder, "model"), os.DirFS(order.Base)))
		fmt.Println(`{"event": "done", "step": 1}`)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var colours = []string{"red", "green", "blue", "grey"}

// boats returns documents that each give one boat's colour.
func boats(n int) train.Examples {
	var documents []example.Document
	for i := range n {
		text := fmt.Sprintf("Boat %d is %s%s, and boat %[1]d lies at quay %[1]d.", 100+i, strings.Repeat("very ", i%3), colours[i%len(colours)])
		documents = append(documents, example.Document{Info: example.Info{ID: fmt.Sprintf("boat%d.txt", i)}, Text: text})
	}
	return datasets.All(documents)
}

var told = regexp.MustCompile(`Boat (\d+) is (?:very )*(\w+)`)

func teacher() *backendtest.Driver {
	return backendtest.Func(func(prompt string) string {
		boat := told.FindStringSubmatch(prompt)
		if strings.Contains(prompt, "Write questions") {
			return fmt.Sprintf("Question 1: What colour is boat %s?\nAnswer: %s", boat[1], boat[2])
		}
		return boat[2]
	})
}

// options have a student that answers with the first colour that it sees.
func options(t *testing.T) distill.Options {
	t.Helper()
	t.Setenv(standIn, "train")
	return distill.Options{
		Annotate: annotate.Options{Lang: "en", Passages: passage.Options{MinTokens: 5}},
		Train:    train.Options{Base: encodertest.Keywords(colours...).Write(t), Python: must(os.Executable())},
	}
}

func questionsIn(path ...string) []example.Extractive {
	return must(example.As[example.Extractive](must(datasets.Open(filepath.Join(path...))).Examples))
}

func isModel(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "config.json"))
	return err == nil
}
