package eval

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spanqa/spanqa/internal/csvtext"
	"github.com/spanqa/spanqa/metrics"
)

// WriteTable writes the report for a terminal, with shares in per cent.
func (r *Report) WriteTable(w io.Writer) error {
	var text []byte
	if r.Cells != nil {
		text = appendTable(text, r.gridRows(func(names []string) []string {
			return slices.DeleteFunc(names, func(name string) bool { return !r.leadsWith(name) })
		}))
	} else {
		rows := [][]string{{"metric", "score", "95% interval", "items"}}
		for _, name := range r.Names {
			e := r.Metrics[name]
			rows = append(rows, []string{printable(name), formatValue(name, e.Value), formatRange(name, e.Low, e.High, e.NoInterval), strconv.Itoa(e.Count)})
		}
		if r.Chance > 0 {
			rows = append(rows, []string{"chance", formatValue("accuracy", r.Chance)})
		}
		text = appendTable(text, rows)
		for _, column := range slices.Sorted(maps.Keys(r.Groups)) {
			text = appendTable(text, r.groupRows(column))
		}
	}
	_, err := w.Write(append(text, r.totals()+"\n"...))
	return err
}

// leadsWith reports whether a metric is one of the few that a terminal has room for in a grid.
func (r *Report) leadsWith(name string) bool {
	return name == wellFormed || strings.HasPrefix(name, judgePrefix) || slices.ContainsFunc(r.Cells, func(cell *Report) bool {
		return slices.Contains(cell.Names[:min(len(cell.Names), 2)], name)
	})
}

// gridRows returns a header and a row for each cell, with the metrics that choose keeps.
func (r *Report) gridRows(choose func(names []string) []string) [][]string {
	axes, names := r.axes(), choose(r.allNames())
	guessing := slices.ContainsFunc(r.cells(), func(cell *Report) bool { return cell.Chance > 0 })
	rows := [][]string{slices.Concat(axes, []string{"items"}, names, []string{"chance"}[:oneIf[int](guessing)], []string{"failed", "tokens", "cost"})}
	for _, cell := range r.cells() {
		row := append(cell.placeOn(axes), strconv.Itoa(cell.Count))
		for _, name := range names {
			row = append(row, formatEstimate(name, cell.Metrics))
		}
		if cell.Chance > 0 {
			row = append(row, formatValue("accuracy", cell.Chance))
		} else if guessing {
			row = append(row, "-")
		}
		u := cell.Usage
		rows = append(rows, append(row, strconv.Itoa(cell.failed()), strconv.Itoa(u.InputTokens+u.OutputTokens), u.Cost.String()))
	}
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
		}
	}
	return rows
}

func (r *Report) groupRows(column string) [][]string {
	names := r.Names[:min(len(r.Names), 2)]
	rows := [][]string{slices.Concat([]string{printable(column), "items"}, names, []string{"chance"}[:oneIf[int](r.Chance > 0)])}
	for _, g := range r.Groups[column] {
		row := []string{printable(cmp.Or(g.Value, "(none)")), strconv.Itoa(g.Count)}
		for _, name := range names {
			row = append(row, formatEstimate(name, g.Metrics))
		}
		if r.Chance > 0 {
			row = append(row, formatValue("accuracy", g.Chance))
		}
		rows = append(rows, row)
	}
	return rows
}

// totals says in a line what became of the items, and what they took.
func (r *Report) totals() string {
	var statuses []string
	for _, status := range slices.Sorted(maps.Keys(r.Statuses)) {
		statuses = append(statuses, fmt.Sprint(r.Statuses[status], " ", status))
	}
	text := fmt.Sprintf("%d items (%s) in %.1f s", r.Count, strings.Join(statuses, ", "), r.Seconds)
	if u := r.Usage; u.Calls+u.CacheHits > 0 {
		text += fmt.Sprintf("; %d tokens in (%d cached), %d out; cost %v", u.InputTokens, u.CachedTokens, u.OutputTokens, u.Cost)
	}
	return text
}

// WriteCSV writes a row for each metric of each cell, and of each of its groups.
func (r *Report) WriteCSV(w io.Writer) error {
	axes := r.axes()
	header := slices.Concat(axes, []string{"column", "group", "metric", "value", "low", "high", "count", "chance", "signature", "input_tokens", "output_tokens", "cost"})
	text := csvtext.AppendRow([]byte(csvtext.Mark), header, ',')
	for _, cell := range r.cells() {
		add := func(column string, g Group, usage ...string) {
			for _, name := range cell.Names {
				if e, ok := g.Metrics[name]; ok {
					scores := []string{column, g.Value, name, decimal(e.Value), decimal(e.Low), decimal(e.High), strconv.Itoa(e.Count), "", e.Signature}
					if e.NoInterval {
						scores[4], scores[5] = "", ""
					}
					if g.Chance > 0 {
						scores[7] = decimal(g.Chance)
					}
					text = csvtext.AppendRow(text, slices.Concat(cell.placeOn(axes), scores, usage), ',')
				}
			}
		}
		u, cost := cell.Usage, ""
		if !u.Cost.Unknown {
			cost = decimal(u.Cost.Dollars)
		}
		add("", Group{Metrics: cell.Metrics, Chance: cell.Chance}, strconv.Itoa(u.InputTokens), strconv.Itoa(u.OutputTokens), cost)
		for _, column := range slices.Sorted(maps.Keys(cell.Groups)) {
			for _, g := range cell.Groups[column] {
				add(column, g, "", "", "")
			}
		}
	}
	_, err := w.Write(text)
	return err
}

// axes returns the axes of all cells, in order.
func (r *Report) axes() (axes []string) {
	for _, cell := range r.cells() {
		for _, label := range cell.Place {
			axes = appendNew(axes, label.Axis)
		}
	}
	return axes
}

func (r *Report) allNames() (names []string) {
	for _, cell := range r.cells() {
		names = appendNew(names, cell.Names...)
	}
	return names
}

func appendNew(list []string, more ...string) []string {
	for _, text := range more {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// placeOn returns a cell's value on each of the axes.
func (r *Report) placeOn(axes []string) []string {
	values := make([]string, len(axes))
	for _, label := range r.Place {
		values[slices.Index(axes, label.Axis)] = label.Value
	}
	return values
}

func formatEstimate(name string, estimates map[string]metrics.Estimate) string {
	e, ok := estimates[name]
	if !ok {
		return "-"
	}
	return fmt.Sprintf("%s (%s)", formatValue(name, e.Value), formatRange(name, e.Low, e.High, e.NoInterval))
}

func formatRange(name string, low, high float64, none bool) string {
	if none {
		return "no interval"
	}
	return formatValue(name, low) + " to " + formatValue(name, high)
}

func formatValue(name string, value float64) string {
	switch {
	case scaleOf(name) == metrics.Share:
		return strings.Replace(fmt.Sprintf("%.1f", 100*value), "-0.0", "0.0", 1)
	case value >= 1000 && value < 1e9:
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.4g", value)
}

// printable returns a text as one short line, in which no character can steer a terminal.
func printable(text string) string {
	const longest, tail = 48, 20
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " "))
	if len(runes) > longest {
		return string(runes[:longest-tail-1]) + "…" + string(runes[len(runes)-tail:])
	}
	return string(runes)
}

// appendTable appends rows in aligned columns, and a blank line.
func appendTable(text []byte, rows [][]string) []byte {
	buffer := bytes.NewBuffer(text)
	table := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a buffer takes anything
	return append(buffer.Bytes(), '\n')
}
