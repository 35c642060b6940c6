// Package encodertest writes tiny encoder checkpoints, for tests that download nothing.
package encodertest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Checkpoint is the files of a model.
type Checkpoint struct {
	Config  map[string]any
	Words   []string // the vocabulary, after [UNK], [PAD], [CLS] and [SEP]
	Tensors map[string]Tensor
}

// A Tensor is a shape, and the numbers that fill it.
type Tensor struct {
	Shape []int
	Data  []float32
}

// Zeros returns a tensor of the given shape.
func Zeros(shape ...int) Tensor {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return Tensor{shape, make([]float32, size)}
}

// Write saves c in a folder that lasts as long as the test, and returns its path.
func (c Checkpoint) Write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := c.Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Save writes the files of c into a folder.
func (c Checkpoint) Save(dir string) error {
	header, data := map[string]any{}, []byte{}
	for _, name := range slices.Sorted(maps.Keys(c.Tensors)) {
		from := len(data)
		for _, v := range c.Tensors[name].Data {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		}
		header[name] = map[string]any{"dtype": "F32", "shape": c.Tensors[name].Shape, "data_offsets": []int{from, len(data)}}
	}
	index, _ := json.Marshal(header) // it has nothing that could fail
	config, err := json.Marshal(c.Config)
	for name, content := range map[string][]byte{
		"config.json":           config,
		"model.safetensors":     slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index, data),
		"tokenizer_config.json": []byte(`{"do_lower_case":true,"tokenizer_class":"BertTokenizer"}`),
		"vocab.txt":             []byte(strings.Join(append([]string{"[UNK]", "[PAD]", "[CLS]", "[SEP]"}, c.Words...), "\n")),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return err
}

// Keywords returns a BERT that ignores the question. Its answer is whichever of
// some lower-case words comes first in the list, and without any it abstains.
func Keywords(words ...string) Checkpoint {
	const width, layer = 32, "bert.encoder.layer.0."
	c := Checkpoint{
		Config: map[string]any{
			"model_type": "bert", "architectures": []string{"BertForQuestionAnswering"}, "hidden_size": width,
			"intermediate_size": width, "num_attention_heads": 2, "num_hidden_layers": 1, "max_position_embeddings": 512,
		},
		Words: words,
		Tensors: map[string]Tensor{
			"bert.embeddings.word_embeddings.weight":     Zeros(4+len(words), width),
			"bert.embeddings.position_embeddings.weight": Zeros(512, width),
			"qa_outputs.weight":                          Zeros(2, width),
			"qa_outputs.bias":                            Zeros(2),
		},
	}
	for _, name := range []string{
		"attention.self.query", "attention.self.key", "attention.self.value",
		"attention.output.dense", "intermediate.dense", "output.dense",
	} {
		c.Tensors[layer+name+".weight"], c.Tensors[layer+name+".bias"] = Zeros(width, width), Zeros(width)
	}
	for _, name := range []string{"bert.embeddings.", layer + "attention.output.", layer + "output."} {
		c.Tensors[name+"LayerNorm.weight"] = Tensor{[]int{width}, slices.Repeat([]float32{1}, width)}
		c.Tensors[name+"LayerNorm.bias"] = Zeros(width)
	}
	// The layer changes nothing, so each token that can be an answer gets a
	// dimension of its own, and the head a weight for that.
	const cls = 2
	favour := func(id, dimension int, weight float32) {
		c.Tensors["bert.embeddings.word_embeddings.weight"].Data[id*width+dimension] = 1
		c.Tensors["qa_outputs.weight"].Data[dimension], c.Tensors["qa_outputs.weight"].Data[width+dimension] = weight, weight
	}
	favour(cls, 0, 1.2)
	for i := range words {
		favour(4+i, 1+i, 2-0.02*float32(i))
	}
	return c
}

// Chooser returns a BERT with a multiple-choice head, which prefers the option that holds a word.
func Chooser(word string) Checkpoint {
	c := Keywords(word)
	c.Config["architectures"] = []string{"BertForMultipleChoice"}
	delete(c.Tensors, "qa_outputs.weight")
	delete(c.Tensors, "qa_outputs.bias")
	// Even attention carries the word's dimension to the first token, and the pooler passes it on.
	const width, dimension = 32, 1
	c.Tensors["bert.pooler.dense.weight"], c.Tensors["bert.pooler.dense.bias"] = Zeros(width, width), Zeros(width)
	c.Tensors["classifier.weight"], c.Tensors["classifier.bias"] = Zeros(1, width), Zeros(1)
	for _, name := range []string{"encoder.layer.0.attention.self.value", "encoder.layer.0.attention.output.dense", "pooler.dense"} {
		c.Tensors["bert."+name+".weight"].Data[dimension*width+dimension] = 1
	}
	c.Tensors["classifier.weight"].Data[dimension] = 1
	return c
}
