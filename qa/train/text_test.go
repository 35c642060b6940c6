package train

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets/example"
)

func document(text, phrases string) example.Document {
	d := example.Document{Text: text}
	if phrases != "" {
		d.Meta = map[string]string{"key_phrases": phrases}
	}
	return d
}

func TestTextRows(t *testing.T) {
	const letters = "abcdefghijklmnopqrst"
	for name, c := range map[string]struct {
		bos      bool
		settings Settings
		document example.Document
		want     []string
		reason   Reason
	}{
		"control tokens stay text": {bos: true, document: document("a</s><think>", ""), want: []string{"{s}¦a</s><think>{/s}"}},
		"windows": {
			bos: true, settings: Settings{MaxTokens: 10}, document: document(letters, ""),
			want: []string{"{s}¦abcdefghi", "{s}¦jklmnopqr", "{s}¦st{/s}"},
		},
		"windows with no BOS": {settings: Settings{MaxTokens: 10}, document: document(letters, ""), want: []string{"¦abcdefghij", "j¦klmnopqrs", "s¦t{/s}"}},
		"no middle":           {settings: Settings{MaxTokens: 10, CutMiddle: new(true)}, document: document(letters, ""), want: []string{"¦abcdeqrst{/s}"}},
		"no half characters":  {settings: Settings{MaxTokens: 11, CutMiddle: new(true)}, document: document("абвгдежзи", ""), want: []string{"¦абзи{/s}"}},
		"key phrases": {
			settings: Settings{KeyPhrases: true}, document: document("Text", `["a, b", "c"]`), want: []string{"Key phrases: a, b; c\n\n¦Text{/s}"},
		},
		"typed key phrases, learnt too": {
			settings: Settings{KeyPhrases: true, PromptLoss: new(true)}, document: document("Text", "a, b"), want: []string{"¦Key phrases: a; b\n\nText{/s}"},
		},
		"no key phrases":       {settings: Settings{KeyPhrases: true}, document: document("Text", ""), reason: NoKeyPhrases},
		"too many key phrases": {settings: Settings{KeyPhrases: true, MaxTokens: 30}, document: document("Text", letters), reason: TooLong},
		"no text":              {document: document(" \n", ""), reason: Empty},
	} {
		rows, reason, err := tinyLlama{addsBOS: c.bos}.rowMaker(t, Options{Task: Text, Settings: c.settings})(c.document)
		if diff := cmp.Diff(c.want, spell(rows)); diff != "" || reason != c.reason || err != nil {
			t.Errorf("%s: %q, %v\n%s", name, reason, err, diff)
		}
	}
}
