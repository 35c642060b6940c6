package eval

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/spanqa/spanqa/internal/charset"
)

// A Grid is a set of cells, written as settings by the keys of [Cell]. A key with
// one value holds for every cell. A key with a list is an axis, and the grid has a
// cell for each combination of its axes:
//
//	model: llamacpp:localhost:8080
//	shots: [0, 2, 4]
//	data:
//	  - {data: de.json, lang: de}
//	  - {data: uk.json, lang: uk, name: Ukrainian}
//	variant:
//	  - {name: plain}
//	  - {name: turns, turns: true}
//
// As for data here, a point of an axis may bring further settings, and a name.
// The axis "variant" is no setting itself, and has only such points.
//
// The zero Grid is empty. A Grid is not safe for concurrent use.
type Grid struct {
	entries []entry
}

// An entry is a key of a grid. Unless it is an axis, it has one point.
type entry struct {
	key    string
	axis   bool
	points []point
}

// A point is one value of an entry.
type point struct {
	label    string
	settings []setting
}

const (
	variantKey = "variant"
	nameKey    = "name"
	maxCells   = 10_000
)

// ReadGrid reads a grid from a YAML file, in which paths to data are relative to the file.
func ReadGrid(path string) (*Grid, error) {
	text, err := charset.ReadFile(path, "")
	if err != nil {
		return nil, err
	}
	g, err := parseGrid(text, filepath.Dir(path))
	if err != nil {
		return nil, badOptions("%s: %w", path, err)
	}
	return g, nil
}

func parseGrid(text, dir string) (*Grid, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("the file holds more than one YAML document")
	}
	settings, err := settingsIn(document.Content[0], dir)
	if err != nil {
		return nil, err
	}
	g := new(Grid)
	for _, s := range settings {
		e, err := newEntry(s)
		if err != nil {
			return nil, err
		}
		g.entries = append(g.entries, e)
	}
	return g, nil
}

func newEntry(s setting) (entry, error) {
	e := entry{key: s.key, axis: s.value.Kind == yaml.SequenceNode && !takesList(s.key)}
	values := []*yaml.Node{s.value}
	if e.axis {
		if values = s.value.Content; len(values) == 0 {
			return e, errorAt(s.value, "%s has no values", s.key)
		}
	}
	for _, value := range values {
		s.value = resolved(value)
		p, err := newPoint(s, e.axis)
		if err != nil {
			return e, err
		}
		e.points = append(e.points, p)
	}
	return e, nil
}

func newPoint(s setting, onAxis bool) (p point, err error) {
	p.settings = []setting{s}
	if onAxis && s.value.Kind == yaml.MappingNode {
		if p.settings, err = settingsIn(s.value, s.dir); err != nil {
			return p, err
		}
	} else if s.key == variantKey {
		return p, errorAt(s.value, "%s takes a list of settings, each with a name", variantKey)
	}
	for _, key := range []string{s.key, nameKey} {
		if i := slices.IndexFunc(p.settings, func(s setting) bool { return s.key == key }); i >= 0 {
			if p.label = p.settings[i].label(); key == nameKey && key != s.key {
				p.settings = slices.Delete(p.settings, i, i+1)
			}
		}
	}
	if onAxis && p.label == "" {
		return p, errorAt(s.value, "a point of the axis %s needs a name", s.key)
	}
	for _, s := range p.settings {
		if err := s.apply(new(Cell)); err != nil {
			return p, err
		}
	}
	return p, nil
}

// Set gives a key one value or several, as a flag does, and overrides all that the
// grid says of it. A value that names a point of the key's axis chooses that
// point, with its further settings.
func (g *Grid) Set(key string, values ...any) error {
	var list yaml.Node
	if err := list.Encode(values); err != nil {
		return badOptions("%s: %w", key, err)
	}
	forgetLines(&list)
	if takesList(key) {
		list.Content = []*yaml.Node{new(list)}
	}
	if len(list.Content) == 0 {
		return badOptions("%s has no values", key)
	}
	at := slices.IndexFunc(g.entries, func(e entry) bool { return e.key == key })
	old := entry{}
	if at >= 0 {
		old = g.entries[at]
	}
	e := entry{key: key, axis: old.axis || len(list.Content) > 1}
	for _, value := range list.Content {
		s := setting{key: key, value: value, overrides: true}
		if i := slices.IndexFunc(old.points, func(p point) bool { return old.axis && p.label == s.label() }); i >= 0 {
			e.points = append(e.points, old.points[i].overriding(key))
			continue
		}
		p, err := newPoint(s, e.axis)
		if err != nil {
			return badOptions("%w", err)
		}
		e.points = append(e.points, p)
	}
	if at < 0 || !old.axis && reflect.Struct == kindOf(key) { // which is set field by field
		g.entries = append(g.entries, e)
	} else {
		g.entries[at] = e
	}
	return nil
}

// overriding returns the point with its value of a key winning over any other.
func (p point) overriding(key string) point {
	p.settings = slices.Clone(p.settings)
	for i := range p.settings {
		p.settings[i].overrides = p.settings[i].key == key
	}
	return p
}

// Cells returns the grid's cells. The last axis changes fastest.
func (g *Grid) Cells() ([]Cell, error) {
	count := 1
	for _, e := range g.entries {
		if count *= len(e.points); count > maxCells {
			return nil, badOptions("the grid has more than %d cells", maxCells)
		}
	}
	cells := make([]Cell, count)
	for i := range cells {
		var general, particular, overriding []setting
		stride := count
		for _, e := range g.entries {
			stride /= len(e.points)
			p := e.points[i/stride%len(e.points)]
			if e.axis {
				cells[i].Place = append(cells[i].Place, Label{e.key, p.label})
			}
			for _, s := range p.settings {
				switch {
				case s.overrides:
					overriding = append(overriding, s)
				case e.axis:
					particular = append(particular, s)
				default:
					general = append(general, s)
				}
			}
		}
		if key := repeatedKey(particular); key != "" {
			return nil, cells[i].named(badOptions("two axes both set %s", key))
		}
		for _, s := range slices.Concat(general, particular, overriding) {
			if err := s.apply(&cells[i]); err != nil {
				return nil, fmt.Errorf("%w: %w", ErrOptions, err)
			}
		}
	}
	return cells, nil
}
