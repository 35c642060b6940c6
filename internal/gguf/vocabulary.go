package gguf

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// The kinds of token.
const (
	normalToken int32 = 1 + iota
	unknownToken
	controlToken
	addedToken
	unusedToken
	byteToken
)

// splitters are llama.cpp's names for ways to cut a text into words, by the steps of the pre-tokenizer.
var splitters = map[string]string{
	"ByteLevel":        "gpt-2",
	"Digits ByteLevel": "smollm",

	contractions + `|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|` + spaces: "llama-bpe",
	contractions + `|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|` + spaces:      "qwen2",

	`[^\r\n\p{L}\p{N}]?` + upper + `*` + lower + `+|[^\r\n\p{L}\p{N}]?` + upper + `+` + lower + `*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|` + spaces: "tekken",
}

const (
	contractions = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	spaces       = `\s*[\r\n]+|\s+(?!\S)|\s+`
	upper        = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
	lower        = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
)

// A vocabulary has an entry for each row of the model's embeddings.
type vocabulary struct {
	*tokenconfig.Vocabulary
	ids    map[string]int
	tokens []string
	kinds  []int32
	merges []merge
}

// A merge is two tokens with a space between them. Newer files write it as a list.
type merge string

func (m *merge) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(m))
	}
	var pair [2]string
	err := json.Unmarshal(data, &pair)
	*m = merge(pair[0] + " " + pair[1])
	return err
}

func readVocabulary(dir string, size int) ([]field, error) {
	files, err := tokenconfig.ReadVocabulary(dir)
	if err != nil {
		return nil, err
	}
	if files.Model.Type != "BPE" {
		return nil, unsupported("a tokenizer of the type %q", files.Model.Type)
	}
	v := &vocabulary{Vocabulary: files}
	if err := v.list(size); err != nil {
		return nil, fmt.Errorf("the tokenizer in %s: %w", dir, err)
	}
	describe := v.byteLevel
	if v.Model.ByteFallback {
		describe = v.sentencePiece
	}
	fields, err := describe()
	return slices.Concat(fields, v.common()), err
}

// list fills in the tokens. Models often have more rows than tokens.
func (v *vocabulary) list(size int) error {
	if err := cmp.Or(json.Unmarshal(v.Model.Vocab, &v.ids), json.Unmarshal(v.Model.Merges, &v.merges)); err != nil {
		return err
	}
	if len(v.ids) == 0 {
		return errors.New("it has no tokens")
	}
	kinds := map[string]int32{}
	for _, added := range v.Added {
		if v.ids[added.Content], kinds[added.Content] = added.ID, addedToken; added.IsControl() {
			kinds[added.Content] = controlToken
		}
	}
	v.tokens, v.kinds = make([]string, size), make([]int32, size)
	for token, id := range v.ids {
		if id < 0 || id >= size {
			return fmt.Errorf("the token %q has the id %d, but the model has %d embeddings", token, id, size)
		}
		if v.kinds[id] <= normalToken { // an added token wins its id
			v.tokens[id], v.kinds[id] = token, cmp.Or(kinds[token], normalToken)
		}
	}
	for id, kind := range v.kinds {
		if kind == 0 {
			v.tokens[id], v.kinds[id] = fmt.Sprintf("[PAD%d]", id), unusedToken
		}
	}
	return nil
}

func (v *vocabulary) byteLevel() ([]field, error) {
	var steps []string
	for _, step := range v.PreTokenizer.Steps() {
		if step.Type != "ByteLevel" || step.UseRegex == nil || *step.UseRegex {
			steps = append(steps, cmp.Or(step.Pattern.Regex, step.Type))
		}
	}
	splitter, known := splitters[strings.Join(steps, " ")]
	if !known {
		return nil, unsupported("the pre-tokenizer %q", steps)
	}
	if splitter == "llama-bpe" && !v.Model.IgnoreMerges {
		splitter = "smaug-bpe"
	}
	return []field{
		text("tokenizer.ggml.model", "gpt2"),
		text("tokenizer.ggml.pre", splitter),
		list("tokenizer.ggml.merges", typeString, v.merges, func(b []byte, m merge) []byte { return appendString(b, string(m)) }),
	}, nil
}

var byteSpelling = regexp.MustCompile(`^<0x[0-9A-F]{2}>$`)

// sentencePiece describes the vocabulary of Llama 2 and Mistral 7B. llama.cpp
// joins first the pair that makes the token of the highest score.
func (v *vocabulary) sentencePiece() ([]field, error) {
	scores := make([]float32, len(v.tokens))
	for rank, m := range slices.Backward(v.merges) {
		if id, ok := v.ids[strings.Replace(string(m), " ", "", 1)]; ok {
			scores[id] = -float32(rank)
		}
	}
	for id, token := range v.tokens {
		switch {
		case byteSpelling.MatchString(token):
			v.kinds[id] = byteToken
		case token == v.Named["unk_token"]:
			v.kinds[id] = unknownToken
		}
	}
	addsSpace := slices.ContainsFunc(slices.Concat(v.Normalizer.Steps(), v.PreTokenizer.Steps()), func(s tokenconfig.Stage) bool {
		return s.Type == "Prepend" || s.Type == "Metaspace" && s.PrependScheme != "never" && (s.AddPrefixSpace == nil || *s.AddPrefixSpace)
	})
	return []field{
		text("tokenizer.ggml.model", "llama"),
		text("tokenizer.ggml.pre", "default"),
		list("tokenizer.ggml.scores", typeFloat32, scores, appendFloat),
		flag("tokenizer.ggml.add_space_prefix", addsSpace),
	}, nil
}

func (v *vocabulary) common() []field {
	fields := []field{
		list("tokenizer.ggml.tokens", typeString, v.tokens, appendString),
		list("tokenizer.ggml.token_type", typeInt32, v.kinds, appendInt),
		flag("tokenizer.ggml.add_bos_token", v.Prefix() != ""),
	}
	for _, named := range [][2]string{
		// A model with no BOS token starts a text after the end of the one before.
		{"bos", cmp.Or(v.Prefix(), v.Named["bos_token"], v.Named["eos_token"])},
		{"eos", v.Named["eos_token"]},
		{"unknown", v.Named["unk_token"]},
		{"padding", v.Named["pad_token"]},
	} {
		if id, ok := v.ids[named[1]]; ok {
			fields = append(fields, count("tokenizer.ggml."+named[0]+"_token_id", id))
		}
	}
	if v.Template != "" {
		fields = append(fields, text("tokenizer.chat_template", v.Template))
	}
	return fields
}
