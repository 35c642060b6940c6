package annotate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/span"
)

const (
	lighthouse = "The lighthouse on Skarv Island was built in 1874. Its last keeper, Ingrid Holm, left in 1969. " +
		"The ferry from Norrvik takes forty minutes. In spring the cliffs are closed because puffins nest there."
	mill  = "The mill at Ravna ground rye until a fire in 1902. Today it houses a bakery, which opens at seven."
	train = "Потяг із Києва прибуває до Львова о дев'ятій. Вокзал збудували 1904 року за проєктом Владислава Садловського."
)

func documents(texts ...string) iter.Seq2[example.Example, error] {
	docs := make([]example.Document, len(texts))
	for i, text := range texts {
		docs[i] = example.Document{Info: example.Info{ID: fmt.Sprintf("doc%d.txt", i+1)}, Text: text}
	}
	return datasets.All(docs)
}

// written lays questions and answers out as a model does.
func written(texts ...string) string {
	var lines []string
	for i := 0; i < len(texts); i += 2 {
		lines = append(lines, fmt.Sprintf("Question %d: %s\nAnswer: %s", i/2+1, texts[i], texts[i+1]))
	}
	return strings.Join(lines, "\n")
}

// teacher replies as the table says for the text or the question that a prompt holds.
func teacher(replies map[string]string) *backendtest.Driver {
	return backendtest.Func(func(prompt string) string {
		if at := strings.LastIndex(prompt, "\nQuestion: "); at >= 0 {
			return replies[strings.TrimSuffix(prompt[at+len("\nQuestion: "):], "\nAnswer:")]
		}
		for text, reply := range replies {
			if strings.Contains(prompt, ": "+text+"\n\n") {
				return reply
			}
		}
		return ""
	})
}

// A key is a reader that knows the answer to each question, and finds none for any other.
// It is sure of one that ends in "!".
type key map[string]string

func (k key) Answer(_ context.Context, q qa.Question) (qa.Answer, error) {
	text, known := k[q.Text]
	text, sure := strings.CutSuffix(text, "!")
	start := strings.Index(q.Passages[0].Text, text)
	switch {
	case !known:
		return qa.Answer{Status: qa.NoAnswer}, nil
	case start < 0:
		return qa.Answer{Status: qa.Ungrounded, Reply: text}, nil
	}
	answer := qa.Answer{Status: qa.Answered, Text: text, Span: span.Span{Start: start, End: start + len(text)}}
	if sure {
		answer.Confidence = qa.Confidence{Value: 0.9, Kind: qa.RawConfidence}
	}
	return answer, nil
}

func run(t *testing.T, client *backends.Client, options annotate.Options, dir string, texts ...string) (*annotate.Report, error) {
	t.Helper()
	options.Passages.MinTokens = 10
	annotator, err := annotate.New(t.Context(), client, options)
	if err != nil {
		t.Fatal(err)
	}
	return annotator.Run(t.Context(), documents(texts...), dir)
}

func noRoundTrip() annotate.Options {
	return annotate.Options{Filters: annotate.Filters{Off: []annotate.Reason{annotate.RoundTrip}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(dir, name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }

// keptIn returns the pairs of a folder, as any user of the file would read them.
func keptIn(t *testing.T, dir string) []example.Extractive {
	t.Helper()
	set := must(datasets.Open(filepath.Join(dir, annotate.PairsFile)))
	if len(set.Report.Problems) > 0 {
		t.Errorf("the pairs have problems: %v", set.Report.Problems)
	}
	return must(example.As[example.Extractive](set.Examples))
}

func rejectsIn(dir string) (all []annotate.Reject) {
	for line := range strings.Lines(read(dir, "rejects.jsonl")) {
		all = append(all, annotate.Reject{})
		must(0, json.Unmarshal([]byte(line), &all[len(all)-1]))
	}
	return all
}
