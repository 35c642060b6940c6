package qa

import (
	"cmp"
	"math"
	"slices"

	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/span"
)

// A span's logit is that of its first token as a start plus that of its last as an
// end. Logits can be compared between windows. Probabilities within a window
// cannot: one that lacks the answer is often sure of its best guess.

// A verdict is what an encoder made of one window.
type verdict struct {
	candidates []candidate // best first
	all        float64     // the logit of all its spans together
}

// A candidate is a span that may be the answer.
type candidate struct {
	passage      int
	span         span.Span
	text, folded string

	logit   float64
	nothing float64 // the logit of "no answer" in its window
	support float64 // the logit of its text, wherever that is a window's best
}

// judge finds the best spans of a window that do not overlap.
func (w tokenWindow) judge(passage string, start, end []float32, options EncoderOptions) verdict {
	nothing := float64(start[0] + end[0])
	start, end = start[1:], end[1:]
	from, to := w.Starts(options.MaxAnswerTokens)
	taken := make([]bool, len(w.IDs))
	eachSpan := func(visit func(first, last int)) {
		for first := from; first < to; first++ {
			for last := first; last < len(end) && last-first < options.MaxAnswerTokens && !taken[last]; last++ {
				visit(first, last)
			}
		}
	}

	startShares, topStart := exponentials(start)
	endShares, topEnd := exponentials(end)
	sum := 0.0
	eachSpan(func(first, last int) { sum += startShares[first] * endShares[last] })
	v := verdict{all: topStart + topEnd + math.Log(sum)}

	for len(v.candidates) < options.TopK {
		logit, first, last := float32(math.Inf(-1)), -1, -1
		eachSpan(func(i, j int) {
			if start[i]+end[j] > logit {
				logit, first, last = start[i]+end[j], i, j
			}
		})
		if first < 0 {
			break
		}
		at := lang.WholeWords(passage, span.Span{Start: w.Spans[first].Start, End: w.Spans[last].End})
		for i, token := range w.Spans {
			taken[i] = taken[i] || first <= i && i <= last || token.Overlaps(at)
		}
		text := at.Of(passage)
		c := candidate{w.passage, at, text, lang.Get("").Fold(text), float64(logit), nothing, float64(logit)}
		if text != "" && (len(v.candidates) == 0 || hasWord(text)) && !slices.ContainsFunc(v.candidates, c.repeats) {
			v.candidates = append(v.candidates, c)
		}
	}
	return v
}

// exponentials returns exp(logit - top) for each logit, and top, the greatest.
func exponentials(logits []float32) (shares []float64, top float64) {
	shares, top = make([]float64, len(logits)), float64(slices.Max(logits))
	for i, logit := range logits {
		shares[i] = math.Exp(float64(logit) - top)
	}
	return shares, top
}

// either returns the logit of one of two outcomes happening. One of them may be -Inf.
func either(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }

func hasWord(text string) bool { return len(lang.Get("").Words(text)) > 0 }

func (c candidate) repeats(other candidate) bool {
	return c.folded == other.folded || c.passage == other.passage && c.span.Overlaps(other.span)
}

// rank returns the best n candidates of all windows that do not repeat a better one.
func rank(verdicts []verdict, n int) (best []candidate) {
	var candidates []candidate
	votes := map[string]float64{}
	for _, v := range verdicts {
		if candidates = append(candidates, v.candidates...); len(v.candidates) > 0 {
			winner := v.candidates[0]
			if earlier, ok := votes[winner.folded]; ok {
				winner.support = either(winner.support, earlier)
			}
			votes[winner.folded] = winner.support
		}
	}
	for i, c := range candidates {
		if support, ok := votes[c.folded]; ok {
			candidates[i].support = max(c.support, support)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.support, a.support), cmp.Compare(b.logit, a.logit))
	})
	for _, c := range candidates {
		if len(best) < n && !slices.ContainsFunc(best, c.repeats) {
			best = append(best, c)
		}
	}
	return best
}
