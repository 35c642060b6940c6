package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/csvtext"
	"github.com/spanqa/spanqa/internal/jsonlines"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa"
)

// A Result is what became of one item: a line of results.jsonl.
type Result struct {
	ID string `json:"id"`
	// Sample numbers the samples of an example from 1, if there are several.
	Sample int `json:"sample,omitempty"`
	// The status may also be [Failed], and Error then says why. Meta has the
	// columns that the report is broken down by.
	qa.AnswerJSON
	Error        string `json:"error,omitempty"`
	DroppedShots int    `json:"dropped_shots,omitempty"`

	Choice        *int           `json:"choice,omitempty"` // from 0
	Probabilities []float64      `json:"probabilities,omitempty"`
	Likelihoods   qa.Likelihoods `json:"likelihoods,omitempty"`

	Scores     map[string]float64 `json:"scores"`
	Question   string             `json:"question,omitempty"`
	References []string           `json:"references,omitempty"`
}

// A detail is what only the page and a comparison need of an item: a line of items.jsonl.
type detail struct {
	Digest  string         `json:"digest"`
	Cluster string         `json:"cluster"`
	Counts  metrics.Counts `json:"counts,omitempty"`

	Context *string  `json:"context,omitempty"` // left out if it is that of the line before
	Gold    [][2]int `json:"gold,omitempty"`    // in code points
	Options []string `json:"options,omitempty"`
	Correct []int    `json:"correct,omitempty"`
}

func (r *run) lines(o *outcome, counts metrics.Counts) (*Result, *detail) {
	result := &Result{
		ID: o.ID, AnswerJSON: o.AnswerJSON, DroppedShots: o.DroppedShots,
		Choice: o.Choice, Probabilities: o.Probabilities, Likelihoods: o.Likelihoods,
		Scores: r.scoring.Values(counts), Question: o.question, References: o.references,
	}
	if result.Meta = map[string]string{}; r.Samples > 1 {
		result.Sample = o.sample + 1
	}
	if counts == nil {
		result.Scores = map[string]float64{}
	}
	if o.err != nil {
		result.Error = o.err.Error()
	}
	for _, column := range r.columns {
		result.Meta[column] = o.Column(column)
	}
	d := &detail{Digest: o.digest, Cluster: digest(o.cluster()), Counts: counts, Context: &o.context, Options: o.options, Correct: o.correct}
	for _, gold := range o.spans {
		start, end := gold.Chars(o.context)
		d.Gold = append(d.Gold, [2]int{start, end})
	}
	return result, d
}

// A resultWriter writes the three files that have a line for each item.
type resultWriter struct {
	results, details *json.Encoder
	table            io.Writer
	names, columns   []string

	context string
	row     []byte
}

// writeResults replaces the files only if fill succeeds. The report that
// described the old ones goes first.
func writeResults(dir string, names, columns []string, fill func(*resultWriter) error) error {
	return atomicfile.Write(filepath.Join(dir, resultsFile), func(results io.Writer) error {
		return atomicfile.Write(filepath.Join(dir, itemsFile), func(details io.Writer) error {
			return atomicfile.Write(filepath.Join(dir, resultsTable), func(table io.Writer) error {
				w := &resultWriter{results: json.NewEncoder(results), details: json.NewEncoder(details), table: table, names: names, columns: columns}
				header := slices.Concat([]string{"id", "sample"}, columns, []string{"question", "references", "status", "text", "reply", "error"}, names)
				if _, err := table.Write(csvtext.AppendRow([]byte(csvtext.Mark), header, ',')); err != nil {
					return err
				}
				if err := fill(w); err != nil {
					return err
				}
				if err := os.Remove(filepath.Join(dir, reportFile)); !errors.Is(err, fs.ErrNotExist) {
					return err
				}
				return nil
			})
		})
	})
}

func (w *resultWriter) write(r *Result, d *detail) error {
	if *d.Context == w.context {
		d.Context = nil
	} else {
		w.context = *d.Context
	}
	cells := []string{r.ID, strconv.Itoa(max(r.Sample, 1))}
	for _, column := range w.columns {
		cells = append(cells, r.Meta[column])
	}
	cells = append(cells, r.Question, strings.Join(r.References, " | "), string(r.Status), r.Text, r.Reply, r.Error)
	for _, name := range w.names {
		cell := ""
		if score, ok := r.Scores[name]; ok {
			cell = decimal(score)
		}
		cells = append(cells, cell)
	}
	w.row = csvtext.AppendRow(w.row[:0], cells, ',')
	_, err := w.table.Write(w.row)
	return cmp.Or(err, w.results.Encode(r), w.details.Encode(d))
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// ReadResults streams the results of the run or the cell in a folder, in the data's order.
func ReadResults(dir string) iter.Seq2[Result, error] {
	return jsonlines.Read[Result](filepath.Join(dir, resultsFile), nil)
}
