package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa"
)

// A Forecast is what a cell would send and spend, from its start and with no cache.
type Forecast struct {
	Name   string `json:"name,omitempty"` // the cell's place in its grid
	Method Method `json:"method,omitempty"`
	Count  int    `json:"count"`
	// Prompt is the first item's. A model that is no language model has none.
	Prompt string `json:"prompt,omitempty"`

	Calls           int `json:"calls"`
	InputTokens     int `json:"input_tokens"`
	MaxOutputTokens int `json:"max_output_tokens"` // if every reply ran into its limit
	// MinCost is that of the input alone, and MaxCost that with MaxOutputTokens.
	MinCost backends.Cost `json:"min_cost"`
	MaxCost backends.Cost `json:"max_cost"`

	Notes []string `json:"notes,omitempty"`
}

// Total adds forecasts up. Its prompt is the first that there is.
func Total(forecasts []Forecast) Forecast {
	total := Forecast{Name: "all"}
	var least, most backends.Usage
	for _, f := range forecasts {
		least = least.Add(backends.Usage{Cost: f.MinCost})
		most = most.Add(backends.Usage{Calls: f.Calls, InputTokens: f.InputTokens, OutputTokens: f.MaxOutputTokens, Cost: f.MaxCost})
		total.Count, total.Prompt = total.Count+f.Count, cmp.Or(total.Prompt, f.Prompt)
	}
	total.Calls, total.InputTokens, total.MaxOutputTokens = most.Calls, most.InputTokens, most.OutputTokens
	total.MinCost, total.MaxCost = least.Cost, most.Cost
	return total
}

// rehearsed is how many of a cell's items a forecast rests on.
const rehearsed = 200

// DryRun checks the cells as Run does, and says what they would send and spend.
// It asks for no reply, writes nothing, and needs no key.
func (r Runner) DryRun(ctx context.Context, cells ...Cell) ([]Forecast, error) {
	plans, err := newPlans(ctx, cells)
	if err != nil {
		return nil, err
	}
	s := r.newSession()
	defer s.close()
	forecasts := make([]Forecast, len(plans))
	for _, i := range byModel(plans) {
		if forecasts[i], err = s.forecast(ctx, plans[i]); err != nil {
			return nil, plans[i].named(err)
		}
	}
	return forecasts, checkKeys(plans)
}

func (s *session) forecast(ctx context.Context, p *plan) (Forecast, error) {
	f := Forecast{Name: nameOf(p.Place), Count: p.count()}
	m, err := s.model.get(ctx, p.spec())
	stand := &standIn{}
	switch {
	case m != nil && m.Client != nil && isAbsent(err):
		m = &openModel{Model: m.Model, about: assumed(m.Client.Name(), p.Method)}
		f.Notes = append(f.Notes, fmt.Sprint("what the model can do is assumed: ", err))
	case err != nil:
		return f, err
	case m.about.Can(backends.Counting):
		stand.counter = m.Client
	}
	t, err := p.newTask(ctx, stand.in(m))
	if err = cmp.Or(err, s.checkBatches(m)); err != nil {
		return f, err
	}
	if _, err := p.newScoring(t, nil); err != nil {
		return f, err
	}
	if f.Method, f.Notes = t.method, append(f.Notes, p.notes(t, m)...); m.Client == nil {
		return f, nil
	}
	if stand.counter == nil {
		f.Notes = append(f.Notes, fmt.Sprintf("the model cannot count tokens, so one is taken to be %d bytes", bytesPerToken))
	}
	if p.Judge != "" {
		f.Notes = append(f.Notes, fmt.Sprintf("the judge's %d calls are not included", f.Count*len(p.Criteria)))
	}
	usage, err := p.rehearse(ctx, t)
	price, known := m.Client.Price(m.about)
	if s.Batch && m.hasBatches() {
		price = price.InBatch()
	}
	f.Prompt, f.Calls, f.InputTokens, f.MaxOutputTokens = stand.first, usage.Calls, usage.InputTokens, usage.OutputTokens
	f.MinCost = backends.Cost{Dollars: price.Of(backends.Usage{InputTokens: usage.InputTokens}), Unknown: !known}
	f.MaxCost = backends.Cost{Dollars: price.Of(usage), Unknown: !known}
	return f, err
}

// assumed describes a model that cannot be asked, as one that can do what is wanted of it.
func assumed(name string, method Method) backends.Model {
	m := backends.Model{Features: backends.RawText | backends.Adapters | backends.Prefill | backends.Batches}
	spec, _, _ := strings.Cut(name, " ") // an address or settings may follow
	m.Provider, m.Name, _ = strings.Cut(spec, ":")
	if method != "" {
		m.Features |= backends.Scoring | backends.Choosing | backends.Counting | backends.Grammar
	}
	return m
}

// rehearse asks evenly spaced items, and scales their usage up to all.
func (p *plan) rehearse(ctx context.Context, t *task) (backends.Usage, error) {
	var sum backends.Usage
	seen, asked, step := 0, 0, max(p.count()/rehearsed, 1)
	for it, err := range p.items(ctx) {
		if err != nil {
			return sum, err
		}
		if seen++; (seen-1)%step != 0 {
			continue
		}
		answer, err := p.ask(ctx, t, it)
		if err != nil && !errors.Is(err, qa.ErrBadQuestion) {
			return sum, fmt.Errorf("item %q: %w", it.ID, err)
		}
		sum, asked = sum.Add(answer.Usage), asked+1
	}
	scaled := func(n int) int { return int(float64(n) * float64(seen) / float64(max(asked, 1))) }
	return backends.Usage{Calls: scaled(sum.Calls), InputTokens: scaled(sum.InputTokens), OutputTokens: scaled(sum.OutputTokens)}, nil
}

// firstPrompt returns what the first item would send. An error is one that the
// settings cause, such as a template that names a column which is not there.
func (p *plan) firstPrompt(ctx context.Context, m *openModel) (string, error) {
	if m.Client == nil {
		return "", nil
	}
	unlimited, stand := *m, &standIn{}
	unlimited.about.ContextSize = 0 // the prompt is to depend on the settings alone
	first := *p
	first.Samples, first.Limit = 1, 1
	t, err := first.newTask(ctx, stand.in(&unlimited))
	if err == nil {
		_, err = first.rehearse(ctx, t)
	}
	if err != nil && ctx.Err() == nil {
		err = badOptions("%w", err)
	}
	return stand.first, err
}
