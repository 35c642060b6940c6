package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
)

// A plan is a cell, and what is known of its data.
type plan struct {
	Cell
	data    *survey
	pool    *pool    // empty without shots
	method  Method   // once it has a task
	columns []string // to break the results down by
}

// newPlans checks the cells, and reads their data sets through.
func newPlans(ctx context.Context, cells []Cell) ([]*plan, error) {
	if len(cells) == 0 {
		return nil, badOptions("there is no cell to run")
	}
	surveys, pools, pipes := map[string]*survey{}, map[string]*pool{}, map[string]*datasets.Set{}
	plans, folders := make([]*plan, len(cells)), map[string]bool{}
	for i, c := range cells {
		var piped []string // what was wrong with the data
		if len(cells) > 1 && len(c.Place) == 0 {
			c.Place = []Label{{"cell", fmt.Sprint(i + 1)}}
		}
		if folders[c.folder()] {
			return nil, badOptions("two cells are both %s: give them names", nameOf(c.Place))
		}
		if c.isPiped() {
			set, err := once(ctx, pipes, &c, loadPipe)
			if err != nil {
				return nil, err
			}
			c.Examples, c.Read.Reader, piped = set.Examples, nil, set.Report.Summary()
		}
		folders[c.folder()], plans[i] = true, &plan{Cell: c, pool: new(pool)}
		if err := plans[i].read(ctx, surveys, pools); err != nil {
			return nil, c.named(err)
		}
		plans[i].data.notes = append(plans[i].data.notes, piped...)
	}
	return plans, nil
}

func (p *plan) read(ctx context.Context, surveys map[string]*survey, pools map[string]*pool) (err error) {
	if err := p.check(); err != nil {
		return err
	}
	if p.data, err = once(ctx, surveys, &p.Cell, takeSurvey); err != nil {
		return err
	}
	if p.columns, err = p.data.breakdowns(p.By); err != nil || p.Shots == 0 {
		return err
	}
	if p.pool, err = once(ctx, pools, p.shotSource(), loadPool); err != nil {
		return err
	}
	if len(p.pool.items) > 0 && (p.pool.kind == example.KindChoice) != (p.data.kind == example.KindChoice) {
		return badOptions("shots of the kind %s do not suit data of the kind %s", p.pool.kind, p.data.kind)
	}
	if p.ShotsBy != "" {
		return p.data.checkColumn(p.ShotsBy)
	}
	return nil
}

// count returns how many items the cell asks.
func (p *plan) count() int {
	return min(p.data.count, cmp.Or(p.Limit, p.data.count)) * max(p.Samples, 1)
}

// A task is a method, made ready for a cell and its model.
type task struct {
	method Method
	// newAsker returns how to ask the items of one sample, with one set of shots.
	newAsker func(sample int, shots []*item) (asker, error)
	askers   map[variant]asker

	// scoring lists the metrics, the main one first.
	scoring metrics.Options
	// grade adds what the method knows to an answer's references and text.
	grade func(*item, *prediction, *metrics.Item)
	// keyless says that an item can be scored without a right answer.
	keyless bool
	notes   []string
}

// An asker puts an item to the model. Even with an error, the prediction has the usage.
type asker func(context.Context, *item) (prediction, error)

type variant struct {
	sample int
	shots  string // their value in the column ShotsBy
}

// newTask fails, at no cost, if the method does not suit the data or the model.
func (p *plan) newTask(ctx context.Context, m *openModel) (t *task, err error) {
	method := cmp.Or(p.Method, p.defaultMethod(m))
	if err := cmp.Or(p.suitsData(method), p.suitsModel(method, m)); err != nil {
		return nil, err
	}
	switch method {
	case Span:
		t = p.spanTask(ctx, m)
	case Text:
		t = p.textTask(ctx, m)
	case Perplexity:
		t, err = p.perplexityTask(m)
	case Open:
		t, err = p.openTask(m)
	default:
		t = p.choiceTask(ctx, m, method)
	}
	if err != nil {
		return nil, err
	}
	p.method, t.method, t.askers = method, method, map[variant]asker{}
	for name, shots := range p.shotGroups() {
		for sample := range max(p.Samples, 1) {
			if t.askers[variant{sample, name}], err = t.newAsker(sample, shots); err != nil {
				return nil, p.blame(name, err)
			}
		}
	}
	return t, nil
}

// blame says whose fault it is that a reader cannot be made.
func (p *plan) blame(shotGroup string, err error) error {
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return err
	case shotGroup != "":
		return badOptions("%s %q: %w", p.ShotsBy, shotGroup, err)
	}
	return badOptions("%w", err)
}

func (p *plan) shotGroup(it *item) string {
	if p.Shots == 0 || p.ShotsBy == "" {
		return ""
	}
	return it.Column(p.ShotsBy)
}

// shotGroups returns the pool for each value of ShotsBy that the data has.
func (p *plan) shotGroups() map[string][]*item {
	if p.Shots == 0 || p.ShotsBy == "" {
		return map[string][]*item{"": p.pool.items}
	}
	groups := map[string][]*item{}
	for value := range p.data.columns[strings.ToLower(p.ShotsBy)] {
		groups[value] = nil
	}
	for _, it := range p.pool.items {
		if group, wanted := groups[p.shotGroup(it)]; wanted {
			groups[p.shotGroup(it)] = append(group, it)
		}
	}
	return groups
}

func (p *plan) ask(ctx context.Context, t *task, it *item) (prediction, error) {
	ask := t.askers[variant{it.sample, p.shotGroup(it)}]
	if ask == nil {
		return prediction{}, fmt.Errorf("%w: it has no %s to choose its shots by", qa.ErrBadQuestion, p.ShotsBy)
	}
	return ask(ctx, it)
}

// shotsOf returns a cell's shots from a pool, as the kind of example that a reader takes.
func shotsOf[T prompt.Item](c *Cell, pool []*item, as func(*item) T) prompt.Shots[T] {
	shots := prompt.Shots[T]{N: c.Shots, Sampler: c.Sampler, Seed: c.seed(), PerItem: c.ShotsPerItem}
	for _, it := range pool {
		shots.Pool = append(shots.Pool, as(it))
	}
	return shots
}

func (p *plan) defaultMethod(m *openModel) Method {
	d, choice := p.data, p.data.kind == example.KindChoice
	reasons := p.StepByStep || p.Thinking.On()
	switch {
	case m.Client == nil && choice:
		return Head
	case m.Client == nil:
		return Span
	case p.Task != "" || d.kind == example.KindFreeText && d.keyed == 0:
		return Open
	case d.kind == example.KindDocument:
		return Perplexity
	case d.kind == example.KindExtractive && !p.ClosedBook:
		return Span
	case !choice:
		return Text
	case reasons:
		return Generate
	case (d.most(d.completions) || d.most(d.severalRight) || p.Per != "") && m.about.Can(backends.Scoring|backends.RawText):
		return Cloze
	case m.about.Can(backends.Choosing):
		return Letter
	}
	return Generate
}

func (p *plan) suitsData(method Method) error {
	kind := p.data.kind
	var lack string
	switch {
	case method == Perplexity || method == Open:
		if p.Shots > 0 {
			return badOptions("the method %s takes no shots", method)
		}
	case method == Span && (kind == example.KindChoice || kind == example.KindDocument || p.data.contexts == 0):
		lack = "questions with contexts"
	case method == Text && (kind == example.KindChoice || kind == example.KindDocument):
		lack = "questions without options"
	case method != Span && method != Text && kind != example.KindChoice:
		lack = "multiple-choice questions"
	}
	if lack != "" {
		return badOptions("the method %s needs %s, and the data set is of the kind %s", method, lack, kind)
	}
	if p.ClosedBook && method != Text { // the scores would pass for those without a context
		return badOptions("closed_book is for the method %s, not %s", Text, method)
	}
	return nil
}

func (p *plan) suitsModel(method Method, m *openModel) error {
	name := cmp.Or(withoutSecrets(p.Model), "the model")
	switch {
	case method == Head && m.Choices == nil:
		return fmt.Errorf("%w: %s has no multiple-choice head", errors.ErrUnsupported, name)
	case method == Head && p.MinConfidence > 0:
		return badOptions("min_confidence is for spans: a choice is always made")
	case m.Client != nil:
		return nil
	case method == Span && m.Spans == nil:
		return fmt.Errorf("%w: %s chooses among options, and cannot find a span", errors.ErrUnsupported, name)
	case method != Span && method != Head:
		return fmt.Errorf("%w: the method %s needs a language model, and %s is none", errors.ErrUnsupported, method, name)
	}
	prompted := p.Shots > 0 || p.UALLM || p.Decoding != "" || p.ChatTemplate != "" ||
		p.Style != prompt.Style{Lang: p.Lang, AlwaysAnswer: p.AlwaysAnswer} || !reflect.DeepEqual(p.Settings, qa.Settings{Seed: p.Seed})
	if prompted {
		return badOptions("%s is no language model, so it takes no shots, prompt or sampling settings", name)
	}
	return nil
}
