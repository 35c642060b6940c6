package eval

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/internal/jsonlines"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

// CompareOptions are for [Compare]. The zero value works.
type CompareOptions struct {
	// Metrics are those that decide which run is worse. The default is run A's main
	// one. They share the 5% chance of a false alarm equally.
	Metrics []string
	// Translated pairs items by their IDs alone, as for XQuAD in two languages.
	// Otherwise the questions, their answers and the metrics' settings must be the same.
	Translated bool
}

// A Comparison sets run A against run B, item by item.
type Comparison struct {
	Count int `json:"count"`
	// Metrics are those of both runs, and Names lists them.
	Metrics map[string]Difference `json:"metrics"`
	Names   []string              `json:"names"`
	// Deciding are the metrics that were tested. Worse and Better are those in
	// which A is so, by more than chance explains.
	Deciding []string `json:"deciding"`
	Worse    []string `json:"worse"`
	Better   []string `json:"better"`
	// Changed are the items whose own score in the first deciding metric differs, A's greatest losses first.
	Changed []Change `json:"changed"`
	// FailedA and FailedB count the items whose call failed. They score 0.
	FailedA int      `json:"failed_a"`
	FailedB int      `json:"failed_b"`
	Notes   []string `json:"notes,omitempty"`
}

// A Difference is A's score minus B's, with its 95% interval and p-value.
type Difference struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
	metrics.Comparison
}

// A Change is an item on which two runs differ.
type Change struct {
	ID       string  `json:"id"`
	Sample   int     `json:"sample,omitempty"`
	Question string  `json:"question"`
	A        Attempt `json:"a"`
	B        Attempt `json:"b"`
}

// An Attempt is one run's answer to an item.
type Attempt struct {
	Status qa.Status `json:"status"`
	Text   string    `json:"text"`
	Score  float64   `json:"score"`
}

// Compare compares the finished runs in two folders, each a single run or a cell
// of a grid. They must have scored the same items, in any order.
func Compare(dirA, dirB string, options CompareOptions) (*Comparison, error) {
	a, err := readSide(dirA)
	if err != nil {
		return nil, err
	}
	b, err := readSide(dirB)
	if err != nil {
		return nil, err
	}
	if err := b.pairWith(a, options.Translated); err != nil {
		return nil, err
	}
	c := &Comparison{
		Count: len(a.items), Metrics: map[string]Difference{}, Worse: []string{}, Better: []string{},
		FailedA: a.failed(), FailedB: b.failed(),
	}
	if err := c.measure(a, b, options.Translated); err != nil {
		return nil, err
	}
	if err := c.decide(options.Metrics); err != nil {
		return nil, err
	}
	c.Changed = changes(a, b, c.Deciding[0])
	return c, nil
}

// A side is one of the two runs.
type side struct {
	*Report
	dir    string
	scorer *metrics.Scorer
	items  []scored
}

// scored is what a comparison keeps of an item.
type scored struct {
	itemID
	digest, cluster, question string
	answer                    Attempt
	counts                    metrics.Counts
}

type itemID struct {
	id     string
	sample int
}

func readSide(dir string) (_ *side, err error) {
	s := &side{dir: dir}
	if s.Report, err = ReadReport(dir); err != nil {
		return nil, err
	}
	if len(s.Cells) > 0 && s.Cells[0] != nil {
		return nil, fmt.Errorf("%s is a grid: name one of its cells, such as %s", dir, filepath.Join(dir, s.Cells[0].Folder))
	}
	if s.scorer, err = scorerOf(*cmp.Or(s.Scoring, new(metrics.Options))); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	nextDetail, stop := iter.Pull2(jsonlines.Read[detail](filepath.Join(dir, itemsFile), nil))
	defer stop()
	for r, err := range ReadResults(dir) {
		d, detailErr, _ := nextDetail()
		if err := cmp.Or(err, detailErr); err != nil {
			return nil, err
		}
		if d.Counts != nil {
			s.items = append(s.items, scored{itemID{r.ID, max(r.Sample, 1)}, d.Digest, d.Cluster, r.Question, Attempt{Status: r.Status, Text: r.Text}, d.Counts})
		}
	}
	if want := s.Count - s.Unscored; len(s.items) != want {
		return nil, fmt.Errorf("%s has %d scored items where its report has %d: run it again, which repeats no call", dir, len(s.items), want)
	}
	return s, nil
}

// pairWith puts the items in the order of the other side's.
func (s *side) pairWith(other *side, translated bool) error {
	if len(s.items) != len(other.items) {
		return fmt.Errorf("cannot pair the %d scored items of %s with the %d of %s", len(other.items), other.dir, len(s.items), s.dir)
	}
	byID := make(map[itemID]int, len(s.items))
	for i, it := range s.items {
		byID[it.itemID] = i
	}
	paired := make([]scored, len(s.items))
	for i, it := range other.items {
		at, found := byID[it.itemID]
		switch {
		case !found:
			return fmt.Errorf("item %q of %s is not in %s", it.id, other.dir, s.dir)
		case s.items[at].digest != it.digest && !translated:
			return fmt.Errorf("item %q has another question or answer in %s than in %s; only translations of one data set can be paired by ID alone", it.id, other.dir, s.dir)
		}
		paired[i] = s.items[at]
	}
	s.items = paired
	return nil
}

func (s *side) table() (*metrics.Table, error) {
	table := s.scorer.NewTable()
	for _, it := range s.items {
		if err := table.Add(it.counts, it.cluster); err != nil {
			return nil, fmt.Errorf("%s: %w", s.dir, err)
		}
	}
	return table, nil
}

func (c *Comparison) measure(a, b *side, translated bool) error {
	tableA, errA := a.table()
	tableB, errB := b.table()
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	differences, err := metrics.Compare(tableA, tableB)
	if err != nil {
		return err
	}
	for _, name := range a.Names {
		d, both := differences[name]
		if x, y := a.Metrics[name], b.Metrics[name]; both && x.Signature != y.Signature && !translated {
			c.Notes = append(c.Notes, fmt.Sprintf("%s is left out: it is %s in A and %s in B", name, x.Signature, y.Signature))
		} else if both {
			if d.Test == "mcnemar" && a.sampled() {
				d.P = metrics.McNemar(examplesWon(changes(a, b, name)))
			}
			c.Names, c.Metrics[name] = append(c.Names, name), Difference{x.Value, y.Value, d}
		}
	}
	if _, ok := c.Metrics["perplexity"]; ok && a.Metrics["tokens_per_word"].Value != b.Metrics["tokens_per_word"].Value {
		c.Names = appendNew(slices.DeleteFunc([]string{"bits_per_byte"}, func(name string) bool { return !slices.Contains(c.Names, name) }), c.Names...)
		c.Notes = append(c.Notes, "the runs split the texts into different tokens, so only the scores per byte and per word compare")
	}
	if len(a.Names) > 0 && b.Metrics[a.Names[0]].Count > 0 && !slices.Contains(c.Names, a.Names[0]) {
		return fmt.Errorf("the runs are scored differently, and scoring one anew repeats no call: %s", strings.Join(c.Notes, "; "))
	}
	if len(slices.DeleteFunc(slices.Clone(c.Names), func(name string) bool { return name == wellFormed })) == 0 {
		return errors.New("the runs have no metric in common")
	}
	return nil
}

// sampled reports whether the run asked each example several times.
func (s *side) sampled() bool { return s.Settings != nil && s.Settings.Samples > 1 }

// examplesWon counts the examples on which A, and B, has more right samples. It is
// these that are independent: to ask one question ten times is no more evidence than once.
func examplesWon(changed []Change) (byA, byB int) {
	leads := map[string]float64{}
	for _, change := range changed {
		leads[change.ID] += change.A.Score - change.B.Score
	}
	for _, lead := range leads {
		byA, byB = byA+oneIf[int](lead > 0), byB+oneIf[int](lead < 0)
	}
	return byA, byB
}

// decide wants both a small p-value and an interval without 0. McNemar's test
// takes the items to be independent, and the interval allows for shared contexts.
func (c *Comparison) decide(names []string) error {
	if c.Deciding = names; len(names) == 0 {
		c.Deciding = c.Names[:1]
	}
	for _, name := range c.Deciding {
		d, ok := c.Metrics[name]
		switch {
		case !ok:
			return badOptions("the runs do not both have the metric %q, only %s", name, strings.Join(c.Names, ", "))
		case d.P >= 0.05/float64(len(c.Deciding)) || d.Low <= 0 && d.High >= 0:
		case gain(name, d.Difference) < 0:
			c.Worse = append(c.Worse, name)
		default:
			c.Better = append(c.Better, name)
		}
	}
	return nil
}

// gain turns a difference so that more is better.
func gain(name string, difference float64) float64 {
	if scaleOf(name) == metrics.Loss {
		return -difference
	}
	return difference
}

func changes(a, b *side, name string) []Change {
	changed := []Change{}
	for i, x := range a.items {
		y := b.items[i]
		x.answer.Score, y.answer.Score = a.scorer.Values(x.counts)[name], b.scorer.Values(y.counts)[name]
		if math.Abs(x.answer.Score-y.answer.Score) > 1e-9 {
			change := Change{ID: x.id, Question: x.question, A: x.answer, B: y.answer}
			if a.sampled() {
				change.Sample = x.sample
			}
			changed = append(changed, change)
		}
	}
	slices.SortStableFunc(changed, func(x, y Change) int {
		return cmp.Compare(gain(name, x.A.Score-x.B.Score), gain(name, y.A.Score-y.B.Score))
	})
	return changed
}
