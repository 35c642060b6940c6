package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

// examples streams the cell's whole data set.
func (c *Cell) examples(ctx context.Context, report *datasets.Report) iter.Seq2[example.Example, error] {
	if len(c.Examples) > 0 {
		return datasets.All(c.Examples)
	}
	source := c.Read
	source.Path = c.Data
	return source.Stream(ctx, report)
}

// isPiped reports whether the data set can be read only once, and so must be kept in memory.
func (c *Cell) isPiped() bool {
	info, err := os.Stat(c.Data)
	return len(c.Examples) == 0 && (c.Read.Reader != nil || err == nil && info.Mode()&fs.ModeNamedPipe != 0)
}

func loadPipe(ctx context.Context, c *Cell) (*datasets.Set, error) {
	source := c.Read
	source.Path = c.Data
	return source.Load(ctx)
}

// items streams what the cell asks: each sample of each example within the limit.
func (c *Cell) items(ctx context.Context) iter.Seq2[*item, error] {
	return func(yield func(*item, error) bool) {
		taken := 0
		for e, err := range c.examples(ctx, nil) {
			if err != nil {
				yield(nil, err)
				return
			}
			first := itemOf(e)
			first.lang = cmp.Or(c.Lang, first.lang)
			for sample := range max(c.Samples, 1) {
				it := *first
				if it.sample = sample; !yield(&it, nil) {
					return
				}
			}
			if taken++; taken == c.Limit {
				return
			}
		}
	}
}

// maxGroups is the most values that a column may have to be broken down by.
const maxGroups = 1000

// A survey is what one pass over a data set finds, before any model is called.
type survey struct {
	kind    example.Kind
	content string // a count and a digest
	notes   []string
	columns map[string]map[string]bool // the first values of each, by its name in lower case

	// How many examples there are, and how many have each trait.
	count, contexts, keyed, unanswerable   int
	numbers, solutions, paragraphs         int
	completions, severalRight, ownLanguage int
}

func takeSurvey(ctx context.Context, c *Cell) (*survey, error) {
	s := &survey{columns: map[string]map[string]bool{}}
	var report datasets.Report
	content, ids := sha256.New(), map[string]bool{}
	for e, err := range c.examples(ctx, &report) {
		if err != nil {
			return nil, err
		}
		if s.kind = cmp.Or(s.kind, e.Kind()); e.Kind() != s.kind {
			return nil, badOptions("the examples are of two kinds, %s and %s", s.kind, e.Kind())
		}
		it := itemOf(e)
		if len(c.Examples) > 0 { // a file's reader has seen to this
			if it.ID == "" || ids[it.ID] {
				return nil, badOptions("example %d has the ID %q, which is empty or not its own", s.count+1, it.ID)
			}
			ids[it.ID] = true
		}
		it.writeContent(content)
		s.add(e, it)
	}
	s.content, s.notes = fmt.Sprintf("%d examples, digest %.8x", s.count, content.Sum(nil)), report.Summary()
	return s, nil
}

// writeContent writes all of the item that a prompt can show.
func (it *item) writeContent(w io.Writer) {
	texts := []string{it.ID, it.digest, it.solution}
	for _, name := range slices.Sorted(maps.Keys(it.Meta)) {
		texts = append(texts, name, it.Meta[name])
	}
	fmt.Fprint(w, digest(texts...))
}

func (s *survey) add(e example.Example, it *item) {
	_, numeric := it.number()
	free, _ := e.(example.FreeText)
	s.count++
	s.contexts += oneIf[int](it.context != "")
	s.keyed += oneIf[int](it.keyed)
	s.unanswerable += oneIf[int](it.keyed && len(it.references) == 0)
	s.numbers += oneIf[int](numeric)
	s.solutions += oneIf[int](it.solution != "")
	s.paragraphs += oneIf[int](len(free.Paragraphs) > 0)
	s.completions += oneIf[int](it.form != example.Asked)
	s.severalRight += oneIf[int](len(it.correct) > 1)
	s.ownLanguage += oneIf[int](it.lang != "")
	for name, value := range it.Meta {
		name = strings.ToLower(name)
		if s.columns[name] == nil {
			s.columns[name] = map[string]bool{}
		}
		if values := s.columns[name]; len(values) <= maxGroups && !values[value] {
			values[strings.Clone(value)] = true
		}
	}
}

// most reports whether a trait is that of the data set, and not of a stray example.
func (s *survey) most(withTrait int) bool { return 2*withTrait > s.count }

// breakdowns returns the columns to report by.
func (s *survey) breakdowns(wanted []string) ([]string, error) {
	for _, name := range wanted {
		if err := s.checkColumn(name); err != nil {
			return nil, err
		}
	}
	if wanted != nil {
		return slices.Compact(slices.Sorted(slices.Values(wanted))), nil
	}
	usual := []string{"category", "lang", "language", "level", "subject", "type"}
	return slices.DeleteFunc(usual, func(name string) bool { return len(s.columns[name]) < 2 || len(s.columns[name]) > 100 }), nil
}

func (s *survey) checkColumn(name string) error {
	switch values := s.columns[strings.ToLower(name)]; {
	case values == nil:
		return badOptions("the data set has no column %q, only %q", name, slices.Sorted(maps.Keys(s.columns)))
	case len(values) > maxGroups:
		return badOptions("the column %q has more than %d values", name, maxGroups)
	}
	return nil
}

func oneIf[T int | float64](condition bool) T {
	if condition {
		return 1
	}
	return 0
}

// A pool is the examples that shots are taken from.
type pool struct {
	kind    example.Kind
	items   []*item
	content string
}

// shotSource returns a cell whose data set is c's pool.
func (c *Cell) shotSource() *Cell {
	if c.ShotsFrom == "" && len(c.ShotExamples) == 0 {
		return c
	}
	return &Cell{Data: c.ShotsFrom, Read: c.Read, Examples: c.ShotExamples}
}

func loadPool(ctx context.Context, source *Cell) (*pool, error) {
	p, content := &pool{}, sha256.New()
	for e, err := range source.examples(ctx, nil) {
		if err != nil {
			return nil, err
		}
		it := itemOf(e)
		if it.writeContent(content); it.keyed {
			p.kind, p.items = e.Kind(), append(p.items, it)
		}
	}
	p.content = fmt.Sprintf("%d examples, digest %.8x", len(p.items), content.Sum(nil))
	return p, nil
}

// once returns what load makes of a cell's data set. Cells that read the same
// file in the same way share the result.
func once[T any](ctx context.Context, known map[string]*T, c *Cell, load func(context.Context, *Cell) (*T, error)) (value *T, err error) {
	if len(c.Examples) > 0 || c.Read.FS != nil {
		return load(ctx, c)
	}
	read := c.Read
	read.Reader = nil // which changes as it is read
	key := fmt.Sprintf("%q %#v", c.Data, read)
	if known[key] == nil {
		known[key], err = load(ctx, c)
	}
	return known[key], err
}
