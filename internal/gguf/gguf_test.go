package gguf_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/gguf"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A folder is a model's files, by name.
type folder map[string]string

func (f folder) write(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range f {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

// with returns the folder with a text replaced in one file.
func (f folder) with(name, old, replacement string) folder {
	f = maps.Clone(f)
	f[name] = strings.Replace(f[name], old, replacement, 1)
	return f
}

// weights returns a safetensors file in which each tensor counts up from first.
func weights(first float32, shapes map[string][]int) string {
	header, data := map[string]any{}, []byte{}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		shape := shapes[name]
		start, size := len(data), 1
		for _, n := range shape {
			size *= n
		}
		for i := range size {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(first+float32(i)))
		}
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	text, _ := json.Marshal(header)
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(text)))) + string(text) + string(data)
}

const query = "base_model.model.model.layers.0.self_attn.q_proj"

func tiny() folder {
	shapes := map[string][]int{"model.embed_tokens.weight": {4, 4}, "model.norm.weight": {4}}
	for _, name := range []string{"self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
		shapes["model.layers.0."+name+"_proj.weight"] = []int{4, 4}
	}
	shapes["model.layers.0.input_layernorm.weight"], shapes["model.layers.0.post_attention_layernorm.weight"] = []int{4}, []int{4}
	return folder{
		"config.json": `{"model_type": "llama", "vocab_size": 4, "hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1,
			"num_attention_heads": 1, "max_position_embeddings": 64, "rms_norm_eps": 1e-5, "tie_word_embeddings": true, "rope_scaling": null}`,
		"tokenizer.json": `{"added_tokens": [{"id": 2, "content": "</s>", "special": true}], "pre_tokenizer": {"type": "ByteLevel"},
			"model": {"type": "BPE", "vocab": {"a": 0, "aa": 1}, "merges": [["a", "a"]]}}`,
		"tokenizer_config.json":     `{"eos_token": "</s>"}`,
		"model.safetensors":         weights(0, shapes),
		"adapter_config.json":       `{"peft_type": "LORA", "r": 1, "lora_alpha": 2, "rank_pattern": {}}`,
		"adapter_model.safetensors": weights(1, map[string][]int{query + ".lora_A.weight": {1, 4}, query + ".lora_B.weight": {4, 1}}),
	}
}

// convert writes model.gguf and adapter.gguf in the folder.
func convert(ctx context.Context, dir string) error {
	c, err := gguf.New(dir)
	if err != nil {
		return err
	}
	return errors.Join(c.WriteModel(ctx, filepath.Join(dir, "model.gguf"), dir), c.WriteAdapter(ctx, filepath.Join(dir, "adapter.gguf"), dir))
}

func TestAnAdaptersQueriesFollowTheModelsOrder(t *testing.T) {
	for kind, want := range map[string][]float32{"llama": {1, 3, 2, 4}, "qwen2": {1, 2, 3, 4}} {
		dir := tiny().with("config.json", "llama", kind).write(t)
		c, err := gguf.New(dir)
		must(t, err)
		path := filepath.Join(dir, "adapter.gguf")
		must(t, c.WriteAdapter(t.Context(), path, dir))
		file, err := os.ReadFile(path)
		must(t, err)
		last, err := binary.Append(nil, binary.LittleEndian, append(want, 0, 0, 0, 0)) // with its padding
		must(t, err)
		if !bytes.HasSuffix(file, last) || len(file)%32 != 0 || !gguf.IsAdapter(file) {
			t.Errorf("%s: the file is %q, want an adapter that ends in %v", kind, file, want)
		}
	}
}

func TestAModelIsNoAdapter(t *testing.T) {
	dir := tiny().write(t)
	must(t, convert(t.Context(), dir))
	file, err := os.ReadFile(filepath.Join(dir, "model.gguf"))
	must(t, err)
	if !bytes.HasPrefix(file, []byte("GGUF")) || !bytes.Contains(file, []byte("[PAD3]")) || gguf.IsAdapter(file) {
		t.Errorf("the file is %q", file)
	}
}

func TestWhatCannotBeConvertedIsRefused(t *testing.T) {
	only := func(name, content string) folder { return tiny().with(name, tiny()[name], content) }
	for _, c := range []struct {
		files       folder
		want        string
		unsupported bool
	}{
		{tiny().with("config.json", "llama", "gemma3"), `model type "gemma3"`, true},
		{tiny().with("config.json", "null", `{"type": "dynamic"}`), `"dynamic"`, true},
		{tiny().with("config.json", "null", `null, "quantization_config": {}`), "quantized", true},
		{tiny().with("config.json", "null", `null, "no_rope_layers": [0]`), "no_rope_layers", true},
		{tiny().with("tokenizer.json", "ByteLevel", "Whitespace"), "Whitespace", true},
		{tiny().with("tokenizer.json", "BPE", "Unigram"), "Unigram", true},
		{tiny().with("adapter_config.json", "{}", `{"q_proj": 2}`), "one rank", true},
		{tiny().with("adapter_model.safetensors", "lora_A", "dora_A"), "dora_A", true},
		{tiny().with("model.safetensors", "gate_proj", "gale_proj"), "gale_proj", true},
		{tiny().with("config.json", `"num_hidden_layers": 1`, `"num_hidden_layers": 2`), "lack the tensor model.layers.1.", false},
		{tiny().with("config.json", "true", "false"), "lack the tensor lm_head", false},
		{tiny().with("config.json", `"vocab_size": 4`, `"vocab_size": 2`), "has 2 embeddings", false},
		{tiny().with("config.json", `"vocab_size": 4`, `"vocab_size": 5`), "needs [5 4]", false},
		{tiny().with("config.json", `"hidden_size": 4,`, ""), "missing or out of range", false},
		{only("model.safetensors.index.json", `{"weight_map": {"a": "../other"}}`), "outside the model's folder", false},
		{only("adapter_model.safetensors", weights(float32(math.NaN()), map[string][]int{query + ".lora_A.weight": {1, 4}})), "NaN", false},
	} {
		dir := c.files.write(t)
		err := convert(t.Context(), dir)
		if !strings.Contains(fmt.Sprint(err), c.want) || errors.Is(err, errors.ErrUnsupported) != c.unsupported {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if written, _ := filepath.Glob(filepath.Join(dir, "*.gguf")); len(written) > 1 {
			t.Errorf("%s: it left %v", c.want, written)
		}
	}
}

func FuzzConvert(f *testing.F) {
	files := tiny()
	f.Add(files["config.json"], files["tokenizer.json"], files["adapter_config.json"])
	f.Fuzz(func(t *testing.T, config, tokenizer, adapter string) {
		files := tiny()
		files["config.json"], files["tokenizer.json"], files["adapter_config.json"] = config, tokenizer, adapter
		dir := files.write(t)
		if convert(t.Context(), dir) == nil {
			_, err := os.Stat(filepath.Join(dir, "model.gguf"))
			must(t, err)
		}
	})
}
