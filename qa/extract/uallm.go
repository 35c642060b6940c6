package extract

import (
	"strings"

	"github.com/spanqa/spanqa/internal/runes"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// UALLM reads a reply as the UA-LLM paper does (Syromiatnikov and Ruvinskaya,
// 2024), faults included, as a baseline to compare [Parser.Span] with. It drops
// a leading "answer:" and one final punctuation mark, and takes the first exact
// occurrence in the context.
//
// The error is [ErrNoAnswer] if the text is the no-answer marker or is empty. It is
// [ErrUngrounded] if the text is not in the context: the result then has that
// text, which the paper scores, and no span.
func UALLM(reply, context string) (Alignment, error) {
	text := strings.TrimSpace(strings.TrimPrefix(reply, "answer:"))
	if strings.ContainsRune(".,!?;:", runes.Last(text)) {
		text = strings.TrimSpace(text[:len(text)-1])
	}
	if text == "" || text == lang.NoAnswerMarker {
		return Alignment{}, ErrNoAnswer
	}
	start := strings.Index(context, text)
	if start < 0 {
		return Alignment{Text: text}, ErrUngrounded
	}
	return Alignment{Text: text, Span: span.Span{Start: start, End: start + len(text)}, Match: Exact}, nil
}
