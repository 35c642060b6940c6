package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/internal/record"
)

// A claim is an answer as a file gives it.
type claim struct {
	text  string
	start int // in code points
	given bool
}

// extractive reads SQuAD and all its flat relatives.
func (d *Decoder) extractive(r *row, info example.Info) (example.Example, error) {
	e, err := d.asked(r, info)
	if err != nil {
		return nil, err
	}
	unanswerable, err := truth(r.get(impossible))
	if err != nil {
		return nil, err
	}
	if !r.has(answer) && !unanswerable {
		return nil, errors.New("the answer is missing; an unanswerable question has an empty one")
	}
	var room, more [8]claim
	claims, err := r.mainClaims(room[:0])
	if err == nil {
		claims, err = r.appendClaims(claims, others)
	}
	tempting, plausibleErr := r.appendClaims(more[:0], plausible)
	if err = cmp.Or(err, plausibleErr); err != nil {
		return nil, err
	}
	switch {
	case unanswerable && slices.ContainsFunc(claims, hasText):
		d.Found(Incomplete, "the question is marked as unanswerable, so its answers are kept as plausible ones")
		tempting = append(tempting, claims...)
	case unanswerable:
	case len(claims) > 0 || !r.get(impossible).Blank():
		e.Answers = d.answers(e.Context, claims)
	}
	for _, c := range tempting {
		if hasText(c) {
			a, _ := place(e.Context, c)
			e.Plausible = append(e.Plausible, a)
		}
	}
	return e, nil
}

func hasText(c claim) bool { return !record.IsBlank(c.text) }

// asked reads the context and the question.
func (d *Decoder) asked(r *row, info example.Info) (example.Extractive, error) {
	text, contextErr := r.required(context)
	asked, err := r.required(question)
	return example.Extractive{Info: info, Context: d.shared(text), Question: asked}, cmp.Or(err, contextErr)
}

// answers places the answers of an answerable question. It returns at least one.
func (d *Decoder) answers(context string, claims []claim) []example.Answer {
	answers := make([]example.Answer, 0, len(claims))
	var last claim
	var a example.Answer
	var moved bool
	for _, c := range claims {
		if !hasText(c) {
			continue
		}
		if c != last { // annotators often agree
			a, moved = place(context, c)
			last = c
		}
		if !a.HasSpan() {
			d.Found(Absent, fmt.Sprintf("the answer %.60q is not in its context", c.text))
		} else if moved {
			to, _ := a.Span.Chars(context)
			d.Found(Moved, fmt.Sprintf("the answer %.60q is at %d, not at %d", c.text, to, c.start))
		}
		answers = append(answers, a)
	}
	switch empty := len(claims) - len(answers); {
	case len(answers) == 0:
		d.Found(Incomplete, "the question is answerable, but no answer has any text")
		return []example.Answer{{}}
	case empty > 0:
		d.Found(Incomplete, fmt.Sprintf("%d of the %d answers have no text, and are left out", empty, len(claims)))
	}
	return answers
}

// mainClaims reads the answer field, with the field for its offset if there is one.
func (r *row) mainClaims(claims []claim) ([]claim, error) {
	text, err := r.answerTree()
	if err != nil {
		return nil, err
	}
	if text.Kind == record.Object || text.At(0).Kind == record.Object {
		return appendClaims(claims, text)
	}
	starts, err := r.tree(start)
	if err != nil {
		return nil, err
	}
	return appendPaired(claims, text, starts)
}

// answerTree returns the answer field. Under a singular name a cell is the answer
// itself, even "[1]", unless it is a dictionary as in UA-LLM's files.
func (r *row) answerTree() (*record.Value, error) {
	v := r.get(answer)
	if v.Kind != record.String || !looksNested(v.Text) {
		return v, nil
	}
	name := record.Fold(v.Name)
	isDictionary := !r.has(start) && !r.has(solution) && strings.HasPrefix(strings.TrimSpace(v.Text), "{") &&
		(strings.Contains(v.Text, `'text'`) || strings.Contains(v.Text, `"text"`))
	if isDictionary || strings.HasSuffix(name, "s") || name == "answerstext" || looksNested(r.get(start).Text) {
		return r.tree(answer)
	}
	return v, nil
}

func (r *row) appendClaims(claims []claim, role role) ([]claim, error) {
	if !r.has(role) {
		return claims, nil
	}
	v, err := r.tree(role)
	if err != nil {
		return nil, err
	}
	return appendClaims(claims, v)
}

// appendClaims reads a list of objects, an object of lists, one object, or texts alone.
func appendClaims(claims []claim, v *record.Value) (_ []claim, err error) {
	if v.Kind == record.Object && len(v.Items) > 0 {
		text, start := claimFields(v)
		if text == record.None {
			return nil, fmt.Errorf("an answer has no \"text\": %.80s", v)
		}
		return appendPaired(claims, text, start)
	}
	if v.At(0).Kind != record.Object {
		return appendPaired(claims, v, record.None)
	}
	for i := range v.Items {
		before := len(claims)
		if claims, err = appendClaims(claims, &v.Items[i]); err != nil {
			return nil, err
		}
		if len(claims) == before { // an entry with no text is still an entry
			claims = append(claims, claim{})
		}
	}
	return claims, nil
}

func claimFields(v *record.Value) (text, start *record.Value) {
	return v.Field("text", "answer"), v.Field("answer_start", "start", "char_start", "start_char", "answerStart", "answer start")
}

// appendPaired reads a text and its offset, or lists of each. One empty text is no answer.
func appendPaired(claims []claim, text, starts *record.Value) ([]claim, error) {
	if !text.Nested() {
		if text.Blank() {
			return claims, nil
		}
		if starts.Nested() {
			starts = starts.At(0)
		}
		c, err := newClaim(text, starts)
		return append(claims, c), err
	}
	if len(starts.Items) > len(text.Items) {
		return nil, fmt.Errorf("there are %d answer offsets, but %d texts", len(starts.Items), len(text.Items))
	}
	for i := range text.Items {
		start := starts.At(i)
		if i == 0 && !starts.Nested() {
			start = starts
		}
		c, err := newClaim(&text.Items[i], start)
		if err != nil {
			return nil, err
		}
		claims = append(claims, c)
	}
	return claims, nil
}

// newClaim takes an offset that is no number for a wrong one.
func newClaim(text, start *record.Value) (c claim, err error) {
	c.text, err = plain(text, answer)
	if c.given = !start.Blank(); c.given {
		var ok bool
		if c.start, ok = integer(start.Text); !ok {
			c.start = -1
		}
	}
	return c, err
}

// mrqa reads the spans that were detected, and then the accepted answers that have none.
func (d *Decoder) mrqa(r *row, info example.Info) (example.Example, error) {
	e, err := d.asked(r, info)
	accepted, listErr := r.list(others)
	detected, treeErr := r.tree(answer)
	if err = cmp.Or(err, listErr, treeErr); err != nil {
		return nil, err
	}
	var claims []claim
	count, entry := pairs(detected, "text", "char_spans")
	for i := range count {
		text, spans := entry(i)
		places, offsets := pairs(spans, "start", "end")
		for j := range places {
			start, _ := offsets(j)
			c, err := newClaim(text, start)
			if err != nil {
				return nil, err
			}
			claims = append(claims, inCaseOf(e.Context, c))
		}
	}
	for _, text := range accepted {
		claimed := func(c claim) bool {
			return c.text == text || strings.EqualFold(c.text, text) && !strings.Contains(e.Context, text)
		}
		if !slices.ContainsFunc(claims, claimed) {
			claims = append(claims, claim{text: text})
		}
	}
	e.Answers = d.answers(e.Context, claims)
	return e, nil
}

// inCaseOf respells a claim that its context has only in another letter case, as in MRQA's TriviaQA.
func inCaseOf(context string, c claim) claim {
	at, _ := byteOffset(context, max(c.start, 0))
	if there := context[at:min(at+len(c.text), len(context))]; there != c.text && strings.EqualFold(there, c.text) && !strings.Contains(context, c.text) {
		c.text = there
	}
	return c
}
