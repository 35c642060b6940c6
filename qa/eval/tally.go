package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

// A tally adds up a run's outcomes. It keeps their counts, and none of their text.
type tally struct {
	Report
	run   *run
	table *metrics.Table
	sum   metrics.Counts

	chance     float64 // summed over the items
	breakdowns []breakdown
}

// A breakdown sorts the scored items by their value in one column.
type breakdown struct {
	numbers map[string]int32
	values  []string  // by number
	chances []float64 // by number
	of      []int32   // by item
}

func (r *run) newTally() *tally {
	t := &tally{run: r, table: r.scoring.NewTable(), breakdowns: make([]breakdown, len(r.columns))}
	t.Statuses = map[qa.Status]int{}
	for i := range t.breakdowns {
		t.breakdowns[i].numbers = map[string]int32{}
	}
	return t
}

func (t *tally) add(o *outcome, counts metrics.Counts) error {
	t.Count++
	t.Statuses[o.Status]++
	t.Usage = t.Usage.Add(o.Usage).Add(o.verdict.Usage)
	t.DroppedShots += min(o.DroppedShots, 1)
	t.Unjudged += oneIf[int](o.err != nil && o.Status != Failed)
	if o.err != nil && t.FirstError == "" {
		t.FirstError = fmt.Sprintf("item %q: %v", o.ID, o.err)
	}
	if counts == nil {
		t.Unscored++
		return nil
	}
	t.sum.Add(counts)
	chance := o.chance()
	if t.run.task.keyless { // the method makes no choice, even if the data has options
		chance = 0
	}
	t.chance += chance
	for i, column := range t.run.columns {
		t.breakdowns[i].add(o.Column(column), chance)
	}
	return t.table.Add(counts, o.cluster())
}

func (b *breakdown) add(value string, chance float64) {
	number, known := b.numbers[value]
	if !known {
		value, number = strings.Clone(value), int32(len(b.values))
		b.numbers[value], b.values, b.chances = number, append(b.values, value), append(b.chances, 0)
	}
	b.of = append(b.of, number)
	b.chances[number] += chance
}

// running returns the main score so far, and the number of failures.
func (t *tally) running() string {
	main := t.run.scoring.Names()[0]
	text := "no score yet"
	if report, err := t.run.scoring.Report(t.sum); err == nil {
		text = fmt.Sprintf("%s %s on the first %d", main, formatValue(main, report.Metrics[main].Value), t.Count)
	}
	if failed := t.Statuses[Failed]; failed > 0 {
		text += fmt.Sprintf(", %d failed", failed)
	}
	return text
}

func (t *tally) report() (*Report, error) {
	r, report := t.run, &t.Report
	report.Format, report.Place, report.Folder, report.Settings = format, r.Place, r.folder(), new(r.published())
	report.Settings.Method, report.Model, report.Prompt = r.task.method, r.model.identity(), r.prompt
	report.Scoring, report.Names, report.Notes = &r.scoring.options, r.scoring.Names(), t.notes()
	report.Metrics = map[string]metrics.Estimate{}
	if t.table.Len() == 0 {
		return report, nil
	}
	all, err := t.summary(t.table, t.chance)
	if err != nil {
		return nil, err
	}
	report.Metrics, report.Chance, report.Histograms = all.Metrics, all.Chance, t.histograms()
	report.Names = slices.DeleteFunc(report.Names, func(name string) bool { return all.Metrics[name].Count == 0 })
	report.Groups = map[string][]Group{}
	for i, column := range r.columns {
		b := &t.breakdowns[i]
		tables := t.table.Groups(func(item int) string { return b.values[b.of[item]] })
		for _, value := range slices.SortedFunc(maps.Keys(tables), naturally) {
			group, err := t.summary(tables[value], b.chances[b.numbers[value]])
			if err != nil {
				return nil, err
			}
			group.Value = value
			report.Groups[column] = append(report.Groups[column], group)
		}
	}
	return report, nil
}

func (t *tally) summary(table *metrics.Table, chance float64) (Group, error) {
	estimates, err := table.Estimates()
	for name, e := range estimates {
		if scaleOf(name) == metrics.Share {
			e.Low, e.High = max(e.Low, 0), min(e.High, 1)
		}
		if strings.HasPrefix(name, judgePrefix) {
			e.Signature = strings.Replace(e.Signature, "|given|", "|"+t.run.judge.signature+"|", 1)
		}
		estimates[name] = e
	}
	return Group{Count: table.Len(), Metrics: estimates, Chance: chance / float64(table.Len())}, err
}

func (t *tally) notes() []string {
	r := t.run
	notes := r.notes(r.task, r.model)
	if t.Unscored > 0 {
		notes = append(notes, fmt.Sprintf("%d items have no known answer: they were asked, but are in no score", t.Unscored))
	}
	if t.DroppedShots > 0 {
		notes = append(notes, fmt.Sprintf("%d prompts had no room for all %d shots", t.DroppedShots, r.Shots))
	}
	if failed := t.Statuses[Failed]; failed > 0 && r.task.method == Perplexity {
		notes = append(notes, fmt.Sprintf("%d texts failed and have no perplexity, so the scores are those of the others", failed))
	}
	return notes
}

// histograms counts the items' own values of each metric.
func (t *tally) histograms() map[string]Histogram {
	const bins = 10
	histograms := map[string]Histogram{}
	for i := range t.table.Len() {
		for name, value := range t.run.scoring.Values(t.table.Row(i)) {
			h, known := histograms[name]
			if !known {
				if h = (Histogram{Low: value, High: value, Counts: make([]int, bins)}); scaleOf(name) == metrics.Share {
					h.Low, h.High = 0, 1
				}
			}
			if !known || value < h.Low || value > h.High {
				h.Low, h.High = min(h.Low, value), max(h.High, value)
				histograms[name] = h
			}
		}
	}
	for i := range t.table.Len() {
		for name, value := range t.run.scoring.Values(t.table.Row(i)) {
			h := histograms[name]
			h.Counts[min(int((value-h.Low)/cmp.Or(h.High-h.Low, 1)*bins), bins-1)]++
		}
	}
	return histograms
}

// naturally orders values by their words, and then by the number in them: 2
// before 10, 0.5 before 0.75, and "€ 500" before "€ 16.000".
func naturally(a, b string) int {
	wordsA, numberA := wordsAndNumber(a)
	wordsB, numberB := wordsAndNumber(b)
	return cmp.Or(cmp.Compare(wordsA, wordsB), cmp.Compare(numberA, numberB), cmp.Compare(a, b))
}

func wordsAndNumber(value string) (words string, number float64) {
	whole, fraction, _ := strings.Cut(value, ".")
	thousands := len(fraction) == 3 && whole != "0"
	if number, err := strconv.ParseFloat(value, 64); err == nil && !thousands {
		return "", number
	}
	for _, r := range value {
		if r >= '0' && r <= '9' {
			number = 10*number + float64(r-'0')
		} else if !strings.ContainsRune("., \u00a0", r) {
			words += string(r)
		}
	}
	return words, number
}
