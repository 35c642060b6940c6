package train

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/extract"
)

const keyPhrasesColumn = "key_phrases"

// AddKeyPhrases has a model write the column "key_phrases", for [Settings].KeyPhrases,
// of each document that lacks it: seven phrases, from its first 4,000 bytes. A job
// that is to go on after a crash needs the same again, so give the client a cache.
func AddKeyPhrases(ctx context.Context, client *backends.Client, style prompt.Style, documents Examples) Examples {
	return func(yield func(example.Example, error) bool) {
		for e, err := range documents {
			if d, ok := e.(example.Document); ok && err == nil && !blank(d.Text) && d.Column(keyPhrasesColumn) == "" {
				if e, err = withKeyPhrases(ctx, client, style, d); err != nil {
					err = fmt.Errorf("the key phrases of document %s: %w", d.ID, err)
				}
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func withKeyPhrases(ctx context.Context, client *backends.Client, style prompt.Style, d example.Document) (example.Example, error) {
	const count, opening = 7, 4000
	text := strings.TrimSpace(d.Text)
	asked, err := style.KeyPhrases(strings.ToValidUTF8(text[:min(len(text), opening)], ""), count)
	if err != nil {
		return nil, err
	}
	reply, err := client.Generate(ctx, backends.Request{Prompt: asked, MaxTokens: 256})
	if err != nil {
		return nil, err
	}
	phrases := extract.List(reply.Text)
	if reply.Finish == backends.Truncated {
		phrases = phrases[:max(len(phrases)-1, 0)]
	}
	if reply.Finish == backends.Refused || len(phrases) == 0 {
		return d, nil // the job counts it
	}
	listed, err := json.Marshal(phrases[:min(len(phrases), count)])
	meta := map[string]string{keyPhrasesColumn: string(listed)}
	maps.Copy(meta, d.Meta)
	return example.WithMeta(d, meta), err
}
