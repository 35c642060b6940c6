package eval_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/qa/eval"
)

const gridFile = `
model: m
lang: no
by: level
read: {encoding: windows-1251}
data:
  - {data: de.json, lang: de, limit: 5}
  - {data: "hf:o/n/uk.json", name: Hub}
shots: [0, 2]
`

func cellsOf(t *testing.T, sets map[string][]any) (described []string) {
	t.Helper()
	dir := t.TempDir()
	grid, err := eval.ReadGrid(write(t, dir, "grid.yaml", gridFile))
	if err != nil {
		t.Fatal(err)
	}
	for key, values := range sets {
		err = errors.Join(err, grid.Set(key, values...))
	}
	cells, cellsErr := grid.Cells()
	if err = errors.Join(err, cellsErr); err != nil {
		t.Fatal(err)
	}
	for _, c := range cells {
		data := strings.Replace(c.Data, dir+string(filepath.Separator), "DIR/", 1)
		described = append(described, fmt.Sprintf("%v %s %s %d %d %v %s %s", c.Place, data, c.Lang, c.Shots, c.Limit, c.By, c.Read.Encoding, c.Read.Sheet))
	}
	return described
}

func TestGrid(t *testing.T) {
	for name, test := range map[string]struct {
		sets map[string][]any
		want []string
	}{
		"as written": {nil, []string{
			"[{data de.json} {shots 0}] DIR/de.json de 0 5 [level] windows-1251 ",
			"[{data de.json} {shots 2}] DIR/de.json de 2 5 [level] windows-1251 ",
			"[{data Hub} {shots 0}] hf:o/n/uk.json no 0 0 [level] windows-1251 ",
			"[{data Hub} {shots 2}] hf:o/n/uk.json no 2 0 [level] windows-1251 ",
		}},
		"flags choose a point, and override even its settings": {
			map[string][]any{"data": {"de.json"}, "shots": {4}, "limit": {9}, "by": {"a", "b"}, "read": {map[string]string{"sheet": "S"}}},
			[]string{"[{data de.json} {shots 4}] DIR/de.json de 4 9 [a b] windows-1251 S"},
		},
		"a flag's path is not the file's": {
			map[string][]any{"data": {"mine.json"}, "shots": {0}},
			[]string{"[{data mine.json} {shots 0}] mine.json no 0 0 [level] windows-1251 "},
		},
	} {
		if diff := cmp.Diff(test.want, cellsOf(t, test.sets)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

var badGrids = map[string]string{
	"model: m\nshot: 2":                 `line 2: unknown key "shot"`,
	"read:\n  fields: {qestion: q}":     `line 2: unknown key "qestion"`,
	"variant:\n- {name: a, turn: true}": `line 2: unknown key "turn"`,
	"variant:\n- {turns: true}":         "needs a name",
	"variant: plain":                    "takes a list of settings",
	"shots: 2.5":                        "shots takes a whole number",
	"temperature: 0,3":                  "temperature takes a number",
	"template: {question}":              "in quotes",
	"shots: 1\nshots: 2":                "given twice",
	"shots: []":                         "has no values",
	"shots: &a [*a]":                    "line 1",
	"shots: 1\n---\nshots: 2":           "more than one",
	"# nothing":                         "empty",
	"- shots":                           "keys with values",
	"shots: [1, 2]\nlang: [{lang: de, shots: 3}]": "two axes both set shots",
}

func TestBadGridsAreRefusedByName(t *testing.T) {
	for text, want := range badGrids {
		grid, err := eval.ReadGrid(write(t, t.TempDir(), "grid.yaml", text))
		if err == nil {
			_, err = grid.Cells()
		}
		if !errors.Is(err, eval.ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzGrid(f *testing.F) {
	f.Add(gridFile)
	for text := range badGrids {
		f.Add(text)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if grid, err := eval.ReadGrid(write(t, dir, "grid.yaml", text)); err == nil {
			if cells, err := grid.Cells(); (err == nil) == (len(cells) == 0) {
				t.Errorf("got %d cells, and %v", len(cells), err)
			}
		}
	})
}
