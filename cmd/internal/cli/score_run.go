package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/predictions"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa/lang"
)

// A scoreRun is one pass of the score command over its items.
type scoreRun struct {
	command *scoreCommand
	term    *console
	options metrics.Options
	scorer  *metrics.Scorer
	set     *predictions.Set
	gold    []example.Example

	table        *metrics.Table  // if intervals or groups are wanted
	contexts     []string        // of the items that are read, but not yet in the table
	reference    *metrics.Scorer // if the reference rules' figures are to stand beside ours
	referenceSum metrics.Counts
}

// score prints the result, and returns the overall scores.
func (r *scoreRun) score(ctx context.Context) (metrics.Report, error) {
	if r.command.Intervals || r.command.By != "" {
		r.table = r.scorer.NewTable()
	}
	if !r.command.PerItem && !r.term.json {
		r.reference = referenceScorer(r.options)
	}
	sum, err := r.countAll(ctx)
	if err != nil {
		return metrics.Report{}, err
	}
	report, err := r.scorer.Report(sum)
	if err != nil {
		return report, err
	}
	if r.set.BlankAtEnd > 0 {
		r.term.note("blank lines after item %d are left out", report.Count)
	}
	for _, name := range r.scorer.Names() {
		if score, ok := report.Metrics[name]; !ok {
			r.term.note("%s applies to no item", name)
		} else if name == "bleu" && score.Value == 0 && !r.command.PerItem {
			r.term.note("corpus BLEU is 0 unless a prediction has four words and some word matches; chrf suits short answers")
		}
	}
	if r.command.PerItem {
		return report, nil
	}
	result, err := r.result(report)
	if err != nil {
		return report, err
	}
	if r.term.json {
		return report, r.term.printJSON(result)
	}
	reference := metrics.Report{}
	if r.reference != nil {
		if reference, err = r.reference.Report(r.referenceSum); err != nil {
			return report, err
		}
	}
	return report, result.print(r.term.out, r.scorer.Names(), r.command.By, reference)
}

// referenceScorer returns a scorer by the reference rules for the metrics that rules affect, or nil.
func referenceScorer(options metrics.Options) *metrics.Scorer {
	options.Metrics = slices.DeleteFunc(slices.Clone(options.Metrics), func(name string) bool {
		return slices.Contains([]string{"bleu", "chrf", "chrf++", "language_correctness"}, strings.ToLower(name))
	})
	if options.Rules == metrics.ReferenceRules || len(options.Metrics) == 0 {
		return nil
	}
	options.Rules = metrics.ReferenceRules
	scorer, _ := metrics.New(options) // the options have made a scorer before
	return scorer
}

func (r *scoreRun) countAll(ctx context.Context) (sum metrics.Counts, err error) {
	out := bufio.NewWriter(r.term.out)
	defer func() { err = cmp.Or(err, out.Flush()) }()
	names, i := r.scorer.Names(), 0
	for counts, err := range r.scorer.CountAll(ctx, r.items()) {
		if err == nil && r.command.PerItem {
			_, err = out.Write(r.appendValues(out.AvailableBuffer(), i, names, r.scorer.Values(counts)))
		}
		if err == nil && r.table != nil {
			err, r.contexts = r.table.Add(counts, r.contexts[0]), r.contexts[1:]
		}
		if err != nil {
			return nil, err
		}
		sum.Add(counts)
		i++
	}
	return sum, nil
}

// items yields the set's items, and on the way counts them by the reference rules.
func (r *scoreRun) items() iter.Seq2[metrics.Item, error] {
	return func(yield func(metrics.Item, error) bool) {
		first := true
		for item, err := range r.set.All() {
			if first && err == nil {
				first = false
				r.noteUnspaced(item)
			}
			if r.table != nil {
				r.contexts = append(r.contexts, item.Context)
			}
			if r.reference != nil && err == nil {
				counts, _ := r.reference.Count(item) // our own scorer reports a bad item, with its number
				r.referenceSum.Add(counts)
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

func (r *scoreRun) noteUnspaced(item metrics.Item) {
	told := r.command.Lang != "" || r.command.Tokenizer != "" || item.Lang != ""
	if !told && slices.Contains(r.scorer.Names(), "bleu") && strings.ContainsFunc(strings.Join(item.References, ""), lang.Unspaced) {
		r.term.note("BLEU splits words at spaces: for this script give --lang zh, --lang ja or --tokenizer char")
	}
}

// appendValues appends an item's line of JSON, with the values in the order of names.
func (r *scoreRun) appendValues(line []byte, item int, names []string, values map[string]float64) []byte {
	line = append(line, '{')
	if item < len(r.set.IDs) {
		id, _ := json.Marshal(r.set.IDs[item]) // any string can be written
		line = fmt.Appendf(line, `"id":%s,`, id)
	}
	for _, name := range names {
		if value, ok := values[name]; ok {
			line = append(append(append(line, '"'), name...), `":`...)
			line = append(strconv.AppendFloat(line, value, 'g', -1, 64), ',')
		}
	}
	return append(bytes.TrimSuffix(line, []byte(",")), "}\n"...)
}
