package models

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/anthropic"
	"github.com/spanqa/spanqa/backends/cohere"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/backends/ollama"
	"github.com/spanqa/spanqa/backends/openai"
	"github.com/spanqa/spanqa/backends/replicate"
)

// An opener makes a driver from what follows the colon in a spec.
type opener func(name string, options Options) backends.Driver

// schemes are the kinds of language model.
var schemes = []struct {
	prefix, takes string
	open          opener
}{
	{"llamacpp", "URL", openLlamaCpp},
	{"gguf", "FILE", func(file string, o Options) backends.Driver { return llamacpp.Open(file, o.LlamaCpp) }},
	{"vllm", "NAME@URL", openVLLM},
	{"ollama", "NAME", func(name string, o Options) backends.Driver { return ollama.New(name, o.Ollama) }},
	{"openai", "NAME", func(name string, o Options) backends.Driver { return openai.New(name, o.OpenAI) }},
	{"anthropic", "NAME", func(name string, o Options) backends.Driver { return anthropic.New(name, o.Anthropic) }},
	{"cohere", "NAME", func(name string, o Options) backends.Driver { return cohere.New(name, o.Cohere) }},
	{"replicate", "OWNER/NAME", func(name string, o Options) backends.Driver { return replicate.New(name, o.Replicate) }},
}

// ErrBadSpec is wrapped by the error for a spec that cannot name a model of the kind that is needed.
var ErrBadSpec = errors.New("unknown model")

// Check returns an [ErrBadSpec] if a spec has none of the known forms.
func Check(spec string) error {
	_, _, err := parse(spec)
	return err
}

// IsLLM reports whether a spec names a language model, and not an encoder.
func IsLLM(spec string) bool {
	open, _, _ := parse(spec)
	return open != nil
}

// parse returns no opener for an encoder. It never quotes a URL, which may hold a password.
func parse(spec string) (open opener, name string, err error) {
	if info, err := os.Stat(spec); err == nil && info.IsDir() {
		return nil, spec, nil
	}
	prefix, name, prefixed := strings.Cut(spec, ":")
	for _, s := range schemes {
		if strings.EqualFold(strings.TrimSpace(prefix), s.prefix) {
			if name = strings.TrimSpace(name); name == "" || s.prefix == "vllm" && !namesVLLM(name) {
				return nil, "", fmt.Errorf("%w: write %s:%s", ErrBadSpec, s.prefix, s.takes)
			}
			return s.open, name, nil
		}
	}
	const drive = len("C")
	switch {
	case strings.HasPrefix(name, "//"):
		return nil, "", fmt.Errorf("%w: for a llama-server, write llamacpp: before its URL", ErrBadSpec)
	case strings.EqualFold(prefix, "hf"):
		return nil, spec, nil
	case strings.HasSuffix(strings.ToLower(spec), ".gguf"):
		return parse("gguf:" + spec)
	case !prefixed || len(prefix) == drive && !strings.Contains(name, "://"):
		return nil, spec, nil
	}
	return nil, "", fmt.Errorf("%w: %q is no kind of model; write hf:OWNER/NAME, a folder, %s", ErrBadSpec, prefix+":", llmForms())
}

func llmForms() string {
	forms := make([]string, len(schemes))
	for i, s := range schemes {
		forms[i] = s.prefix + ":" + s.takes
	}
	return strings.Join(forms, ", ")
}
