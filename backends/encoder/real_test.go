//go:build real

package encoder

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/internal/realtest"
)

var update = flag.Bool("update", false, "rewrite "+goldenFile)

const distilBERT = "hf:distilbert/distilbert-base-cased-distilled-squad"

type oracleCase struct {
	Model  string          `json:"model"`
	Config settings        `json:"config"`
	Dir    string          `json:"dir"`
	Type   string          `json:"dtype"`
	Input  tokenizer.Input `json:"input"`
}

// transformers saves each tiny model over ours, in one of the three number types.
func TestRealTinyModelsSavedByTransformers(t *testing.T) {
	configs := tinyConfigs()
	names := slices.Sorted(maps.Keys(configs))
	var cases []oracleCase
	for _, name := range names {
		for _, numbers := range []string{"float32", "float16", "bfloat16"} {
			dir := tinyCheckpoint(configs[name], nil).Write(t)
			words, err := tokenizer.Load(dir)
			if err != nil {
				t.Fatal(err)
			}
			cases = append(cases, oracleCase{Config: configs[name], Dir: dir, Type: numbers, Input: words.Pair(tinyQuestion, tinyPassage)})
		}
	}
	var results []golden
	realtest.Python(t, "testdata/oracle.py", cases, &results)

	if *update {
		var lines []string
		for i, name := range names {
			line, _ := json.Marshal(results[3*i])
			lines = append(lines, fmt.Sprintf("%q: %s", name, line))
		}
		if err := os.WriteFile(goldenFile, []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	goldens := readGoldens(t)
	for i, c := range cases {
		t.Run(names[i/3]+"/"+c.Type, func(t *testing.T) {
			agree(t, results[i].Logits, allLogits(t, mustOpen(t, c.Dir, FP32), tinyQuestion, tinyPassage), 1e-4)
			if want := goldens[names[i/3]]; c.Type == "float32" {
				agree(t, want.Logits, results[i].Logits, 1e-4)
				if diff := cmp.Diff(want.Shapes, results[i].Shapes); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestRealCheckpointsAgreeWithTransformers(t *testing.T) {
	question, passage := "When does the ferry leave?", strings.Repeat("The café opens late. On weekdays the ferry leaves at 9:15. ", 25)
	var cases []oracleCase
	var got [][]float32
	for _, spec := range []string{distilBERT, English} {
		m := mustOpen(t, spec, FP32)
		first, _ := m.Tokenize(question)
		second, _ := m.Tokenize(passage)
		cases = append(cases, oracleCase{Model: m.Name(), Input: m.tokenizer.Pair(first, second)})
		got = append(got, allLogits(t, m, first, second))
	}
	var want []golden
	realtest.Python(t, "testdata/oracle.py", cases, &want)
	for i := range cases {
		agree(t, want[i].Logits, got[i], 1e-3)
	}
}

func TestRealModelsPassTheCheckOfInt8(t *testing.T) {
	for _, spec := range []string{distilBERT, English} {
		if m := mustOpen(t, spec, Int8); m.Precision() != Int8 {
			t.Errorf("%s runs in %s", spec, m.Precision())
		}
	}
}

func TestRealVocabulariesTellTheirScripts(t *testing.T) {
	foreign := []string{"Ключ лежить у шухляді.", "钥匙在抽屉里。", "กุญแจอยู่ในลิ้นชัก", "المفتاح في الدرج.", "चाबी दराज में है।", "Το κλειδί είναι στο συρτάρι.", "鍵は引き出しの中にあります。", "열쇠는 서랍에 있습니다."}
	for spec, multilingual := range map[string]bool{
		distilBERT: false, English: false, "hf:google-bert/bert-base-uncased": false,
		"hf:FacebookAI/xlm-roberta-base": true, "hf:google-bert/bert-base-multilingual-cased": true,
	} {
		words, err := tokenizer.Open(t.Context(), spec)
		if err != nil {
			t.Fatal(err)
		}
		m := &Base{name: spec, tokenizer: words}
		if err := m.CheckScript("Тарас Шевченко wrote «Кобзар» in 1840 🙂"); err != nil {
			t.Error(err)
		}
		for _, text := range foreign {
			if err := m.CheckScript(text); (err == nil) != multilingual {
				t.Errorf("%s on %q: %v", spec, text, err)
			}
		}
	}
}

func TestRealModelWithoutAHeadIsRefused(t *testing.T) {
	if _, err := Open(t.Context(), "hf:FacebookAI/xlm-roberta-base", Options{}); err == nil || !strings.Contains(err.Error(), "no question-answering head") {
		t.Errorf("got %v", err)
	}
}
