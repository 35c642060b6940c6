package models_test

import (
	"errors"
	"testing"

	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/prompt/chat"
	"github.com/spanqa/spanqa/qa/models"
)

func TestSeveralURLsAreAPool(t *testing.T) {
	for spec, want := range map[string]string{
		"llamacpp:a:1,":                           "llamacpp:http://a:1",
		"llamacpp:me:secret@b:2, a:1":             "pool of llamacpp:http://a:1, llamacpp:http://b:2",
		"vllm:org/m@a:1":                          "openai:org/m at http://a:1/v1",
		"vllm:m@https://a/v1/,me:secret@b:2?k=v9": "pool of openai:m at http://b:2/v1, openai:m at https://a/v1",
	} {
		client, err := models.OpenClient(spec, models.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if client.Name() != want {
			t.Errorf("%s is %q, want %q", spec, client.Name(), want)
		}
	}
	for _, spec := range []string{"vllm:a:1", "vllm:m@", "vllm:http://me:secret@a:1"} {
		if err := models.Check(spec); !errors.Is(err, models.ErrBadSpec) {
			t.Errorf("%s: got %v, want ErrBadSpec", spec, err)
		}
	}
}

func TestAPoolOfLlamaServersTakesATemplate(t *testing.T) {
	template, err := chat.Open("chatml")
	if err != nil {
		t.Fatal(err)
	}
	options := models.Options{LlamaCpp: llamacpp.Options{Template: template}}
	if _, err := models.OpenClient("llamacpp:a:1,b:2", options); err != nil {
		t.Error(err)
	}
	if _, err := models.OpenClient("vllm:m@a:1,b:2", options); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v, want ErrUnsupported", err)
	}
}
