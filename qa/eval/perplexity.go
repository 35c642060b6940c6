package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

func (p *plan) perplexityTask(m *openModel) (*task, error) {
	needs := backends.Scoring | backends.RawText | backends.Counting
	if err := m.about.Require(needs | p.adapterFeature()); err != nil {
		return nil, err
	}
	const leastWindow, usualWindow = 8, 2048
	size := m.about.ContextSize
	r := roller{client: m.Client, adapter: p.Adapter, window: cmp.Or(p.Window, size, usualWindow)}
	if r.window < leastWindow || size > 0 && r.window > size {
		return nil, badOptions("the window is %d tokens, and must be at least %d and at most the model's context", r.window, leastWindow)
	}
	return &task{
		keyless:  true,
		newAsker: func(int, []*item) (asker, error) { return r.score, nil },
		scoring: metrics.Options{Metrics: []string{
			"perplexity", "mean_perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte", "min_k", "tokens_per_word",
		}},
		grade: func(it *item, answer *prediction, graded *metrics.Item) {
			graded.Prediction, graded.Logprobs = it.wholeText(), answer.Logprobs
		},
	}, nil
}

func (c *Cell) adapterFeature() backends.Features {
	if c.Adapter == "" || c.Adapter == backends.NoAdapter {
		return 0
	}
	return backends.Adapters
}

// wholeText returns a document's text, or a question joined to its context and its answer.
func (it *item) wholeText() string {
	asked := it.question
	if len(it.references) > 0 && it.form == example.Blank {
		asked = strings.Replace(asked, "_", it.references[0], 1)
	} else if len(it.references) > 0 {
		asked += " " + it.references[0]
	}
	if it.context == "" || asked == "" {
		return it.context + asked
	}
	return it.context + "\n" + asked
}

// A roller scores a text of any length in rolling windows, as lm-evaluation-harness
// does: each token once, with what room a window has left filled by the text
// before it. Windows end between words, as the model's tokens are not at hand.
type roller struct {
	client  *backends.Client
	adapter string
	window  int
}

func (r roller) score(ctx context.Context, it *item) (prediction, error) {
	answer := prediction{AnswerJSON: qa.AnswerJSON{Status: qa.Answered}}
	text := it.wholeText()
	if text == "" {
		return answer, fmt.Errorf("%w: the text is empty", qa.ErrBadQuestion)
	}
	cuts := cutPoints(text)
	for start := 0; start < len(cuts)-1; {
		from, end, err := r.next(ctx, text, cuts, start)
		if err != nil {
			return answer, err
		}
		reply, err := r.client.Score(ctx, backends.Request{Raw: text[cuts[from]:cuts[start]], Adapter: r.adapter}, text[cuts[start]:cuts[end]])
		if answer.Usage = answer.Usage.Add(reply.Usage); err != nil {
			return answer, err
		}
		for _, token := range reply.Tokens {
			answer.Logprobs = append(answer.Logprobs, token.Logprob)
		}
		start = end
	}
	return answer, nil
}

// next returns the window that scores from cuts[start] to cuts[end], and shows the text from cuts[from].
func (r roller) next(ctx context.Context, text string, cuts []int, start int) (from, end int, err error) {
	overflows := func(from, end int) bool {
		if err != nil {
			return true
		}
		var tokens int
		tokens, err = r.client.CountTokens(ctx, backends.Request{Raw: text[cuts[from]:cuts[end]]})
		return tokens+oneIf[int](from == 0) > r.window // the first token needs one before it
	}
	// A piece has at least one token, which bounds the searches.
	from, end = max(start-1, 0), min(start+r.window, len(cuts)-1)
	if overflows(from, end) {
		end = start + sort.Search(end-start, func(n int) bool { return overflows(from, start+n+1) })
	}
	if end == start {
		return 0, 0, cmp.Or(err, fmt.Errorf("%w: the word at byte %d does not fit a window of %d tokens", qa.ErrBadQuestion, cuts[start], r.window))
	}
	from -= sort.Search(min(from, r.window), func(n int) bool { return overflows(from-n-1, end) })
	return from, end, err
}

// cutPoints returns where a window may begin or end: at the text's ends, before
// the space that precedes a word, and within a long run without spaces.
func cutPoints(text string) []int {
	const longestRun = 48 // bytes
	cuts, afterSpace := []int{0}, true
	for i, r := range text {
		space := unicode.IsSpace(r)
		if space && !afterSpace || i-cuts[len(cuts)-1] >= longestRun {
			cuts = append(cuts, i)
		}
		afterSpace = space
	}
	return slices.Compact(append(cuts, len(text)))
}
