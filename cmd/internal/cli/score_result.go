package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/metrics"
)

// A scoreResult is what the score command prints.
type scoreResult struct {
	Count      int                          `json:"count"`
	Missing    int                          `json:"missing"`
	Unknown    int                          `json:"unknown"`
	MissingIDs []string                     `json:"missing_ids,omitempty"`
	UnknownIDs []string                     `json:"unknown_ids,omitempty"`
	Metrics    map[string]printedScore      `json:"metrics"`
	Best       map[string]metrics.Threshold `json:"best,omitempty"`
	Groups     map[string]scoreResult       `json:"groups,omitempty"`
}

// A printedScore is a score, with its interval if one was asked for.
type printedScore struct {
	metrics.Score
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
}

func (r *scoreRun) result(report metrics.Report) (scoreResult, error) {
	result, err := r.summary(report, r.table)
	result.Unknown, result.MissingIDs, result.UnknownIDs = len(r.set.Unknown), r.set.Missing, r.set.Unknown
	if err == nil && r.command.By != "" {
		result.Groups, err = r.groups(r.command.By)
	}
	if err == nil && r.command.NoAnswerScores != "" {
		result.Best, err = r.thresholds()
	}
	return result, err
}

func (r *scoreRun) summary(report metrics.Report, table *metrics.Table) (scoreResult, error) {
	result := scoreResult{Count: report.Count, Missing: report.Failed, Metrics: map[string]printedScore{}}
	for name, score := range report.Metrics {
		result.Metrics[name] = printedScore{Score: score}
	}
	if !r.command.Intervals {
		return result, nil
	}
	estimates, err := table.Estimates()
	for name, e := range estimates {
		if !e.NoInterval {
			result.Metrics[name] = printedScore{e.Score, &e.Low, &e.High}
		}
	}
	return result, err
}

func (r *scoreRun) groups(column string) (map[string]scoreResult, error) {
	if !slices.ContainsFunc(r.gold, func(e example.Example) bool { return e.About().Column(column) != "" }) {
		return nil, usagef("--by: the data set has no column %q, only %q", column, slices.Sorted(maps.Keys(r.gold[0].About().Meta)))
	}
	groups := map[string]scoreResult{}
	for name, table := range r.table.Groups(func(i int) string { return r.gold[i].About().Column(column) }) {
		report, err := r.scorer.Report(table.Sum())
		if err == nil {
			groups[name], err = r.summary(report, table)
		}
		if err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func (r *scoreRun) thresholds() (map[string]metrics.Threshold, error) {
	scores, err := r.set.NoAnswerScores(r.command.file(r.term, r.command.NoAnswerScores))
	if err != nil {
		return nil, err
	}
	options := r.options
	options.Metrics = []string{"em", "f1"}
	scorer, err := metrics.New(options)
	best := map[string]metrics.Threshold{}
	for _, name := range options.Metrics {
		if err == nil {
			best[name], err = scorer.BestThreshold(name, r.set.Items, scores)
		}
	}
	return best, err
}

// print writes the result as tables, with the reference figures that differ from ours.
func (s scoreResult) print(out io.Writer, names []string, column string, reference metrics.Report) error {
	rows := [][]string{{"metric", "score", "reference rules", "items", "signature"}}
	for _, name := range names {
		if score, ok := s.Metrics[name]; ok {
			beside := ""
			if theirs, ok := reference.Metrics[name]; ok && formatScore(name, theirs.Value) != formatScore(name, score.Value) {
				beside = formatScore(name, theirs.Value)
			}
			rows = append(rows, []string{name, score.format(name), beside, strconv.Itoa(score.Count), score.Signature})
		}
	}
	if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[2] != "" }) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 2, 3)
		}
	}
	text := appendScoreTable(nil, rows)
	if s.Missing > 0 {
		text = fmt.Appendf(text, "missing predictions: %d of %d\n", s.Missing, s.Count)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Best)) {
		text = fmt.Appendf(text, "best %s: %s, abstaining above %v\n", name, formatScore(name, s.Best[name].Value), s.Best[name].Threshold)
	}
	if len(s.Groups) > 0 {
		text = appendScoreTable(append(text, '\n'), s.groupRows(names, column))
	}
	_, err := out.Write(text)
	return err
}

func (s scoreResult) groupRows(names []string, column string) [][]string {
	rows := [][]string{append([]string{column, "items"}, names...)}
	for _, group := range slices.Sorted(maps.Keys(s.Groups)) {
		quoted := strconv.Quote(group) // so that a tab or an escape code stays text
		row := []string{quoted[1 : len(quoted)-1], strconv.Itoa(s.Groups[group].Count)}
		for _, name := range names {
			cell := "-"
			if score, ok := s.Groups[group].Metrics[name]; ok {
				cell = score.format(name)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

func (s printedScore) format(name string) string {
	if s.Low == nil {
		return formatScore(name, s.Value)
	}
	return fmt.Sprintf("%s (%s to %s)", formatScore(name, s.Value), formatScore(name, *s.Low), formatScore(name, *s.High))
}

// formatScore gives a share in per cent.
func formatScore(name string, value float64) string {
	if metrics.ScaleOf(name) == metrics.Share {
		return fmt.Sprintf("%.2f", 100*value)
	}
	return fmt.Sprintf("%.6g", value)
}

func appendScoreTable(text []byte, rows [][]string) []byte {
	buffer := bytes.NewBuffer(text)
	table := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a buffer takes anything
	return buffer.Bytes()
}
