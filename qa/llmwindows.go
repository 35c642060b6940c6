package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
)

// A textWindow is a prompt that shows some or all of one of a question's passages.
type textWindow struct {
	prompt.Window
	passage int    // its index
	text    string // what the prompt shows of it
}

// A finding is what a model made of one window, whatever the kind of question.
type finding struct {
	Answer
	repairs       int // 1 if the model's own reply was unusable, and it was made to quote
	option        int
	probabilities []float64
	number        float64
}

// An inquiry is one question's work, in the terms of the reader that asks it.
type inquiry struct {
	passages []Passage
	asked    Question // orders the windows, if it has a limit
	// fit lays out the question about one passage.
	fit func(Passage, prompt.Budget) ([]prompt.Window, error)
	// read asks about one window. The finding has a usage even after an error.
	read func(context.Context, textWindow) (finding, error)
}

// inquire reads every window, and returns the best finding, with the other
// answers as its alternatives and the usage and coverage of them all.
func (l llm) inquire(ctx context.Context, in inquiry) (finding, error) {
	var spent backends.Usage
	var refusal error // of a prompt as too long
	for limit := l.settings.PromptTokens; ; {
		windows, err := l.windows(ctx, in, limit)
		if errors.Is(err, prompt.ErrBudget) {
			err = fmt.Errorf("%w: %w", ErrBadQuestion, cmp.Or(refusal, err))
		}
		if err != nil {
			return finding{Answer: Answer{Usage: spent}}, err
		}
		best, err := l.readAll(ctx, in, windows)
		spent = spent.Add(best.Usage)
		if best.Usage = spent; !errors.Is(err, backends.ErrContextSize) {
			return best, err
		}
		longest := slices.MaxFunc(windows, func(a, b textWindow) int { return a.Tokens - b.Tokens })
		limit, refusal = max(longest.Tokens*2/3, 1), err
	}
}

func (l llm) windows(ctx context.Context, in inquiry, limit int) ([]textWindow, error) {
	budget := prompt.Budget{Tokens: limit, Count: func(p prompt.Prompt) (int, error) { return l.count(ctx, p, limit) }}
	var windows []textWindow
	for i, passage := range in.passages {
		fitted, err := in.fit(passage, budget)
		if err != nil {
			return nil, err
		}
		for _, w := range fitted {
			windows = append(windows, textWindow{Window: w, passage: i, text: w.Span.Of(passage.Text)})
		}
	}
	return windows, nil
}

// count returns the tokens of a prompt. An estimate does if the model cannot
// count them, and if they are plainly within the limit or far beyond it.
func (l llm) count(ctx context.Context, p prompt.Prompt, limit int) (int, error) {
	const (
		bytesPerToken = 3 // fewer than most tokenizers take in most languages

		mostForTemplate, mostForMessage = 512, 16 // tokens
	)
	size := len(p.Text())
	estimate, most := size/bytesPerToken+1, size+mostForTemplate+mostForMessage*len(p.Messages)
	if most <= limit || estimate/8 > limit || !l.model.Can(backends.Counting) {
		return estimate, ctx.Err()
	}
	return l.client.CountTokens(ctx, l.request(p, ""))
}

var errCutOff = errors.New("the reply was cut off at its limit of tokens")

// readAll goes on after a window fails, unless the others would fail too. It is
// an error if some window failed and none has the answer.
func (l llm) readAll(ctx context.Context, in inquiry, windows []textWindow) (finding, error) {
	findings := make([]finding, len(windows))
	stopsAll := func(err error) bool { return backends.Fatal(err) || errors.Is(err, backends.ErrContextSize) }
	plan := in.asked.schedule(len(windows), func(i int) string { return windows[i].text })
	errs, fatal := plan.run(ctx, l.windowsAtOnce(), stopsAll, func(ctx context.Context, i int) (err error) {
		findings[i], err = in.read(ctx, windows[i])
		return err
	})

	total := Answer{Read: Coverage{Windows: len(windows)}}
	var read []finding
	var cutOff []error
	for i, w := range windows {
		total.Usage = total.Usage.Add(findings[i].Usage)
		total.Read.DroppedShots = max(total.Read.DroppedShots, l.shots-w.Shots)
		switch {
		case errs[i] == nil:
			read = append(read, findings[i])
			if findings[i].Status == Truncated {
				cutOff = append(cutOff, windowError(in.passages, w.passage, w.Span, errCutOff))
			}
		case errors.Is(errs[i], errSkipped):
		case len(windows) == 1:
			total.Read.Errors = errs
		default:
			total.Read.Errors = append(total.Read.Errors, windowError(in.passages, w.passage, w.Span, errs[i]))
		}
	}
	total.Read.Done = len(read)
	best := bestFinding(read)
	switch {
	case fatal != nil:
		return finding{Answer: total}, fatal
	case best.Status != Answered && len(total.Read.Errors) > 0:
		return finding{Answer: total}, total.Read.Errors[0]
	case best.Status == Answered: // a reply that was cut off may have held a better one
		total.Read.Done, total.Read.Errors = len(read)-len(cutOff), append(total.Read.Errors, cutOff...)
	}
	best.Usage, best.Read = total.Usage, total.Read
	return best, nil
}

// windowsAtOnce is 1 for a server with slots, which may share one context that a window fills.
func (l llm) windowsAtOnce() int {
	if l.model.Slots > 0 {
		return 1
	}
	return 4
}

// bestFinding prefers an answer to a failure, and a failure to "no answer",
// which holds only if every window says so. Among answers it prefers those that
// needed no repair, and then goes by confidence, by how many windows agree, and by
// how closely they match the text.
func bestFinding(findings []finding) finding {
	if len(findings) == 0 {
		return finding{Answer: Answer{Status: NoAnswer}}
	}
	votes := map[string]int{}
	vote := func(f finding) string { return lang.Get("").Fold(f.Text) }
	var answers, failures []finding
	for _, f := range findings {
		if f.Status == Answered {
			answers = append(answers, f)
			votes[vote(f)]++
		} else if f.Status != NoAnswer {
			failures = append(failures, f)
		}
	}
	if len(answers) == 0 {
		leastSure := slices.MinFunc(findings, func(a, b finding) int { return cmp.Compare(a.Confidence.Value, b.Confidence.Value) })
		return append(failures, leastSure)[0]
	}

	closeness := []extract.Match{extract.Inflected, extract.Folded, extract.Exact}
	slices.SortStableFunc(answers, func(a, b finding) int {
		return cmp.Or(
			a.repairs-b.repairs,
			cmp.Compare(b.Confidence.Value, a.Confidence.Value),
			votes[vote(b)]-votes[vote(a)],
			slices.Index(closeness, b.Match)-slices.Index(closeness, a.Match),
		)
	})
	best := answers[0]
	listed := map[string]bool{vote(best): true}
	for _, f := range answers[1:] {
		if !listed[vote(f)] {
			listed[vote(f)] = true
			f.Usage = backends.Usage{} // the best answer accounts for all
			best.Alternatives = append(best.Alternatives, f.Answer)
		}
	}
	return best
}
