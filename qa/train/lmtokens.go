package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/internal/chatparts"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// noLoss is the label of a token that a language model only reads.
const noLoss = -100

// A languageModel turns text into the tokens that llama-server is given for it.
type languageModel struct {
	dir       string
	tokenizer *tokenizer.Tokenizer
	template  string  // in Jinja; empty for a model that has none
	prefix    []int32 // what comes before any text, such as the BOS token
	end       int32   // the EOS token
	longest   int     // row

	// steering holds the control tokens and the markers by their first byte, the longest first.
	steering [256][]steeringToken
	markers  map[int32]bool // those of them that the tokenizer finds even in plain text
}

type steeringToken struct {
	text    string
	id      int32
	control bool
}

// openLanguageModel reads a model's small files, so that it can be refused before its weights are downloaded.
func openLanguageModel(ctx context.Context, o Options) (*languageModel, error) {
	files, err := hub.Locate(ctx, o.Base, o.Progress)
	if err != nil {
		return nil, err
	}
	fetch := func(name string) (string, error) { return files.Path(ctx, name) }
	if _, err := fetch("config.json"); err != nil {
		return nil, err
	}
	var config struct {
		Architectures []string
		Context       int `json:"max_position_embeddings"`
		Positions     int `json:"n_positions"` // GPT-2's word for it
		End           any `json:"eos_token_id"`
	}
	if err := tokenconfig.ReadJSON(filepath.Join(files.Dir(), "config.json"), &config); err != nil {
		return nil, err
	}
	if len(config.Architectures) > 0 && !slices.ContainsFunc(config.Architectures, writesText) {
		return nil, fmt.Errorf("%w: the task %s needs a language model, and %s is a %s", ErrOptions, o.Task, files.Name(), config.Architectures[0])
	}
	if err := tokenconfig.Fetch(fetch); err != nil {
		return nil, err
	}
	vocabulary, err := tokenconfig.ReadVocabulary(files.Dir())
	if err != nil {
		return nil, err
	}
	m := &languageModel{dir: files.Dir(), template: vocabulary.Template, longest: o.Settings.MaxTokens, markers: map[int32]bool{}}
	if m.tokenizer, err = tokenizer.Find(fetch); err != nil {
		return nil, err
	}
	if limit := max(config.Context, config.Positions); limit > 0 {
		m.longest = min(m.longest, limit)
	}
	return m, m.learnTokens(vocabulary, config.End)
}

func writesText(architecture string) bool {
	return slices.ContainsFunc([]string{"ForCausalLM", "LMHeadModel", "ForConditionalGeneration"}, func(kind string) bool {
		return strings.HasSuffix(architecture, kind)
	})
}

func (m *languageModel) learnTokens(vocabulary *tokenconfig.Vocabulary, configuredEnd any) error {
	for _, added := range vocabulary.Added {
		if added.Content == "" || !added.IsControl() && !chatparts.IsMarker(added.Content) {
			continue
		}
		first, id := added.Content[0], int32(added.ID)
		m.steering[first] = append(m.steering[first], steeringToken{added.Content, id, added.IsControl()})
		m.markers[id] = !added.Special
	}
	for _, tokens := range m.steering {
		slices.SortFunc(tokens, func(a, b steeringToken) int { return len(b.text) - len(a.text) })
	}
	if id, ok := m.tokenizer.ID(vocabulary.Prefix()); ok {
		m.prefix = []int32{id}
	}
	var named bool
	if m.end, named = m.tokenizer.ID(vocabulary.Named["eos_token"]); named {
		return nil
	}
	id, ok := configuredEnd.(float64)
	if m.end = int32(id); !ok || id < 0 || id > math.MaxInt32 {
		return errors.New("the model's tokenizer_config.json names no eos_token to end a text with")
	}
	return nil
}

// nextSteering returns the first control token or marker in a text, and where it is. If there is none, at is -1.
func (m *languageModel) nextSteering(text string) (at int, token steeringToken) {
	for at := range len(text) {
		for _, token := range m.steering[text[at]] {
			if strings.HasPrefix(text[at:], token.text) {
				return at, token
			}
		}
	}
	return -1, token
}

// trusted returns the tokens of a template's own text, in which control tokens count.
func (m *languageModel) trusted(text string) (ids []int32) {
	for {
		at, token := m.nextSteering(text)
		if at < 0 {
			return append(ids, m.tokenizer.Encode(text).IDs...)
		}
		ids = append(append(ids, m.tokenizer.Encode(text[:at]).IDs...), token.id)
		text = text[at+len(token.text):]
	}
}

// plain returns tokens that spell a text, none of which is a control token or a marker.
func (m *languageModel) plain(text string) (ids []int32) {
	for _, id := range m.tokenizer.Encode(text).IDs {
		if !m.markers[id] {
			ids = append(ids, id)
			continue
		}
		marker := m.tokenizer.Token(id)
		ids = append(append(ids, m.plain(marker[:1])...), m.plain(marker[1:])...)
	}
	return ids
}

// continuing is like plain, but without the space that SentencePiece puts at the start of a text.
func (m *languageModel) continuing(text string) []int32 {
	before, both := m.plain("\n"), m.plain("\n"+text)
	if len(both) > len(before) && slices.Equal(both[:len(before)], before) {
		return both[len(before):]
	}
	return m.plain(text)
}

// lmRow returns the row in which a model reads the given tokens and learns the rest. With whole, it learns both.
func lmRow(given, learnt []int32, whole bool) row {
	ids := slices.Concat(given, learnt)
	labels := slices.Clone(ids)
	for i := 0; i < len(given) && !whole; i++ {
		labels[i] = noLoss
	}
	return row{IDs: [][]int32{ids}, Labels: labels}
}
