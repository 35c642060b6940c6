package train

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/encodertest"
)

// A tinyLlama has one layer of random weights, and a token for each byte.
type tinyLlama struct {
	kind     string // config.json's model_type, if not llama
	template string
	addsBOS  bool
}

// tinyAdded are its tokens from 257 on. The last is not a special one.
var tinyAdded = []string{"<s>", "</s>", "<|im_start|>", "<|im_end|>", "<think>"}

func (m tinyLlama) write(t *testing.T) string {
	t.Helper()
	const width, size = 64, 262
	random, tensors := rand.New(rand.NewPCG(1, 2)), map[string]encodertest.Tensor{}
	add := func(name string, mean, spread float64, shape ...int) {
		tensor := encodertest.Zeros(shape...)
		for i := range tensor.Data {
			tensor.Data[i] = float32(mean + spread*random.NormFloat64())
		}
		tensors[name+".weight"] = tensor
	}
	add("model.embed_tokens", 0, 0.3, size, width)
	add("lm_head", 0, 0.3, size, width)
	for _, name := range []string{"norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"} {
		add("model."+name, 1, 0, width)
	}
	for _, name := range []string{"self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
		add("model.layers.0."+name+"_proj", 0, 0.05, width, width)
	}
	config := map[string]any{
		"model_type": "llama", "vocab_size": size, "hidden_size": width, "intermediate_size": width, "num_hidden_layers": 1,
		"num_attention_heads": 2, "max_position_embeddings": 1024, "rms_norm_eps": 1e-5, "bos_token_id": 257, "eos_token_id": 258,
	}
	if m.kind != "" {
		config["model_type"] = m.kind
	}
	dir := encodertest.Checkpoint{Config: config, Tensors: tensors}.Write(t)

	settings := map[string]any{"bos_token": "<s>", "eos_token": "</s>", "add_bos_token": m.addsBOS, "chat_template": m.template}
	for name, value := range map[string]any{"tokenizer.json": byteTokenizer(), "tokenizer_config.json": settings} {
		data, _ := json.Marshal(value)
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func byteTokenizer() map[string]any {
	vocabulary, unprintable := map[string]int{"ĀĀ": 256}, rune(256)
	for b := range rune(256) {
		spelling := b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			spelling, unprintable = unprintable, unprintable+1
		}
		vocabulary[string(spelling)] = int(b)
	}
	var added []any
	for i, token := range tinyAdded {
		added = append(added, map[string]any{"id": 257 + i, "content": token, "special": token != "<think>"})
	}
	byteLevel := map[string]any{"type": "ByteLevel", "add_prefix_space": false}
	return map[string]any{
		"added_tokens": added, "pre_tokenizer": byteLevel, "decoder": byteLevel,
		"model": map[string]any{"type": "BPE", "vocab": vocabulary, "merges": []string{"Ā Ā"}},
	}
}

// rowMaker returns what a job with these options makes its rows with.
func (m tinyLlama) rowMaker(t *testing.T, o Options) rowMaker {
	t.Helper()
	var err error
	if o.Task, o.Settings, err = o.choose(); err != nil {
		t.Fatal(err)
	}
	o.Base = m.write(t)
	rowsOf, err := (&Trainer{options: o}).openRowMaker(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rowsOf
}

// spell writes a tinyLlama's rows, with ¦ where the loss begins, and an added token in braces.
func spell(rows []row) (texts []string) {
	for _, r := range rows {
		var text strings.Builder
		for i, id := range r.IDs[0] {
			if r.Labels[i] == id && (i == 0 || r.Labels[i-1] != r.IDs[0][i-1]) {
				text.WriteString("¦")
			}
			if id < 256 {
				text.WriteByte(byte(id))
			} else {
				fmt.Fprintf(&text, "{%s}", strings.Trim(tinyAdded[id-257], "<|>"))
			}
		}
		texts = append(texts, text.String())
	}
	return texts
}
