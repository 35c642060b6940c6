//go:build real

package tokenizer

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/spanqa/spanqa/backends/tokenizer/internal/corpus"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/realtest"
	"github.com/spanqa/spanqa/qa/span"
)

const (
	bertUncased = "google-bert/bert-base-uncased"
	bertCased   = "google-bert/bert-base-cased"
	mBERT       = "google-bert/bert-base-multilingual-cased"
	roberta     = "FacebookAI/roberta-base"
	xlmr        = "FacebookAI/xlm-roberta-base"
	t5          = "google-t5/t5-small"
	gpt2        = "openai-community/gpt2"
	smolLM2     = "HuggingFaceTB/SmolLM2-135M-Instruct"
)

func fetch(t testing.TB, model, name string) string {
	t.Helper()
	files, err := hub.Locate(t.Context(), "hf:"+model, nil)
	if err != nil {
		t.Fatal(err)
	}
	path, err := files.Path(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRealEqualsPython(t *testing.T) {
	dir, natural := t.TempDir(), corpus.Paragraphs(t)
	var shapes struct{ Models, Stages []string }
	realtest.Python(t, "testdata/shapes.py", map[string]any{
		"Dir": dir, "Texts": every(25, natural), "BERT": fetch(t, bertUncased, "tokenizer.json"),
		"SmolLM2": fetch(t, smolLM2, "tokenizer.json"), "T5": fetch(t, t5, "tokenizer.json"),
	}, &shapes)

	texts := slices.Concat([]string{"Who asks?", "Nobody does."}, corpus.Random(3000), natural)
	type job struct {
		File, Out string
		Count     int
	}
	var jobs []job
	for _, model := range []string{bertUncased, bertCased, mBERT, roberta, xlmr, t5, gpt2, smolLM2} {
		jobs = append(jobs, job{fetch(t, model, "tokenizer.json"), filepath.Join(dir, filepath.Base(model)+".out"), len(texts)})
	}
	for _, name := range shapes.Models {
		jobs = append(jobs, job{filepath.Join(dir, name), filepath.Join(dir, name+".out"), len(texts)})
	}
	for _, name := range shapes.Stages {
		jobs = append(jobs, job{filepath.Join(dir, name), filepath.Join(dir, name+".out"), 1000})
	}
	var answers []struct {
		Pair    Input
		Decoded []string
		Size    int
	}
	realtest.Python(t, "testdata/oracle.py", map[string]any{"Texts": texts, "Jobs": jobs}, &answers)

	for i, job := range jobs {
		name := strings.TrimSuffix(filepath.Base(job.Out), ".out")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tok, want := mustLoad(t, job.File), answers[i]
			pair := tok.Pair(tok.Encode(texts[0]).IDs, tok.Encode(texts[1]).IDs)
			if diff := cmp.Diff(want.Pair, pair); diff != "" || tok.Size() != want.Size {
				t.Errorf("size %d, want %d; pair (-want +got):\n%s", tok.Size(), want.Size, diff)
			}
			for n, expected := range readEncodings(t, job.Out, texts[:job.Count]) {
				text, got := texts[n], tok.Encode(texts[n])
				if n < len(texts)-len(natural) {
					if pythonShiftsOffsets(name, text) {
						expected.Spans = got.Spans
					}
				}
				wantEncoding(t, text, expected, got)
				// Python decodes an added token as it is after normalizing; we keep its spelling.
				if n < len(want.Decoded) && name != "added" && tok.Decode(got.IDs) != want.Decoded[n] {
					t.Fatalf("decoded %+q, want %+q", tok.Decode(got.IDs), want.Decoded[n])
				}
			}
		})
	}
}

var (
	startsWithControl = regexp.MustCompile(`^[\s\pZ\x85]*[\x01-\x08\x0B\x0E-\x1F\x7F\x8F\x9F]`)
	lackedBySmolLM2   = regexp.MustCompile(`[\x04\x06\x13\x14\x16\x1D\x{40000}-\x{BFFFF}]`)
)

// pythonShiftsOffsets reports whether Python loses count of a character that it drops, and
// gives later tokens the offsets of other text. TestSpansAfterDroppedText covers those cases.
func pythonShiftsOffsets(name, text string) bool {
	switch name {
	case "xlm-roberta-base", "t5-small", "deberta-v3", "Unigram-fallback":
		return startsWithControl.MatchString(text)
	case "SmolLM2-135M-Instruct":
		return lackedBySmolLM2.MatchString(text)
	}
	return false
}

func wantEncoding(t *testing.T, text string, want, got Encoding) {
	t.Helper()
	if !slices.Equal(got.IDs, want.IDs) || !slices.Equal(got.Spans, want.Spans) {
		t.Fatalf("%+.300q (-want +got):\n%s", text, cmp.Diff(want, got, cmpopts.EquateEmpty()))
	}
}

// Each repository here has both tokenizer.json, which equals Python, and the older files.
func TestRealOlderFilesEqualTokenizerJSON(t *testing.T) {
	texts := append(corpus.Random(3000), corpus.Paragraphs(t)...)
	texts = append(texts, "[CLS] [SEP] [MASK] [PAD] [UNK] <s> </s> <pad> <unk> <mask> <extra_id_7> <|endoftext|> <|im_start|>")
	for _, test := range []struct{ older, newer string }{
		{bertUncased, bertUncased}, {bertCased, bertCased}, {gpt2, gpt2}, {xlmr, xlmr}, {t5, t5},
		{"deepset/roberta-base-squad2", roberta},
	} {
		t.Run(filepath.Base(test.older), func(t *testing.T) {
			t.Parallel()
			files, err := hub.Locate(t.Context(), "hf:"+test.older, nil)
			if err != nil {
				t.Fatal(err)
			}
			older, err := Find(func(name string) (string, error) {
				if name == "tokenizer.json" {
					return "", fs.ErrNotExist
				}
				return files.Path(t.Context(), name)
			})
			if err != nil {
				t.Fatal(err)
			}
			wantSame(t, mustLoad(t, fetch(t, test.newer, "tokenizer.json")), older, texts)
		})
	}
}

func TestRealDebertaModelEqualsTransformers(t *testing.T) {
	dir, natural := t.TempDir(), corpus.Paragraphs(t)
	var converted string
	realtest.Python(t, "testdata/deberta.py", map[string]any{"Dir": dir, "Texts": every(25, natural)}, &converted)
	wantSame(t, mustLoad(t, converted), mustLoad(t, dir), slices.Concat(corpus.Random(3000), natural, []string{"a[MASK] <sep>b"}))
}

func wantSame(t *testing.T, want, got *Tokenizer, texts []string) {
	t.Helper()
	if diff := cmp.Diff(want.Pair([]int32{7}, []int32{8, 9}), got.Pair([]int32{7}, []int32{8, 9})); diff != "" || want.Size() != got.Size() {
		t.Fatalf("size %d, want %d; pair (-want +got):\n%s", got.Size(), want.Size(), diff)
	}
	for id := range int32(want.Size()) {
		if want.Token(id) != got.Token(id) {
			t.Fatalf("token %d is %q, want %q", id, got.Token(id), want.Token(id))
		}
	}
	for _, text := range texts {
		wantEncoding(t, text, want.Encode(text), got.Encode(text))
	}
}

func TestRealSpecialTokensStayText(t *testing.T) {
	for model, special := range map[string]string{bertCased: "[SEP]", roberta: "</s>", xlmr: "</s>", t5: "<extra_id_0>", smolLM2: "<|im_end|>"} {
		tok, err := Open(t.Context(), model)
		if err != nil {
			t.Fatal(err)
		}
		id, ok := tok.ID(special)
		if ids := tok.Encode("a" + special + " " + special).IDs; !ok || slices.Contains(ids, id) {
			t.Errorf("%s: %s is %d, and the text gives %v", model, special, id, ids)
		}
	}
}

func every(n int, texts []string) (sample []string) {
	for i := 0; i < len(texts); i += n {
		sample = append(sample, texts[i])
	}
	return sample
}

// readEncodings reads what oracle.py wrote, and turns its offsets into bytes.
func readEncodings(t *testing.T, path string, texts []string) []Encoding {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	next := func() (n int32) {
		n, data = int32(binary.NativeEndian.Uint32(data)), data[4:]
		return n
	}
	encodings := make([]Encoding, len(texts))
	for i, text := range texts {
		var offsets []int
		for offset := range text + "." {
			offsets = append(offsets, offset)
		}
		e := &encodings[i]
		for range next() {
			e.IDs = append(e.IDs, next())
		}
		for range e.IDs {
			e.Spans = append(e.Spans, span.Span{offsets[next()], offsets[next()]})
		}
	}
	return encodings
}
