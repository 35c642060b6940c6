package encoder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/internal/english"
	"github.com/spanqa/spanqa/qa/lang"
)

// englishOnly are the common checkpoints that know no other language. A model's
// files do not tell: an English base can be trained on any language of its script.
var englishOnly = []string{
	"deepset/tinyroberta-squad2", "deepset/roberta-base-squad2", "deepset/roberta-large-squad2", "deepset/minilm-uncased-squad2",
	"distilbert/distilbert-base-cased-distilled-squad", "distilbert/distilbert-base-uncased-distilled-squad",
}

// CheckLanguage returns an error if the model is known to read only English, as [English] does, and the
// tag names another language. If it names none, the question or each of the first passages must plainly be in another.
func (b *Base) CheckLanguage(tag, question string, passages ...string) error {
	const enough = 5 // passages to judge by
	repository, _, _ := strings.Cut(strings.ToLower(b.name), "@")
	suits := func(passage string) bool { return english.MayBe(tag, question, passage) }
	switch {
	case !slices.Contains(englishOnly, repository), len(passages) == 0, slices.ContainsFunc(passages[:min(len(passages), enough)], suits):
		return nil
	case lang.Get(tag).Tag != "":
		return fmt.Errorf("%s reads only English, not %q: use %s", b.name, tag, Multilingual)
	}
	return fmt.Errorf(`the text does not seem English, which is all that %s reads: use %s, or give the language "en" if it is`, b.name, Multilingual)
}
