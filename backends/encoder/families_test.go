package encoder

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/kernel"
)

type settings = map[string]any

func with(base, changes settings) settings {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

// tinyConfigs returns a small model of each family and head, by name.
func tinyConfigs() map[string]settings {
	bert := settings{
		"vocab_size": 50, "hidden_size": 32, "intermediate_size": 80, "num_attention_heads": 2,
		"num_hidden_layers": 2, "max_position_embeddings": 130, "pad_token_id": 1,
	}
	deberta := with(bert, settings{
		"model_type": "deberta-v2", "relative_attention": true, "share_att_key": true, "position_buckets": 16,
		"pos_att_type": "p2c|c2p", "norm_rel_ebd": "layer_norm", "position_biased_input": false,
	})
	configs := map[string]settings{}
	for class, config := range map[string]settings{
		"Bert":       with(bert, settings{"model_type": "bert"}),
		"Roberta":    with(bert, settings{"model_type": "roberta", "layer_norm_eps": 1e-2}),
		"XLMRoberta": with(bert, settings{"model_type": "xlm-roberta", "type_vocab_size": 1}),
		"Electra":    with(bert, settings{"model_type": "electra", "embedding_size": 16}),
		"DebertaV2":  deberta,
		"DistilBert": {
			"model_type": "distilbert", "vocab_size": 50, "dim": 32, "hidden_dim": 64, "n_heads": 1, "n_layers": 2,
			"max_position_embeddings": 128,
		},
	} {
		for _, task := range []string{"ForQuestionAnswering", "ForMultipleChoice"} {
			configs[class+task] = with(config, settings{"architectures": []string{class + task}})
		}
	}
	configs["odd sizes"] = with(configs["BertForQuestionAnswering"],
		settings{"hidden_size": 39, "num_attention_heads": 3, "intermediate_size": 70, "hidden_act": "gelu_new"})
	configs["convolution"] = with(configs["DebertaV2ForQuestionAnswering"],
		settings{"conv_kernel_size": 3, "conv_act": "gelu", "num_attention_heads": 4})
	return configs
}

// The tiny input is longer than a panel, and holds no special token.
var tinyQuestion, tinyPassage = tinyIDs(7, 5), tinyIDs(63, 11)

func tinyIDs(n, step int) (ids []int32) {
	for i := range n {
		ids = append(ids, int32(4+i*step%46))
	}
	return ids
}

// A golden is what transformers made of a config.
type golden struct {
	Shapes map[string][]int `json:"shapes"`
	Logits []float32        `json:"logits"`
}

const goldenFile = "testdata/families.json"

func readGoldens(t *testing.T) (goldens map[string]golden) {
	t.Helper()
	data, err := os.ReadFile(goldenFile)
	if err == nil {
		err = json.Unmarshal(data, &goldens)
	}
	if err != nil {
		t.Fatal(err)
	}
	return goldens
}

// tinyCheckpoint has the weights that testdata/oracle.py gives a model.
func tinyCheckpoint(config settings, shapes map[string][]int) encodertest.Checkpoint {
	c := encodertest.Checkpoint{Config: config, Tensors: map[string]encodertest.Tensor{}}
	for i := range 46 {
		c.Words = append(c.Words, fmt.Sprint("word", i))
	}
	for name, shape := range shapes {
		c.Tensors[name] = encodertest.Zeros(shape...)
		for i := range c.Tensors[name].Data {
			x := (uint32(i) + crc32.ChecksumIEEE([]byte(name))) * 2654435761
			weight := (float32((x^x>>15)*2246822519>>24)/128 - 1) / 4
			if strings.HasSuffix(strings.ToLower(name), "norm.weight") {
				weight++
			}
			c.Tensors[name].Data[i] = weight
		}
	}
	return c
}

func tiny(t *testing.T, name string) encodertest.Checkpoint {
	return tinyCheckpoint(tinyConfigs()[name], readGoldens(t)[name].Shapes)
}

// openOn opens a model without the check of int8, which an untrained one has no reason to pass.
func openOn(t *testing.T, spec string, formats precisions) *Model {
	t.Helper()
	files, err := hub.Locate(t.Context(), spec, nil)
	if err != nil {
		t.Fatal(err)
	}
	m, err := fetch(t.Context(), files)
	if err == nil {
		err = m.load(t.Context(), formats)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

func allLogits(t *testing.T, m *Model, first, second []int32) []float32 {
	t.Helper()
	if m.Task() == Choice {
		logit, err := m.ChoiceLogit(t.Context(), first, second)
		if err != nil {
			t.Error(err)
		}
		return []float32{logit}
	}
	start, end, err := m.SpanLogits(t.Context(), first, second)
	if err != nil {
		t.Error(err)
	}
	return slices.Concat(start, end)
}

func agree(t *testing.T, want, got []float32, margin float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, margin)); diff != "" {
		t.Errorf("logits (-want +got):\n%s", diff)
	}
}

func TestEveryFamilyAgreesWithTransformers(t *testing.T) {
	goldens := readGoldens(t)
	for name, config := range tinyConfigs() {
		dir := tinyCheckpoint(config, goldens[name].Shapes).Write(t)
		for _, cpu := range kernel.Available() {
			for precision, margin := range map[Precision]float64{FP32: 1e-4, BF16: 0.03, Int8: 0.12} {
				if formats, err := precision.on(cpu); err == nil {
					t.Run(fmt.Sprint(name, "/", cpu.Name, "/", precision), func(t *testing.T) {
						agree(t, goldens[name].Logits, allLogits(t, openOn(t, dir, formats), tinyQuestion, tinyPassage), margin)
					})
				}
			}
		}
	}
}
