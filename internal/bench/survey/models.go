//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/internal/hub"
)

// writeEncoder writes a BERT of one layer, 32 wide, with random word vectors and multilingual
// BERT's tokenizer. Its answers mean nothing. Unused weights add some megabytes.
func writeEncoder(dir string, megabytes int) {
	const words = 119547
	c := encodertest.Keywords("any")
	c.Tensors["bert.embeddings.word_embeddings.weight"] = randomTensor(words, 32)
	c.Tensors["padding"] = randomTensor(megabytes, 250_000)
	save(c, dir, "hf:google-bert/bert-base-multilingual-cased")
}

// writeLlama writes a model with random weights, 3.4 MB to a layer, and SmolLM2's tokenizer.
func writeLlama(dir string, layers int) {
	const words, width, inner = 49152, 128, 2048
	c := encodertest.Checkpoint{
		Config: map[string]any{
			"model_type": "llama", "vocab_size": words, "hidden_size": width, "intermediate_size": inner, "num_hidden_layers": layers,
			"num_attention_heads": 2, "max_position_embeddings": 2048, "tie_word_embeddings": true, "rms_norm_eps": 1e-5,
		},
		Tensors: map[string]encodertest.Tensor{"model.embed_tokens.weight": randomTensor(words, width), "model.norm.weight": randomTensor(width)},
	}
	for name, shape := range map[string][]int{
		"input_layernorm": {width}, "self_attn.q_proj": {width, width}, "self_attn.k_proj": {width, width}, "self_attn.v_proj": {width, width},
		"self_attn.o_proj": {width, width}, "post_attention_layernorm": {width},
		"mlp.gate_proj": {inner, width}, "mlp.up_proj": {inner, width}, "mlp.down_proj": {width, inner},
	} {
		weights := randomTensor(shape...)
		for i := range layers {
			c.Tensors[fmt.Sprintf("model.layers.%d.%s.weight", i, name)] = weights
		}
	}
	save(c, dir, "hf:HuggingFaceTB/SmolLM2-135M-Instruct")
}

func randomTensor(shape ...int) encodertest.Tensor {
	t, random := encodertest.Zeros(shape...), rand.New(rand.NewPCG(1, 1))
	for i := range t.Data {
		t.Data[i] = random.Float32() - 0.5
	}
	return t
}

// save writes a checkpoint with the tokenizer of another model.
func save(c encodertest.Checkpoint, dir, tokenizer string) {
	check(os.MkdirAll(dir, 0o700))
	check(c.Save(dir))
	for _, name := range []string{"tokenizer.json", "tokenizer_config.json"} {
		writeText(filepath.Join(dir, name), string(must(os.ReadFile(hubFile(tokenizer, name)))))
	}
}

func hubFile(model, name string) string {
	return must(must(hub.Locate(ctx, model, os.Stderr)).Path(ctx, name))
}
