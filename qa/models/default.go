package models

import (
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/english"
	"github.com/spanqa/spanqa/qa"
)

// Default returns the spec of the encoder that suits a question: [encoder.English]
// or [encoder.Multilingual]. If the question names no language, its texts decide.
func Default(q qa.Question) string {
	texts := []string{q.Text}
	for _, p := range q.Passages {
		texts = append(texts, p.Text)
	}
	if english.Is(q.Lang, texts...) {
		return encoder.English
	}
	return encoder.Multilingual // which reads English too
}
