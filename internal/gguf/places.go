package gguf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/internal/safetensors"
)

// A place is where one of transformers' tensors goes in a GGUF file.
type place struct {
	name     string
	shape    []int
	head     int // if not 0, the halves of each run of that many rows are interleaved
	optional bool
}

// places returns the places of a model's tensors, by transformers' names.
func (c config) places() map[string]place {
	tied := c.Tied == nil && c.Type == "smollm3" || c.Tied != nil && *c.Tied
	places := map[string]place{
		"model.embed_tokens.weight": {name: "token_embd.weight", shape: []int{c.Vocabulary, c.Width}},
		"model.norm.weight":         {name: "output_norm.weight", shape: []int{c.Width}},
		"lm_head.weight":            {name: "output.weight", shape: []int{c.Vocabulary, c.Width}, optional: tied},
	}
	queries, keys, head := c.Heads*c.HeadSize, c.KeyHeads*c.HeadSize, 0
	if c.family.pairs {
		head = c.HeadSize
	}
	layer := map[string]place{
		"input_layernorm.weight":          {name: "attn_norm.weight", shape: []int{c.Width}},
		"self_attn.q_proj.weight":         {name: "attn_q.weight", shape: []int{queries, c.Width}, head: head},
		"self_attn.k_proj.weight":         {name: "attn_k.weight", shape: []int{keys, c.Width}, head: head},
		"self_attn.v_proj.weight":         {name: "attn_v.weight", shape: []int{keys, c.Width}},
		"self_attn.o_proj.weight":         {name: "attn_output.weight", shape: []int{c.Width, queries}},
		"post_attention_layernorm.weight": {name: "ffn_norm.weight", shape: []int{c.Width}},
		"mlp.gate_proj.weight":            {name: "ffn_gate.weight", shape: []int{c.Inner, c.Width}},
		"mlp.up_proj.weight":              {name: "ffn_up.weight", shape: []int{c.Inner, c.Width}},
		"mlp.down_proj.weight":            {name: "ffn_down.weight", shape: []int{c.Width, c.Inner}},
	}
	if c.family.biases {
		layer["self_attn.q_proj.bias"] = place{name: "attn_q.bias", shape: []int{queries}}
		layer["self_attn.k_proj.bias"] = place{name: "attn_k.bias", shape: []int{keys}}
		layer["self_attn.v_proj.bias"] = place{name: "attn_v.bias", shape: []int{keys}}
	}
	if c.family.headNorms {
		layer["self_attn.q_norm.weight"] = place{name: "attn_q_norm.weight", shape: []int{c.HeadSize}}
		layer["self_attn.k_norm.weight"] = place{name: "attn_k_norm.weight", shape: []int{c.HeadSize}}
	}
	for i := range c.Layers {
		for name, p := range layer {
			p.name = fmt.Sprintf("blk.%d.%s", i, p.name)
			places[fmt.Sprintf("model.layers.%d.%s", i, name)] = p
		}
	}
	return places
}

// adapterPlaces returns the places of the two factors that may be added to each matrix of a layer.
func (c config) adapterPlaces(rank int) map[string]place {
	places := map[string]place{}
	for name, p := range c.places() {
		if module, ok := strings.CutSuffix(name, "_proj.weight"); ok {
			module = "base_model.model." + module + "_proj"
			places[module+".lora_A.weight"] = place{name: p.name + ".lora_a", shape: []int{rank, p.shape[1]}, optional: true}
			places[module+".lora_B.weight"] = place{name: p.name + ".lora_b", shape: []int{p.shape[0], rank}, head: p.head, optional: true}
		}
	}
	return places
}

// arrange puts each tensor in its place, and uses the places up.
func arrange(sources []safetensors.Tensor, places map[string]place) (tensors []tensor, _ error) {
	for _, source := range sources {
		if strings.HasSuffix(source.Name, ".inv_freq") { // older files store what the config implies
			continue
		}
		p, known := places[source.Name]
		if !known {
			return nil, unsupported("weights with the tensor %s", source.Name)
		}
		t, err := p.fill(source)
		if err != nil {
			return nil, err
		}
		tensors = append(tensors, t)
		delete(places, source.Name)
	}
	for name, p := range places {
		if !p.optional {
			return nil, fmt.Errorf("the weights lack the tensor %s", name)
		}
	}
	return tensors, nil
}

// fill returns the tensor that has the source's numbers in this place.
func (p place) fill(source safetensors.Tensor) (tensor, error) {
	if !slices.Equal(source.Shape, p.shape) {
		return tensor{}, fmt.Errorf("the tensor %s has the shape %v, but the model's config needs %v", source.Name, source.Shape, p.shape)
	}
	height, width := 1, p.shape[len(p.shape)-1]
	if len(p.shape) == 2 {
		height = p.shape[0]
	}
	run := max(p.head, 1)
	rows := func(yield func([]float32) error) error {
		numbers := make([]float32, run*width)
		row := func(i int) []float32 { return numbers[(2*i%run+2*i/run)*width:] }
		for first := 0; first < height; first += run {
			if err := source.ReadRows(width, first, run, row); err != nil {
				return err
			}
			if err := yield(numbers); err != nil {
				return err
			}
		}
		return nil
	}
	return tensor{name: p.name, shape: p.shape, rows: rows}, nil
}
