package models_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/qa/models"
)

func TestIsLLM(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "tuned.gguf")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for spec, want := range map[string]bool{
		"llamacpp:http://gpu-box:8080": true, "LlamaCpp: gpu-box:8080": true, "gguf:model": true, `C:\models\a.GGUF`: true, "./a.gguf": true,
		"hf:deepset/tinyroberta-squad2": false, `C:\models\reader`: false, "./reader": false, folder: false,
	} {
		if got := models.IsLLM(spec); got != want {
			t.Errorf("IsLLM(%q) = %v", spec, got)
		}
	}
}

func TestBadSpecSaysWhatToWrite(t *testing.T) {
	for spec, want := range map[string]string{
		"llamacpp:":                     "llamacpp:URL",
		"lamacpp:http://me:secret@host": "gguf:FILE",
		"http://me:secret@host:8080":    "write llamacpp: before",
		"hf:deepset/tinyroberta-squad2": "needs a language model",
	} {
		_, err := models.OpenClient(spec, models.Options{})
		if !errors.Is(err, models.ErrBadSpec) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v; want ErrBadSpec and %q", spec, err, want)
		}
	}
}

// FuzzSpec checks that any spec is opened or refused, and that a URL's password is shown in neither case.
func FuzzSpec(f *testing.F) {
	for _, seed := range []string{"llamacpp:%", "LlamaCpp: %, %", "vllm:m@%?key=1", "%", "lamacpp:%", "hf:a/b@main", `C:\a.gguf`, "replicate:a/b:c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		const password = "sesame"
		spec := strings.ReplaceAll(pattern, "%", "http://me:"+password+"@localhost:8080")
		client, err := models.OpenClient(spec, models.Options{}) // nothing is sent
		if (err == nil) != models.IsLLM(spec) || err != nil && !errors.Is(err, models.ErrBadSpec) {
			t.Fatalf("IsLLM is %v, and opening gives %v", models.IsLLM(spec), err)
		}
		if err == nil {
			client.Close()
		} else if strings.Contains(err.Error(), password) && !strings.Contains(pattern, password) {
			t.Errorf("the error is %q", err)
		}
	})
}
