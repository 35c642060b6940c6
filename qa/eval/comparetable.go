package eval

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// WriteTable writes the comparison for a terminal, with shares in per cent, and
// with at most so many of the items that changed: half losses, half gains.
func (c *Comparison) WriteTable(w io.Writer, items int) error {
	rows := [][]string{{"metric", "A", "B", "A - B", "95% interval", "p", "test"}}
	for _, name := range c.Names {
		d := c.Metrics[name]
		rows = append(rows, []string{
			printable(name), formatValue(name, d.A), formatValue(name, d.B), formatValue(name, d.Difference),
			formatRange(name, d.Low, d.High, d.NoInterval), strconv.FormatFloat(d.P, 'g', 2, 64), d.Test,
		})
	}
	text, main, shown := appendTable(nil, rows), c.Deciding[0], c.Changed
	if items = max(items, 0); len(shown) > items {
		shown = slices.Concat(shown[:items-items/2], shown[len(shown)-items/2:])
	}
	rows = [][]string{{"id", "question", "A", "", "B", ""}}
	for _, change := range shown {
		row := []string{printable(change.ID), printable(change.Question)}
		for _, a := range []Attempt{change.A, change.B} {
			row = append(row, formatValue(main, a.Score), printable(cmp.Or(a.Text, "("+string(a.Status)+")")))
		}
		rows = append(rows, row)
	}
	if len(shown) > 0 {
		text = appendTable(text, rows)
	}
	_, err := fmt.Fprintf(w, "%s%s changed on %d of %d items. %s\n", text, printable(main), len(c.Changed), c.Count, c.verdict())
	return err
}

func (c *Comparison) verdict() string {
	switch {
	case len(c.Worse) > 0:
		return fmt.Sprintf("A is worse than B in %s.", printable(strings.Join(c.Worse, ", ")))
	case len(c.Better) > 0:
		return fmt.Sprintf("A is better than B in %s.", printable(strings.Join(c.Better, ", ")))
	}
	return "The difference is within the noise."
}
