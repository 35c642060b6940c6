package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/extract"
)

// A continuer makes the rows of the task [Text].
type continuer struct {
	*languageModel
	settings Settings
	label    string // of the key phrases
}

// shortestWindow is the fewest tokens of a document that a row must have room for.
const shortestWindow = 8

func newContinuer(m *languageModel, s Settings) (*continuer, error) {
	if m.longest < len(m.prefix)+shortestWindow {
		return nil, fmt.Errorf("%w: a row of %d tokens is too short", ErrOptions, m.longest)
	}
	c := &continuer{languageModel: m, settings: s}
	if s.KeyPhrases {
		language, err := s.Style.InstructionLanguage()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrOptions, err)
		}
		c.label = language.Prompts.Labels.KeyPhrases
	}
	return c, nil
}

// rows returns a document in as many rows as it takes, or in one without its middle. Only its true end has the EOS token.
func (c *continuer) rows(d example.Document) (rows []row, _ Reason) {
	if blank(d.Text) {
		return nil, Empty
	}
	lead, encode := c.prefix, c.plain
	if c.settings.KeyPhrases {
		phrases := extract.List(d.Column("key_phrases"))
		if len(phrases) == 0 {
			return nil, NoKeyPhrases
		}
		lead, encode = slices.Concat(lead, c.plain(c.label+": "+strings.Join(phrases, "; ")+"\n\n")), c.continuing
	}
	ids := append(encode(d.Text), c.end)
	room := c.longest - len(lead)
	switch {
	case room < shortestWindow:
		return nil, TooLong
	case len(ids) > room && on(c.settings.CutMiddle):
		r := lmRow(lead, c.withoutMiddle(ids, room), on(c.settings.PromptLoss))
		r.Shortened = true
		return []row{r}, ""
	}
	for start := 0; start < len(ids); {
		given := lead
		if len(lead) == 0 && start > 0 { // a row's first token is not predicted, so it repeats the last
			given = ids[start-1 : start]
		}
		end := min(start+c.longest-len(given), len(ids))
		rows, start = append(rows, lmRow(given, ids[start:end], on(c.settings.PromptLoss))), end
	}
	return rows, ""
}

// withoutMiddle returns at most n tokens, from both ends of a text. It leaves no part of a character at the cut.
func (c *continuer) withoutMiddle(ids []int32, n int) []int32 {
	const longestCharacter = 4 // in tokens, at worst one a byte
	head, tail := ids[:n/2], ids[len(ids)-(n-n/2):]
	for range longestCharacter - 1 {
		if strings.HasSuffix(c.tokenizer.Decode(head[max(len(head)-longestCharacter, 0):]), "\uFFFD") {
			head = head[:len(head)-1]
		}
		if strings.HasPrefix(c.tokenizer.Decode(tail[:min(len(tail), longestCharacter)]), "\uFFFD") {
			tail = tail[1:]
		}
	}
	return slices.Concat(head, tail)
}
