//go:build real

package gguf_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/internal/gguf"
	"github.com/spanqa/spanqa/internal/realtest"
)

// TestRealFamiliesScoreAsInTransformers runs a tiny model of each family in
// llama-server, with its adapter and without.
func TestRealFamiliesScoreAsInTransformers(t *testing.T) {
	const text = "The night train's at platform 12345,  and the NightTrain leaves at 9:40.\n\nПотяг їде до Львова, потяг не стоїть. 火车"
	root := filepath.Join(t.TempDir(), `a "quote", and a comma`)
	var models map[string]struct {
		IDs           []int
		Base, Adapted []float64
	}
	realtest.Python(t, "testdata/families.py", map[string]string{"dir": root, "text": text}, &models)
	if len(models) != 6 {
		t.Fatalf("got %d models, want 6", len(models))
	}
	for name, want := range models {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(root, name)
			adapter := filepath.Join(dir, "adapter.gguf")
			c, err := gguf.New(dir)
			must(t, err)
			must(t, c.WriteModel(t.Context(), filepath.Join(dir, gguf.BaseFile), dir))
			must(t, c.WriteAdapter(t.Context(), adapter, filepath.Join(dir, "adapter")))

			exact := []string{"--threads", "1", "--ctx-size", "256", "--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"}
			driver := llamacpp.Open(adapter, llamacpp.Options{Args: exact})
			client := backends.New(driver, backends.Options{})
			defer client.Close()
			ids, err := driver.Tokenize(t.Context(), text)
			must(t, err)
			if diff := cmp.Diff(want.IDs, ids); diff != "" {
				t.Fatalf("tokens (-transformers +llama.cpp):\n%s", diff)
			}
			for adapter, logprobs := range map[string][]float64{backends.NoAdapter: want.Base, "": want.Adapted} {
				got, err := client.Score(t.Context(), backends.Request{Adapter: adapter}, text)
				must(t, err)
				if len(got.Tokens) != len(logprobs) {
					t.Fatalf("%d tokens were scored, want %d", len(got.Tokens), len(logprobs))
				}
				worst := 0.0
				for i, token := range got.Tokens {
					worst = max(worst, math.Abs(token.Logprob-logprobs[i]))
				}
				if t.Logf("adapter %q: %.4f nats at most", adapter, worst); !(worst < 0.03) {
					t.Errorf("adapter %q: a token's log-probability is off by %.3f", adapter, worst)
				}
			}
		})
	}
}
