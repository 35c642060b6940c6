//go:build real

package tiktoken

import (
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"github.com/spanqa/spanqa/backends/tokenizer/internal/corpus"
	"github.com/spanqa/spanqa/internal/realtest"
)

func TestRealEqualsPython(t *testing.T) {
	tables := t.TempDir()
	if err := os.CopyFS(tables, assets.Assets); err != nil {
		t.Fatal(err)
	}
	texts := corpus.Paragraphs(t)
	for _, text := range corpus.Random(3000) {
		if !corpus.NewerThanGo(text) {
			texts = append(texts, text)
		}
	}
	var want map[string]struct {
		Counts  []int
		Seconds float64
	}
	realtest.Python(t, "testdata/oracle.py", map[string]any{"Tables": tables, "Texts": texts, "Encodings": slices.Collect(maps.Keys(patterns))}, &want)
	for encoding := range patterns {
		c, _ := New(encoding)
		start := time.Now()
		c.tokenizer()
		t.Logf("%s: loaded in %.3f s", encoding, time.Since(start).Seconds())
		start = time.Now()
		for i, text := range texts {
			if got := c.Count(text); got != want[encoding].Counts[i] {
				t.Fatalf("%s: %+.200q has %d tokens, want %d", encoding, text, got, want[encoding].Counts[i])
			}
		}
		t.Logf("%s: %.3f s, and %.3f s in Python", encoding, time.Since(start).Seconds(), want[encoding].Seconds)
	}
}
