package metrics_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa/lang"
)

func stream(items []metrics.Item) iter.Seq2[metrics.Item, error] {
	return func(yield func(metrics.Item, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func corpus(t *testing.T, predictions []string, references [][]string, options metrics.Options) map[string]metrics.Score {
	t.Helper()
	report, err := metrics.Corpus(t.Context(), predictions, references, options)
	if err != nil {
		t.Fatal(err)
	}
	return report.Metrics
}

func TestCountAllKeepsOrderUpToTheFirstBadItem(t *testing.T) {
	s := scorer(t, metrics.Options{Given: []string{"n"}})
	items := make([]metrics.Item, 5000)
	for i := range items {
		items[i].Given = map[string]float64{"n": float64(i)}
	}
	items[4000].Given["n"] = math.NaN()
	var all []metrics.Counts
	var last error
	for counts, err := range s.CountAll(t.Context(), stream(items)) {
		if last = err; err == nil {
			all = append(all, counts)
		}
	}
	if len(all) != 4000 || last == nil || !strings.Contains(last.Error(), "item 4001") {
		t.Fatalf("got %d items, and then %v", len(all), last)
	}
	for i, counts := range all {
		if got := s.Values(counts)["n"]; got != float64(i) {
			t.Fatalf("item %d is in place %d", int(got), i)
		}
	}
}

func TestStreamsThatCannotBeScored(t *testing.T) {
	s, broken := scorer(t, metrics.Options{}), errors.New("broken")
	if _, err := s.Score(t.Context(), stream(nil)); !errors.Is(err, metrics.ErrNoItems) {
		t.Errorf("no items: %v", err)
	}
	if _, err := s.Score(t.Context(), func(yield func(metrics.Item, error) bool) { yield(metrics.Item{}, broken) }); !errors.Is(err, broken) {
		t.Errorf("a broken stream: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := s.Score(ctx, func(yield func(metrics.Item, error) bool) {
		for yield(metrics.Item{}, nil) {
			cancel()
		}
	}); !errors.Is(err, context.Canceled) {
		t.Errorf("an endless stream: %v", err)
	}
	cancel()
	_, err := metrics.Corpus(t.Context(), []string{"a", "b"}, [][]string{{"a", "b"}}, metrics.Options{})
	if err == nil || !strings.Contains(err.Error(), "2 predictions but 1") {
		t.Errorf("transposed references: %v", err)
	}
}

func TestTheNumberOfCoresChangesNoResult(t *testing.T) {
	items := make([]metrics.Item, 1000)
	for i := range items {
		items[i] = pair(strings.Repeat("x y ", i%7), strings.Repeat("y x z ", i%5))
	}
	options := metrics.Options{Metrics: []string{"f1", "bleu", "rougeL"}}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	want := report(t, options, items...)
	runtime.GOMAXPROCS(1)
	if diff := cmp.Diff(want, report(t, options, items...)); diff != "" {
		t.Error(diff)
	}
	TestStreamsThatCannotBeScored(t)
}

func TestSignaturesTellWhatVaries(t *testing.T) {
	got := report(t, metrics.Options{Metrics: []string{"F1", "bleu"}, Lang: "uk-UA"},
		pair("a", "a"), metrics.Item{References: []string{"a", "b"}, Lang: "zh"}).Metrics
	if got["f1"].Signature != "f1|squad2|rules:language|lang:uk+var|spanqa:1" ||
		got["bleu"].Signature != "bleu|nrefs:var|case:mixed|eff:no|tok:13a+var|smooth:exp|spanqa:1" {
		t.Errorf("got %+v", got)
	}
}

func TestSignaturesTellALanguagesOwnRules(t *testing.T) {
	seen := map[string]bool{}
	for _, articles := range [][]string{{"an"}, {"an", "na"}} {
		if err := lang.Register(&lang.Language{Tag: "gv", Articles: articles}); err != nil {
			t.Fatal(err)
		}
		signature := report(t, metrics.Options{Lang: "gv"}, pair("na fir", "fir")).Metrics["em"].Signature
		if seen[signature] || !strings.Contains(signature, "lang:gv#") {
			t.Errorf("the articles %q give the signature %s", articles, signature)
		}
		seen[signature] = true
	}
}

func TestCorpusBLEUOfShortAnswersIsZero(t *testing.T) {
	got := corpus(t, []string{"Lake Synevyr"}, [][]string{{"Lake Synevyr"}}, metrics.Options{Metrics: []string{"bleu"}})
	if got["bleu"].Value != 0 || got["bleu"].Count != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestROUGELOfLongTextsTakesLittleMemory(t *testing.T) {
	var all, even strings.Builder
	for i := range 20_000 {
		all.WriteString(strconv.Itoa(i) + " ")
		even.WriteString(strconv.Itoa(i-i%2) + " ")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := metrics.ROUGEL(all.String(), even.String())
	runtime.ReadMemStats(&after)
	// A table of one bit for each pair of words would take 50 MB.
	if allocated := after.TotalAlloc - before.TotalAlloc; got != 0.5 || allocated > 10<<20 {
		t.Errorf("got %v with %d bytes, want 0.5 with under 10 MiB", got, allocated)
	}
}
