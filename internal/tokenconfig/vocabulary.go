package tokenconfig

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// A Vocabulary is a tokenizer.json, with its settings.
type Vocabulary struct {
	Settings `json:"-"`

	Added         []Added `json:"added_tokens"`
	Normalizer    Stage
	PreTokenizer  Stage `json:"pre_tokenizer"`
	PostProcessor Stage `json:"post_processor"`
	Model         struct {
		Type         string
		ByteFallback bool `json:"byte_fallback"`
		IgnoreMerges bool `json:"ignore_merges"`
		// Their layout depends on the type.
		Vocab, Merges json.RawMessage
	}
}

// An Added token is found in a text before that is cut into words.
type Added struct {
	ID      int
	Content string
	Special bool
}

// IsControl reports whether the token is special, or is spelled like those that
// some models forget to mark, and that llama.cpp treats as if they had.
func (a Added) IsControl() bool {
	between := func(left, right string) bool {
		return strings.HasPrefix(a.Content, left) && strings.HasSuffix(a.Content, right)
	}
	return a.Special || between("<|", "|>") || between("<｜", "｜>")
}

// A Stage is a normalizer, a pre-tokenizer or a post-processor, or a sequence of them.
type Stage struct {
	Type           string
	Pattern        struct{ Regex string }
	UseRegex       *bool  `json:"use_regex"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	PrependScheme  string `json:"prepend_scheme"`
	Single         []struct{ SpecialToken *struct{ ID string } }

	Normalizers, Pretokenizers, Processors []Stage
}

// Steps returns the stages that a sequence consists of, or else the stage itself.
func (s Stage) Steps() (steps []Stage) {
	if s.Type != "Sequence" && s.Type != "" {
		return []Stage{s}
	}
	for _, inner := range slices.Concat(s.Normalizers, s.Pretokenizers, s.Processors) {
		steps = append(steps, inner.Steps()...)
	}
	return steps
}

// ReadVocabulary reads the vocabulary in a model's folder.
func ReadVocabulary(dir string) (*Vocabulary, error) {
	settings, err := ReadSettings(dir)
	if err != nil {
		return nil, err
	}
	v := &Vocabulary{Settings: settings}
	return v, ReadJSON(filepath.Join(dir, "tokenizer.json"), v)
}

// Prefix returns the token that the model wants before any text, or "".
func (v *Vocabulary) Prefix() string {
	switch {
	case v.addsBOS != nil && *v.addsBOS:
		return v.Named["bos_token"]
	case v.addsBOS != nil:
		return ""
	}
	for _, step := range v.PostProcessor.Steps() {
		if len(step.Single) > 0 && step.Single[0].SpecialToken != nil {
			return step.Single[0].SpecialToken.ID
		}
	}
	return ""
}
