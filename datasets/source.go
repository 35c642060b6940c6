package datasets

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/internal/container"
	"github.com/spanqa/spanqa/datasets/internal/layout"
)

// A Set is a data set in memory. Its examples are all of one kind: see [example.As].
type Set struct {
	Kind     example.Kind
	Examples []example.Example
	Report   Report
}

// A Source says where a data set is, and how to read it. Path alone is usually enough.
type Source struct {
	// Path is a file, a folder, or a file in a data set repository of the
	// Hugging Face Hub: "hf:OWNER/NAME[@REVISION]/FILE".
	Path string `json:"-" yaml:"-"`

	FS     fs.FS     `json:"-" yaml:"-"` // if set, Path is within it
	Reader io.Reader `json:"-" yaml:"-"` // if set, it is the file, and Path only names it; it can be read once

	Format   Format `json:"format,omitzero" yaml:"format,omitempty"`     // empty to tell it from the name and the content
	Encoding string `json:"encoding,omitzero" yaml:"encoding,omitempty"` // such as "windows-1251"; empty for UTF-8 or what a byte-order mark says
	Sheet    string `json:"sheet,omitzero" yaml:"sheet,omitempty"`       // of a workbook; needed only if several hold data

	Kind   example.Kind `json:"kind,omitzero" yaml:"kind,omitempty"` // reads the examples as this kind, or fails; empty for the likeliest
	Fields Fields       `json:"fields,omitzero" yaml:"fields,omitempty"`
	Labels Labels       `json:"labels,omitzero" yaml:"labels,omitempty"` // needed only if the file does not tell

	// SkipBad goes on after a row that cannot be read, and lists it in the
	// report. Damage that hides where the next row begins is still an error.
	SkipBad bool `json:"skip_bad,omitzero" yaml:"skip_bad,omitempty"`
}

// A Format is a kind of file, named by its extension. Any may be gzipped.
type Format string

// The formats.
const (
	JSON      Format = container.JSON
	JSONLines Format = container.JSONL
	CSV       Format = container.CSV
	TSV       Format = container.TSV
	Parquet   Format = container.Parquet
	XLSX      Format = container.XLSX
	Text      Format = container.Text // one document; it cannot be written
)

// Fields names the fields of a layout that is not recognised. Those left empty
// go by their usual names. A name may be a path such as "question.stem", or,
// in a table without a header, a column's number from "1".
type Fields struct {
	ID          string   `json:"id,omitzero" yaml:"id,omitempty"`
	Context     string   `json:"context,omitzero" yaml:"context,omitempty"` // or the text of a document
	Question    string   `json:"question,omitzero" yaml:"question,omitempty"`
	Answer      string   `json:"answer,omitzero" yaml:"answer,omitempty"`             // texts, objects with a text and an offset, or the key to the options
	AnswerStart string   `json:"answer_start,omitzero" yaml:"answer_start,omitempty"` // in code points
	Options     []string `json:"options,omitzero" yaml:"options,omitempty"`           // a field each, or one that lists them

	// ContextDir, if set, makes the Context field the name of a text file in this folder.
	ContextDir string `json:"context_dir,omitzero" yaml:"context_dir,omitempty"`
}

// Labels is how a multiple-choice file names the right option.
type Labels string

// The ways to name an option.
const (
	Latin      = Labels(layout.Latin)    // A, B, C
	Cyrillic   = Labels(layout.Cyrillic) // А, Б, В
	OptionText = Labels(layout.ByText)
	FromZero   = Labels(layout.FromZero)
	FromOne    = Labels(layout.FromOne)
)

var (
	// ErrUnknownLayout is wrapped by the error for a file that needs [Fields].
	ErrUnknownLayout = layout.ErrUnknown
	// ErrAmbiguousLabels is wrapped by the error for a file that needs [Labels].
	ErrAmbiguousLabels = layout.ErrAmbiguous
)

// Open reads the data set at path. It is short for [Source.Load], which can also be cancelled.
func Open(path string) (*Set, error) { return Source{Path: path}.Load(context.Background()) }

// Load reads the whole data set.
func (s Source) Load(ctx context.Context) (*Set, error) {
	set := &Set{}
	for e, err := range s.Stream(ctx, &set.Report) {
		if err != nil {
			return nil, err
		}
		set.Examples = append(set.Examples, e)
	}
	set.Kind = set.Examples[0].Kind()
	return set, nil
}

// Stream reads the examples one by one, keeping about 10 bytes for each to
// notice a repeated ID. They are all of one kind, and there is at least one.
// An error ends the stream. If report is not nil, it is filled in on the way.
func (s Source) Stream(ctx context.Context, report *Report) iter.Seq2[example.Example, error] {
	return func(yield func(example.Example, error) bool) {
		r := &reading{Source: s, ctx: ctx, report: report, yield: yield}
		if report == nil {
			r.report = new(Report)
		}
		*r.report = Report{Counts: map[ProblemKind]int{}, Problems: []Problem{}}
		if err := r.run(); err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// All returns examples as a stream, for [Write] and [Describe].
func All[T example.Example](examples []T) iter.Seq2[example.Example, error] {
	return func(yield func(example.Example, error) bool) {
		for _, e := range examples {
			if !yield(e, nil) {
				return
			}
		}
	}
}
