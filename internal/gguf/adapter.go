package gguf

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// An adapter is one of LoRA, as peft saved it. It adds alpha/rank times B·A to a matrix.
type adapter struct {
	*weights
	rank    int
	alpha   float64
	factors []tensor
}

func (c *Converter) openAdapter(dir string) (*adapter, error) {
	var lora struct {
		Type   string             `json:"peft_type"`
		Rank   int                `json:"r"`
		Alpha  float64            `json:"lora_alpha"`
		Rooted bool               `json:"use_rslora"`
		Ranks  map[string]float64 `json:"rank_pattern"`
		Alphas map[string]float64 `json:"alpha_pattern"`
	}
	if err := tokenconfig.ReadJSON(filepath.Join(dir, "adapter_config.json"), &lora); err != nil {
		return nil, err
	}
	if lora.Type != "LORA" || lora.Rank < 1 || lora.Alpha <= 0 || len(lora.Ranks)+len(lora.Alphas) > 0 {
		return nil, unsupported("an adapter that is not LoRA with one rank and one alpha")
	}
	if lora.Rooted { // it divides by the root of the rank
		lora.Alpha *= math.Sqrt(float64(lora.Rank))
	}
	weights, err := openWeights(dir, "adapter_model.safetensors")
	if err != nil {
		return nil, err
	}
	factors, err := arrange(weights.tensors, c.config.adapterPlaces(lora.Rank))
	if err != nil {
		weights.close()
		return nil, err
	}
	return &adapter{weights, lora.Rank, lora.Alpha, factors}, nil
}

// WriteAdapter writes the LoRA adapter in dir, for llama-server's --lora.
func (c *Converter) WriteAdapter(ctx context.Context, path, dir string) error {
	a, err := c.openAdapter(dir)
	if err != nil {
		return err
	}
	defer a.close()
	return writeFile(ctx, path, []field{
		text("general.architecture", c.config.family.name), adapterField,
		text("adapter.type", "lora"), number("adapter.lora.alpha", a.alpha),
	}, a.factors)
}

// WriteMerged writes the whole model in dir with an adapter added to its weights.
func (c *Converter) WriteMerged(ctx context.Context, path, dir, adapterDir string) error {
	a, err := c.openAdapter(adapterDir)
	if err != nil {
		return err
	}
	defer a.close()
	return c.writeModel(ctx, path, dir, a.addTo)
}

// addTo returns one of the model's tensors as the adapter changes it.
func (a *adapter) addTo(t tensor) tensor {
	if !slices.ContainsFunc(a.factors, func(f tensor) bool { return strings.HasPrefix(f.name, t.name) }) {
		return t
	}
	plain, width, scale := t.rows, t.shape[1], float32(a.alpha)/float32(a.rank)
	t.rows = func(yield func([]float32) error) error {
		down, err := a.read(t.name + ".lora_a")
		if err != nil {
			return err
		}
		up, err := a.read(t.name + ".lora_b")
		if err != nil {
			return err
		}
		return plain(func(rows []float32) error {
			for row := range slices.Chunk(rows, width) {
				for k, weight := range up[:a.rank] {
					addScaled(row, scale*weight, down[k*width:])
				}
				up = up[a.rank:]
			}
			return yield(rows)
		})
	}
	return t
}

func addScaled(to []float32, scale float32, x []float32) {
	for i, value := range x[:len(to)] {
		to[i] += scale * value
	}
}

func (a *adapter) read(name string) (numbers []float32, err error) {
	i := slices.IndexFunc(a.factors, func(f tensor) bool { return f.name == name })
	if i < 0 {
		return nil, fmt.Errorf("the adapter lacks the factor %s", name)
	}
	err = a.factors[i].rows(func(rows []float32) error {
		numbers = append(numbers, rows...)
		return nil
	})
	return numbers, err
}
