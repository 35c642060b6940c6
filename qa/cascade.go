package qa

import (
	"context"
	"fmt"
	"slices"
)

// A CascadeReader is a [Reader] that asks a cheap reader first, such as an encoder, and
// a costly one only if the first is unsure or cannot read the text.
type CascadeReader struct {
	first, second Reader
	sure          float64
}

// NewCascadeReader returns a reader that keeps the first reader's outcome, an answer or
// "no answer", if its confidence is at least sure.
func NewCascadeReader(first, second Reader, sure float64) *CascadeReader {
	return &CascadeReader{first, second, sure}
}

// Answer implements [Reader]. The second reader is not asked once the question's
// deadline has passed. If it fails, with an error or a status such as [Truncated],
// an answer of the first stands, with a coverage that is not complete.
func (c *CascadeReader) Answer(ctx context.Context, q Question) (Answer, error) {
	if err := q.check(); err != nil {
		return Answer{}, err
	}
	first, err := c.first.Answer(ctx, q)
	if concluded(first) && len(first.Read.Errors) == 0 && first.Confidence.Value >= c.sure || q.Limit.passed() || ctx.Err() != nil {
		return first, err
	}
	second, err := c.second.Answer(ctx, q)
	second.Usage = second.Usage.Add(first.Usage)
	if !concluded(second) && first.Status == Answered && ctx.Err() == nil {
		if err == nil {
			err = fmt.Errorf("its reply is %s", second.Status)
		}
		first.Usage, first.Read.Errors = second.Usage, slices.Clip(first.Read.Errors)
		first.Read.fail(fmt.Errorf("the second reader: %w", err))
		return first, nil
	}
	second.Escalated = true
	return second, err
}

// concluded reports whether an outcome says something about the text.
func concluded(a Answer) bool { return a.Status == Answered || a.Status == NoAnswer }
