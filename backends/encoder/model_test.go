package encoder

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/internal/kernel"
)

func mustOpen(t *testing.T, spec string, precision Precision) *Model {
	t.Helper()
	m, err := Open(t.Context(), spec, Options{Precision: precision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestLogitsDependOnNeitherCoresNorCompany(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, precision := range []Precision{"", Int8} {
		formats, err := precision.on(kernel.Available()[0])
		if err != nil {
			continue
		}
		runtime.GOMAXPROCS(5)
		m := openOn(t, tiny(t, "convolution").Write(t), formats)
		runtime.GOMAXPROCS(1)
		var alone [][]float32
		for n := range 16 {
			alone = append(alone, allLogits(t, m, tinyQuestion, tinyPassage[:4*n]))
		}
		runtime.GOMAXPROCS(5)
		var callers sync.WaitGroup
		for n, want := range slices.Backward(alone) {
			agree(t, want, allLogits(t, m, tinyQuestion, tinyPassage[:4*n]), 0)
			callers.Go(func() { agree(t, want, allLogits(t, m, tinyQuestion, tinyPassage[:4*n]), 0) })
		}
		callers.Wait()
	}
}

func TestBadCheckpointsNameTheirFault(t *testing.T) {
	type checkpoint = encodertest.Checkpoint
	for want, spoil := range map[string]func(c *checkpoint){
		`unknown architecture "gpt2"`:          func(c *checkpoint) { c.Config["model_type"] = "gpt2" },
		"it is a BertForMaskedLM":              func(c *checkpoint) { c.Config["architectures"] = []string{"BertForMaskedLM"} },
		"no question-answering head":           func(c *checkpoint) { delete(c.Tensors, "qa_outputs.weight") },
		"encoder.layer.1.attention.self.query": func(c *checkpoint) { c.Config["num_hidden_layers"] = 1 << 30 },
		"config.json implies [1073741824 32]":  func(c *checkpoint) { c.Config["intermediate_size"] = 1 << 30 },
		"config.json implies [2 1073741824]":   func(c *checkpoint) { c.Config["hidden_size"] = 1 << 30 },
		"and 0 heads":                          func(c *checkpoint) { c.Config["num_attention_heads"] = 0 },
		"leave no room":                        func(c *checkpoint) { c.Config["max_position_embeddings"] = 2 },
		`activation "swish"`:                   func(c *checkpoint) { c.Config["hidden_act"] = "swish" },
		"relative_key":                         func(c *checkpoint) { c.Config["position_embedding_type"] = "relative_key" },
		"DeBERTa needs":                        func(c *checkpoint) { c.Config["model_type"] = "deberta-v2" },
		"do not belong together":               func(c *checkpoint) { c.Words = strings.Split("abcdefghijklmnop", "") },
	} {
		c := encodertest.Keywords("drawer")
		spoil(&c)
		_, err := Open(t.Context(), c.Write(t), Options{})
		wantError(t, err, want)
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	dir := encodertest.Keywords("drawer").Write(t)
	weights := filepath.Join(dir, "model.safetensors")
	m := mustOpen(t, dir, "")
	if err := os.Truncate(weights, 20_000); err != nil {
		t.Fatal(err)
	}
	_, _, err := m.SpanLogits(t.Context(), nil, []int32{4})
	wantError(t, err, "overwritten while in use")
	_, err = Open(t.Context(), dir, Options{})
	wantError(t, err, "cut off")

	m.Close()
	if err := os.Remove(weights); err != nil {
		t.Fatal(err)
	}
	_, err = Open(t.Context(), dir, Options{})
	wantError(t, err, "pytorch_model.bin")
	_, err = Open(t.Context(), t.TempDir(), Options{})
	wantError(t, err, "is not a model")
	_, err = Open(t.Context(), dir, Options{Precision: "fp8"})
	wantError(t, err, "it has fp32")
}

func TestATokenizerWithoutSpecialTokensIsRefused(t *testing.T) {
	dir := encodertest.Keywords("drawer").Write(t)
	const bare = `{"model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {"[UNK]": 0}}, "post_processor": null}`
	if err := os.WriteFile(filepath.Join(dir, "tokenizer.json"), []byte(bare), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(t.Context(), dir, Options{})
	wantError(t, err, "post_processor")
}

func TestCloseWaitsForCalls(t *testing.T) {
	m := mustOpen(t, tiny(t, "convolution").Write(t), "")
	want := allLogits(t, m, tinyQuestion, tinyPassage)
	var callers, started sync.WaitGroup
	for range 4 {
		started.Add(1)
		callers.Go(func() {
			begin := sync.OnceFunc(started.Done)
			for {
				start, end, err := m.SpanLogits(t.Context(), tinyQuestion, tinyPassage)
				if begin(); err != nil {
					wantError(t, err, "is closed")
					return
				}
				agree(t, want, slices.Concat(start, end), 0)
			}
		})
	}
	started.Wait()
	if err := errors.Join(m.Close(), m.Close()); err != nil {
		t.Error(err)
	}
	callers.Wait()
}

func TestNothingCachedAndOffline(t *testing.T) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	_, err := Open(t.Context(), English, Options{})
	wantError(t, err, "HF_HUB_OFFLINE")
}

func TestBadCallsAreErrors(t *testing.T) {
	c := encodertest.Keywords("drawer", "shelf")
	c.Tensors["bert.embeddings.word_embeddings.weight"].Data[5*32] = float32(math.NaN())
	m := mustOpen(t, c.Write(t), "")
	for want, passage := range map[string][]int32{
		"token 6 is not among": {6}, "token -1": {-1}, "reads 512 tokens": make([]int32, 510), "weights are damaged": {5},
	} {
		_, _, err := m.SpanLogits(t.Context(), nil, passage)
		wantError(t, err, want)
	}
	if _, err := m.ChoiceLogit(t.Context(), nil, nil); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a span model weighing an option gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := m.SpanLogits(cancelled, nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
	if _, _, err := m.SpanLogits(t.Context(), nil, make([]int32, m.Room(1000))); err != nil {
		t.Errorf("after those, a full window gave %v", err)
	}
	m.Close()
	_, _, err := m.SpanLogits(t.Context(), nil, nil)
	wantError(t, err, "is closed")
}

func TestOldNamesAndACutDownVocabulary(t *testing.T) {
	c := encodertest.Keywords("drawer")
	want := allLogits(t, mustOpen(t, c.Write(t), FP32), nil, []int32{0, 4})
	c.Config["vocab_size"], c.Words = 30522, append(c.Words, "[MASK]")
	for old, name := range map[string]string{"gamma": "weight", "beta": "bias"} {
		c.Tensors["embeddings.LayerNorm."+old] = c.Tensors["bert.embeddings.LayerNorm."+name]
		delete(c.Tensors, "bert.embeddings.LayerNorm."+name)
	}
	agree(t, want, allLogits(t, mustOpen(t, c.Write(t), FP32), nil, []int32{0, 4}), 0)
}

func TestCheckScript(t *testing.T) {
	m := mustOpen(t, encodertest.Keywords("drawer").Write(t), "")
	for text, script := range map[string]string{
		"": "", "1840 🙂": "", "Där är nyckeln.": "", "Who is Тарас Григорович Шевченко?": "", "What is 北京大学?": "",
		"Who is محمد بن راشد آل مكتوم?": "", "Where is กรุงเทพมหานคร?": "", "Who wrote Сто лет одиночества?": "", "α = 0.5, β = 2 μm": "",
		"Πού είναι το κλειδί;": "Greek", "New York Times коли заснували?": "Cyrillic", "He said: ключ лежить у верхній шухляді старого столу біля вікна": "Cyrillic",
		"Коли заснували New York Times?": "Cyrillic", "钥匙在抽屉里面 OK": "Han", "चाबी दराज में है, said Raj": "Devanagari",
	} {
		if err := m.CheckScript(text); script != "" {
			wantError(t, err, script+" script")
			wantError(t, err, Multilingual)
		} else if err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestCheckLanguage(t *testing.T) {
	const english, german = "The key is in the drawer.", "Der Urlaub muss vier Wochen vorher beim Teamleiter beantragt werden."
	known, other := &Base{name: strings.TrimPrefix(English, "hf:") + "@main"}, &Base{name: "reader"}
	for _, c := range []struct {
		tag, question string
		passages      []string
		refused       bool
	}{
		{"", "Where is the key?", []string{german, english}, false},
		{"", "Wo ist der Schlüssel?", nil, false},
		{"", "Wo ist der Schlüssel?", []string{"Der Schlüssel liegt in der Schublade."}, true},
		{"", "How is it spelled?", []string{"The name of the town has many forms: " + strings.Repeat("то Львів чи ", 20)}, false},
		{"", "Where is the key?", []string{"Der Schlüssel liegt über der Tür, schön versteckt hinter der grünen Lampe."}, true},
		{"", "refund deadline", []string{"Items ship via courier, usually arriving next day."}, false},
		{"und", "Where is the key?", []string{english}, false},
		{"English", "Where is the key?", []string{english}, false},
		{"de", "Where is the key?", []string{english}, true},
		{"en", "Wann muss der Urlaub beantragt werden?", []string{german}, false},
	} {
		if err := known.CheckLanguage(c.tag, c.question, c.passages...); (err != nil) != c.refused || other.CheckLanguage(c.tag, c.question, c.passages...) != nil {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add(`{"model_type":"deberta-v2","hidden_size":8,"intermediate_size":8,"num_attention_heads":2,"num_hidden_layers":1,
		"max_position_embeddings":64,"relative_attention":true,"share_att_key":true,"norm_rel_ebd":"layer_norm",
		"position_buckets":8,"pos_att_type":["p2c","c2p"],"position_biased_input":false}`)
	f.Add(`{"model_type":"distilbert","dim":8,"hidden_dim":8,"n_heads":2,"n_layers":1,"max_position_embeddings":64}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseConfig([]byte(text))
		if err == nil && (c.headWidth() < 1 || c.firstPosition()+c.maxTokens() > c.Positions || c.relative && c.bucket(-500) < 0) {
			t.Errorf("accepted %+v", c)
		}
	})
}
