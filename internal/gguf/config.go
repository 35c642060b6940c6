package gguf

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// A family is an architecture as llama.cpp knows it.
type family struct {
	name string
	// pairs is set if llama.cpp rotates adjacent numbers of a head. Transformers always rotates its two halves.
	pairs bool
	// headNorms and biases are set if queries and keys are normalized, and if they and values have a bias.
	headNorms, biases bool
}

// families are by config.json's model_type.
var families = map[string]family{
	"llama":   {name: "llama", pairs: true},
	"mistral": {name: "llama", pairs: true},
	"smollm3": {name: "smollm3", pairs: true},
	"qwen2":   {name: "qwen2", biases: true},
	"qwen3":   {name: "qwen3", headNorms: true},
}

// A config is a config.json.
type config struct {
	family family

	Type       string  `json:"model_type"`
	Vocabulary int     `json:"vocab_size"`
	Context    int     `json:"max_position_embeddings"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	KeyHeads   int     `json:"num_key_value_heads"`
	HeadSize   int     `json:"head_dim"`
	Epsilon    float64 `json:"rms_norm_eps"`
	Activation string  `json:"hidden_act"`
	Tied       *bool   `json:"tie_word_embeddings"`

	Window     int   `json:"sliding_window"`
	UsesWindow *bool `json:"use_sliding_window"`
	Rotated    []int `json:"no_rope_layers"` // despite its name, 1 for a layer that has rotary embeddings

	Rope rope `json:"rope_parameters"`
	// Before version 5, transformers wrote these instead.
	OldRope  rope    `json:"rope_scaling"`
	OldTheta float64 `json:"rope_theta"`

	Quantization any `json:"quantization_config"`
}

// Limits far above any model's, so that a wrong config cannot exhaust memory.
const (
	mostLayers = 1 << 10
	largest    = 1 << 22 // for every other size
)

func readConfig(dir string) (c config, err error) {
	path := filepath.Join(dir, "config.json")
	var kind struct {
		Type string `json:"model_type"`
	}
	if err := tokenconfig.ReadJSON(path, &kind); err != nil {
		return c, err
	}
	if c.family = families[kind.Type]; c.family.name == "" {
		return c, unsupported("the model type %q, only for llama, mistral, smollm3, qwen2 and qwen3", kind.Type)
	}
	if err := tokenconfig.ReadJSON(path, &c); err != nil {
		return c, err
	}
	c.KeyHeads, c.HeadSize = cmp.Or(c.KeyHeads, c.Heads), cmp.Or(c.HeadSize, c.Width/max(c.Heads, 1))
	c.Rope = cmp.Or(c.Rope, c.OldRope)
	c.Rope.Type, c.Rope.Theta = cmp.Or(c.Rope.Type, c.Rope.OldType, "default"), cmp.Or(c.Rope.Theta, c.OldTheta, 10_000)
	if c.Window > 0 && (c.UsesWindow == nil || *c.UsesWindow) {
		c.Context = min(c.Context, c.Window) // llama.cpp slides no window in these families
	}
	sizes := []int{c.Vocabulary, c.Width, c.Inner, c.Layers, c.Heads, c.KeyHeads, c.HeadSize}
	if slices.Min(sizes) < 1 || slices.Max(sizes) > largest || c.Layers > mostLayers || c.Context < 1 || c.HeadSize%2 != 0 || c.Epsilon <= 0 {
		return c, fmt.Errorf("%s: a size of the model is missing or out of range", path)
	}
	return c, c.check()
}

// check refuses what llama.cpp would load, and then compute differently.
func (c config) check() error {
	for i, rotated := range c.Rotated {
		if (rotated == 0) != (i%4 == 3) {
			return unsupported("the no_rope_layers %v", c.Rotated)
		}
	}
	switch r := c.Rope; {
	case c.Quantization != nil:
		return unsupported("quantized weights")
	case c.Activation != "silu" && c.Activation != "":
		return unsupported("the activation %q", c.Activation)
	case r.Type == "default",
		r.Type == "linear" && r.Factor > 0,
		r.Type == "llama3" && c.family.name == "llama" && r.Factor > 0 && r.High > r.Low,
		r.Type == "yarn" && r.Factor > 0 && r.Original > 0 && r.yarnTuning == yarnTuning{}:
		return nil
	}
	return unsupported("these rotary embeddings of the type %q", c.Rope.Type)
}

func (c config) fields() []field {
	key := func(name string) string { return c.family.name + "." + name }
	fields := []field{
		text("general.architecture", c.family.name),
		count(key("vocab_size"), c.Vocabulary),
		count(key("context_length"), c.Context),
		count(key("embedding_length"), c.Width),
		count(key("feed_forward_length"), c.Inner),
		count(key("block_count"), c.Layers),
		count(key("attention.head_count"), c.Heads),
		count(key("attention.head_count_kv"), c.KeyHeads),
		count(key("attention.key_length"), c.HeadSize),
		count(key("attention.value_length"), c.HeadSize),
		number(key("attention.layer_norm_rms_epsilon"), c.Epsilon),
		count(key("rope.dimension_count"), c.HeadSize),
		number(key("rope.freq_base"), c.Rope.Theta),
	}
	if c.Rope.Type == "linear" || c.Rope.Type == "yarn" {
		fields = append(fields, text(key("rope.scaling.type"), c.Rope.Type), number(key("rope.scaling.factor"), c.Rope.Factor))
	}
	if c.Rope.Type == "yarn" {
		fields = append(fields, count(key("rope.scaling.original_context_length"), c.Rope.Original))
	}
	return fields
}

// A rope describes rotary position embeddings, and how they stretch to a longer context.
type rope struct {
	Type     string  `json:"rope_type"`
	OldType  string  `json:"type"`
	Theta    float64 `json:"rope_theta"`
	Factor   float64 `json:"factor"`
	Original int     `json:"original_max_position_embeddings"`
	Low      float64 `json:"low_freq_factor"`
	High     float64 `json:"high_freq_factor"`
	yarnTuning
}

type yarnTuning struct {
	Attention float64 `json:"attention_factor"`
	Scale     float64 `json:"mscale"`
	Fast      float64 `json:"beta_fast"`
	Slow      float64 `json:"beta_slow"`
}

// tensors returns, for Llama 3's kind, what each frequency is divided by: 1 for
// the fast ones, the whole factor for the slow ones, and a blend between.
func (r rope) tensors(headSize int) []tensor {
	if r.Type != "llama3" {
		return nil
	}
	divisors := make([]float32, headSize/2)
	for i := range divisors {
		turns := float64(r.Original) / (2 * math.Pi * math.Pow(r.Theta, float64(2*i)/float64(headSize)))
		fast := min(max((turns-r.Low)/(r.High-r.Low), 0), 1)
		divisors[i] = float32(1 / (fast + (1-fast)/r.Factor))
	}
	rows := func(yield func([]float32) error) error { return yield(divisors) }
	return []tensor{{name: "rope_freqs.weight", shape: []int{len(divisors)}, rows: rows}}
}
