//go:build real

package pool_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/backends/pool"
	"github.com/spanqa/spanqa/internal/llamaserver"
	"github.com/spanqa/spanqa/internal/llamatest"
)

func TestRealPoolSharesNoContextAndOutlivesAServer(t *testing.T) {
	first := llamatest.Serve(t, "--parallel", "1", "--ctx-size", "512")
	second, err := llamaserver.Start(t.Context(), llamatest.GGUF(t), llamaserver.Options{
		Args: strings.Fields("--threads 1 --parallel 1 --ctx-size 512 --offline --no-warmup"),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	open := func(address string) backends.Driver { return llamacpp.New(address, llamacpp.Options{}) }

	// evaluated asks three questions about each of two texts, and returns the prompt tokens that were not cached.
	evaluated := func(driver backends.Driver, callers int, place string, midway func()) int {
		client := backends.New(driver, backends.Options{})
		var all sync.WaitGroup
		turns := make(chan struct{}, callers)
		for _, name := range []string{"Ingrid", "Taras"} {
			all.Go(func() {
				turns <- struct{}{}
				defer func() { <-turns }()
				text := fmt.Sprintf("%s %s kept the lighthouse until 1969, and rowed to the village on Sundays for bread and letters.", place, name)
				for i, question := range []string{"Who", "When", "Why"} {
					if i == 1 {
						midway()
					}
					if _, err := client.Generate(t.Context(), backends.Request{Raw: text + " " + question, MaxTokens: 1, ContextKey: text}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		return client.Usage().InputTokens - client.Usage().CachedTokens
	}
	both := pool.New([]string{first, second.URL}, open, pool.Options{})
	defer both.Close()
	alone, pooled := evaluated(open(first), 1, "Once", func() {}), evaluated(both, 2, "Then", func() {})
	if float64(pooled) > 1.2*float64(alone) {
		t.Errorf("the pool evaluated %d prompt tokens, and one server %d", pooled, alone)
	}
	evaluated(both, 2, "Later", func() { second.Close() })
	backendtest.ConformLive(t, both)
}
