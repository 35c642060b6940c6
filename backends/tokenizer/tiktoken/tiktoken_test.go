package tiktoken

import (
	"fmt"
	"log"
	"strings"
	"sync"
	"testing"

	reference "github.com/pkoukk/tiktoken-go"
	tables "github.com/pkoukk/tiktoken-go-loader"
	"pgregory.net/rapid"

	"github.com/spanqa/spanqa/backends"
)

var _ backends.Counter = (*Counter)(nil)

func Example() {
	counter, err := New("gpt-4")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(counter.Encoding(), counter.Count("tiktoken is great!"))
	// Output: cl100k_base 6
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"gpt-4o-mini": "o200k_base", "gpt-4.1-nano": "o200k_base", "gpt-5.1": "o200k_base", "o3-mini": "o200k_base",
		"ft:gpt-4o-mini:acme::1": "o200k_base", "gpt-4-turbo": "cl100k_base", "gpt-3.5-turbo": "cl100k_base", "p50k_base": "p50k_base",
	} {
		if c, err := New(name); err != nil || c.Encoding() != want {
			t.Errorf("New(%q) = %v, %v; want %s", name, c, err, want)
		}
	}
	if _, err := New("llama3"); err == nil || !strings.Contains(err.Error(), "o200k_base") {
		t.Errorf("an unknown model gives %v", err)
	}
}

func TestEqualsTiktokenGo(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		" ", "  ", "\n", "\r\n", "\t", "\u00a0", "the", "The", "IT", "'s", "'", "1", "2345", ".", "/", "é", "\u0301", "中", "。", "น้ำ", "\xff", "<|endoftext|>",
	})
	for encoding := range patterns {
		c, _ := New(encoding)
		ranks, _ := tables.NewOfflineLoader().LoadTiktokenBpe(encoding + ".tiktoken")
		core, _ := reference.NewCoreBPE(ranks, nil, patterns[encoding])
		whole := reference.NewTiktoken(core, nil, nil)
		texts := rapid.SliceOfN(fragments, 0, 20)
		var all sync.WaitGroup
		for worker := range 2 {
			all.Go(func() {
				for seed := range 500 {
					text := strings.Join(texts.Example(2*seed+worker), "")
					if got, want := c.Count(text), len(whole.EncodeOrdinary(text)); got != want {
						t.Errorf("%s: %q has %d tokens, want %d", encoding, text, got, want)
					}
				}
			})
		}
		all.Wait()
	}
}

func TestLongRun(t *testing.T) {
	c, _ := New("cl100k_base")
	if got := c.Count(strings.Repeat("a", 1<<17)); got != 1<<17/8 { // "aaaaaaaa" is a token
		t.Errorf("got %d tokens", got)
	}
}
