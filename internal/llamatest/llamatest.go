// Package llamatest gives tests with the "real" build tag a small chat model
// as a GGUF file, and a llama-server that runs it.
package llamatest

import (
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/spanqa/spanqa/internal/gguf"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/llamaserver"
	"github.com/spanqa/spanqa/internal/realtest"
)

// Model is the name of the model on the Hugging Face hub.
const Model = "HuggingFaceTB/SmolLM2-135M-Instruct"

// GGUF returns the path of [Model] with float16 weights. The first call on a
// machine downloads and converts it.
func GGUF(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(realtest.Env(t, "SPANQA_TOOLS"), "gguf")
	file := filepath.Join(dir, path.Base(Model)+".gguf")
	if _, err := os.Stat(file); err == nil {
		return file
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	model, err := hub.Locate(t.Context(), "hf:"+Model, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := gguf.Convert(t.Context(), file, model); err != nil {
		t.Fatal(err)
	}
	return file
}

// Serve runs llama-server on [Model] until the test ends, and returns its URL.
// It has one thread and a context of 2,048 tokens, unless args say otherwise.
func Serve(t testing.TB, args ...string) string {
	t.Helper()
	defaults := []string{"--threads", "1", "--ctx-size", "2048", "--offline", "--no-warmup"}
	server, err := llamaserver.Start(t.Context(), GGUF(t), llamaserver.Options{Args: append(defaults, args...)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Err(); err != nil {
			t.Error(err)
		}
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server.URL
}
