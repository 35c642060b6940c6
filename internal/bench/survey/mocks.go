//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spanqa/spanqa/internal/bench/instant"
)

// llm is the spec of the model that replies at once.
const llm = "openai:instant"

// mocksVariable holds the address of the mocks.
const mocksVariable = "SURVEY_MOCKS"

// startMocks serves that model and a Hub on loopback. It points every later process
// at the model, and at a stand-in for the Python that trains.
func startMocks(s setup) *httptest.Server {
	routes := http.NewServeMux()
	routes.Handle("POST /v1/chat/completions", instant.Model{})
	serveHub(routes, s.Inputs)
	server := httptest.NewServer(routes)
	for name, value := range map[string]string{
		mocksVariable: server.URL, "OPENAI_BASE_URL": server.URL + "/v1", "OPENAI_API_KEY": "none",
		"SPANQA_PYTHON": filepath.Join(s.Root, "internal/bench/survey/trainer.py"), "HF_HUB_DISABLE_TELEMETRY": "1",
	} {
		check(os.Setenv(name, value))
	}
	if s.Python != "" { // the stand-in runs on it
		check(os.Setenv("PATH", filepath.Dir(s.Python)+":"+os.Getenv("PATH")))
	}
	return server
}

// serveHub offers each folder of a model in dir as "hf:survey/FOLDER".
func serveHub(routes *http.ServeMux, dir string) {
	routes.HandleFunc("GET /api/models/survey/{model}/revision/main", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"sha": %q, "siblings": [{"rfilename": "config.json"}, {"rfilename": "tokenizer.json"}, {"rfilename": "model.safetensors"}]}`,
			strings.Repeat("1", 40))
	})
	var checksums sync.Map
	routes.HandleFunc("GET /survey/{model}/resolve/{commit}/{file}", func(w http.ResponseWriter, r *http.Request) {
		path := filepath.Join(dir, filepath.Base(r.PathValue("model")), filepath.Base(r.PathValue("file")))
		checksum, _ := checksums.LoadOrStore(path, sync.OnceValue(func() []byte { return checksumOf(path) }))
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, checksum.(func() []byte)()))
		http.ServeFile(w, r, path)
	})
}

func checksumOf(path string) []byte {
	file, hash := must(os.Open(path)), sha256.New()
	defer file.Close()
	must(io.Copy(hash, file))
	return hash.Sum(nil)
}

// onHub returns the spec of an input. From then on this process and its children use the mock, and an empty cache.
func (in input) onHub(name string) string {
	folder := filepath.Base(in.file(name))
	for name, value := range map[string]string{
		"HF_ENDPOINT": os.Getenv(mocksVariable), "HF_HUB_CACHE": must(os.Getwd()), "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
	} {
		check(os.Setenv(name, value))
	}
	return "hf:survey/" + folder
}
