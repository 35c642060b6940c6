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

const text = "The night train's at platform 12345,  and the NightTrain leaves at 9:40.\n\nПотяг їде до Львова, потяг не стоїть. 火车"

// TestRealFamiliesScoreAsInTransformers runs a tiny model of each family in
// llama-server, with its adapter, without it, and merged with it.
func TestRealFamiliesScoreAsInTransformers(t *testing.T) {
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
			adapter, merged := filepath.Join(dir, "adapter.gguf"), filepath.Join(dir, "merged.gguf")
			c, err := gguf.New(dir)
			must(t, err)
			must(t, c.WriteModel(t.Context(), filepath.Join(dir, gguf.BaseFile), dir))
			must(t, c.WriteAdapter(t.Context(), adapter, filepath.Join(dir, "adapter")))
			must(t, c.WriteMerged(t.Context(), merged, dir, filepath.Join(dir, "adapter")))

			driver, client := serve(t, adapter)
			ids, err := driver.Tokenize(t.Context(), text)
			must(t, err)
			if diff := cmp.Diff(want.IDs, ids); diff != "" {
				t.Fatalf("tokens (-transformers +llama.cpp):\n%s", diff)
			}
			checkScores(t, "base", client, backends.NoAdapter, want.Base)
			checkScores(t, "adapter", client, "", want.Adapted)
			_, client = serve(t, merged)
			checkScores(t, "merged", client, "", want.Adapted)
		})
	}
}

func serve(t *testing.T, file string) (*llamacpp.Driver, *backends.Client) {
	exact := []string{"--threads", "1", "--ctx-size", "256", "--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"}
	driver := llamacpp.Open(file, llamacpp.Options{Args: exact})
	client := backends.New(driver, backends.Options{})
	t.Cleanup(func() { must(t, client.Close()) })
	return driver, client
}

func checkScores(t *testing.T, name string, client *backends.Client, adapter string, want []float64) {
	t.Helper()
	got, err := client.Score(t.Context(), backends.Request{Adapter: adapter}, text)
	must(t, err)
	if len(got.Tokens) != len(want) {
		t.Fatalf("%s: %d tokens were scored, want %d", name, len(got.Tokens), len(want))
	}
	worst := 0.0
	for i, token := range got.Tokens {
		worst = max(worst, math.Abs(token.Logprob-want[i]))
	}
	if t.Logf("%s: %.4f nats at most", name, worst); !(worst < 0.04) {
		t.Errorf("%s: a token's log-probability is off by %.3f", name, worst)
	}
}
