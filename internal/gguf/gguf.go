// Package gguf turns a Hugging Face language model, or a LoRA adapter that peft
// saved, into a file for llama.cpp. It knows the Llama, Mistral, SmolLM3, Qwen2
// and Qwen3 architectures.
package gguf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// A Converter writes files for one model, and for whatever is trained from it.
type Converter struct {
	config config
	fields []field // the architecture and the vocabulary
}

// New reads the config and the tokenizer in a model's folder, but no weights.
// The error answers [errors.ErrUnsupported] for a model of a kind that it does not know.
func New(dir string) (*Converter, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	vocabulary, err := readVocabulary(dir, config.Vocabulary)
	if err != nil {
		return nil, err
	}
	return &Converter{config, slices.Concat(config.fields(), vocabulary)}, nil
}

// Convert writes a whole model from a folder or from the Hub. It downloads the
// weights only once it knows that it can convert them.
func Convert(ctx context.Context, path string, model *hub.Files) error {
	fetch := func(name string) (string, error) { return model.Path(ctx, name) }
	if _, err := fetch("config.json"); err != nil {
		return err
	}
	if err := tokenconfig.Fetch(fetch); err != nil {
		return err
	}
	c, err := New(model.Dir())
	if err != nil {
		return err
	}
	names, err := weightFiles(fetch)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := fetch(name); err != nil {
			return err
		}
	}
	return c.WriteModel(ctx, path, model.Dir())
}

// unsupported is the error for what only llama.cpp's own converters can do.
func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: cannot write GGUF for %s; use llama.cpp's convert_hf_to_gguf.py or convert_lora_to_gguf.py",
		errors.ErrUnsupported, fmt.Sprintf(format, args...))
}

// WriteModel writes a whole model with the weights in dir, which is the model's
// own folder or a checkpoint of it. Matrices are stored as float16.
func (c *Converter) WriteModel(ctx context.Context, path, dir string) error {
	names, err := weightFiles(func(name string) (string, error) { return filepath.Join(dir, name), nil })
	if err != nil {
		return err
	}
	weights, err := openWeights(dir, names...)
	if err != nil {
		return err
	}
	defer weights.close()

	tensors, places := c.config.Rope.tensors(c.config.HeadSize), c.config.places()
	for _, source := range weights.tensors {
		if strings.HasSuffix(source.Name, ".inv_freq") { // older files store what the config implies
			continue
		}
		p, known := places[source.Name]
		if !known {
			return unsupported("a %s model with the tensor %s", c.config.Type, source.Name)
		}
		t, err := p.fill(source)
		if err != nil {
			return err
		}
		t.half = len(t.shape) == 2
		tensors = append(tensors, t)
		delete(places, source.Name)
	}
	for name, p := range places {
		if !p.optional {
			return fmt.Errorf("the weights in %s lack the tensor %s", dir, name)
		}
	}
	const mostlyFloat16 = 1
	return writeFile(ctx, path, slices.Concat([]field{text("general.type", "model"), count("general.file_type", mostlyFloat16)}, c.fields), tensors)
}

// WriteAdapter writes the LoRA adapter in dir, for llama-server's --lora.
func (c *Converter) WriteAdapter(ctx context.Context, path, dir string) error {
	var lora struct {
		Type   string             `json:"peft_type"`
		Rank   int                `json:"r"`
		Alpha  float64            `json:"lora_alpha"`
		Rooted bool               `json:"use_rslora"`
		Ranks  map[string]float64 `json:"rank_pattern"`
		Alphas map[string]float64 `json:"alpha_pattern"`
	}
	if err := tokenconfig.ReadJSON(filepath.Join(dir, "adapter_config.json"), &lora); err != nil {
		return err
	}
	if lora.Type != "LORA" || lora.Rank < 1 || lora.Alpha <= 0 || len(lora.Ranks)+len(lora.Alphas) > 0 {
		return unsupported("an adapter that is not LoRA with one rank and one alpha")
	}
	if lora.Rooted { // it divides by the root of the rank, and llama.cpp by the rank
		lora.Alpha *= math.Sqrt(float64(lora.Rank))
	}
	weights, err := openWeights(dir, "adapter_model.safetensors")
	if err != nil {
		return err
	}
	defer weights.close()

	var tensors []tensor
	places := c.config.adapterPlaces(lora.Rank)
	for _, source := range weights.tensors {
		p, known := places[source.Name]
		if !known {
			return unsupported("an adapter with the tensor %s", source.Name)
		}
		t, err := p.fill(source)
		if err != nil {
			return err
		}
		tensors = append(tensors, t)
	}
	return writeFile(ctx, path, []field{
		text("general.architecture", c.config.family.name), adapterField,
		text("adapter.type", "lora"), number("adapter.lora.alpha", lora.Alpha),
	}, tensors)
}
