package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/internal/container"
	"github.com/spanqa/spanqa/datasets/internal/layout"
	"github.com/spanqa/spanqa/datasets/internal/record"
)

// errStopped unwinds a reading whose caller wants no more.
var errStopped = errors.New("stopped")

// A reading is one pass over a source.
type reading struct {
	Source
	ctx    context.Context
	report *Report
	yield  func(example.Example, error) bool

	fields layout.Map
	ids    idSet
	kind   example.Kind // of the examples so far
}

func (r *reading) run() error {
	if err := r.check(); err != nil {
		return err
	}
	f := r.Fields
	r.fields = layout.Map{ID: f.ID, Context: f.Context, Question: f.Question, Answer: f.Answer, AnswerStart: f.AnswerStart, Options: f.Options}
	if f.ContextDir != "" {
		r.fields.ReadContext = r.contextReader()
	}
	if err := r.eachFile(); err != nil {
		return err
	}
	switch {
	case r.report.Count > 0:
		return nil
	case len(r.report.Problems) > 0:
		return fmt.Errorf("all %d rows are bad; the first: %w", r.report.Counts[BadRow], r.report.Problems[0])
	}
	if format, _ := container.FormatOf(r.Path); format == "" && r.Format == "" { // one line of text passes for a header
		return fmt.Errorf("%s: there are no examples; if it is plain text, say so (--format txt)", cmp.Or(r.Path, "input"))
	}
	return fmt.Errorf("%s: there are no examples", cmp.Or(r.Path, "input"))
}

func (s Source) check() error {
	kinds := []example.Kind{example.KindExtractive, example.KindChoice, example.KindFreeText, example.KindDocument}
	switch known, _ := container.FormatOf("." + string(s.Format)); {
	case s.Path == "" && s.Reader == nil:
		return errors.New("a data set needs a path or a reader")
	case known != string(s.Format):
		return fmt.Errorf("unknown format %q: use json, jsonl, csv, tsv, parquet, xlsx or txt", s.Format)
	case s.Kind != "" && !slices.Contains(kinds, s.Kind):
		return fmt.Errorf("unknown kind %q: use one of %q", s.Kind, kinds)
	case s.Labels != "" && !slices.Contains(layout.AllLabels(), layout.Labels(s.Labels)):
		return fmt.Errorf("unknown labels %q: use one of %q", s.Labels, layout.AllLabels())
	case s.Fields.ContextDir != "" && s.Fields.Context == "":
		return errors.New("a folder of contexts needs the field that names their files")
	}
	return nil
}

// The layout is told from the first records, and from more if their keys are ambiguous.
const (
	firstSample = 32
	lastSample  = 1 << 15
	sampleBytes = 32 << 20
)

// A fileReading turns the records of one file into examples.
type fileReading struct {
	*reading
	name   string // in errors
	prefix string // of the IDs that are made, in a folder
	whole  bool   // the file is one document

	fields  layout.Map
	mapped  bool
	extra   []record.Value // what the file's name tells
	held    []container.Record
	heldLen int // bytes
	wanted  int // records, before the next try at the layout
	decoder *layout.Decoder
	rows    int
	flaws   []Problem // of the record being decoded
}

// readFile reads a file. within is its path in the folder that is being read, if any.
func (r *reading) readFile(file io.Reader, name, within string) error {
	format, _ := container.FormatOf(name)
	if format == container.Text && within == "" && (r.Fields.Question != "" || r.Kind != "" && r.Kind != example.KindDocument) {
		format = "" // spreadsheets save TSV as .txt
	}
	format = cmp.Or(string(r.Format), format)
	f := &fileReading{reading: r, name: name, prefix: within, whole: format == container.Text, fields: r.fields, wanted: firstSample}
	f.mapped = !f.fields.IsEmpty()
	reader := container.Reader{
		Format: format, Encoding: r.Encoding, Sheet: r.Sheet, Headerless: r.fields.ByNumber(), Names: &r.fields,
		Emit: f.take, Note: func(note string) { r.report.note(name, note) },
	}
	err := reader.Read(r.ctx, file)
	if err != nil && !errors.Is(err, errStopped) {
		err = cmp.Or(r.ctx.Err(), err) // libraries take it for damage
	}
	if err == nil && f.decoder == nil {
		err = f.release(true)
	}
	if err != nil && format == "" && f.decoder == nil && (errors.Is(err, ErrUnknownLayout) || errors.As(err, new(Problem))) {
		err = fmt.Errorf("%w; or, if the file is plain text, say so (--format txt)", err)
	}
	if err == nil || errors.Is(err, errStopped) || errors.As(err, new(Problem)) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// take is given each record.
func (f *fileReading) take(rec container.Record) error {
	if f.decoder == nil && len(f.held) == 0 && !f.mapped {
		if f.fields, f.mapped = layout.KeyedQuiz(rec.Fields); f.mapped {
			f.extra = columnsInName(f.name)
		}
	}
	if f.mapped && rec.Err == nil {
		rec.Fields, rec.Err = f.fields.Apply(rec.Fields)
		rec.Fields = append(rec.Fields, f.extra...)
	}
	if f.decoder != nil || rec.Err != nil && len(f.held) == 0 {
		return f.decode(rec)
	}
	rec.Fields = record.Clone(rec.Fields)
	f.held = append(f.held, rec)
	f.heldLen += (&record.Value{Items: rec.Fields}).Size()
	if full := len(f.held) == lastSample || f.heldLen > sampleBytes; full || len(f.held) == f.wanted {
		return f.release(full)
	}
	return nil
}

// release tells the layout from the records held so far, and decodes them. Unless this is the last chance, it may wait for more.
func (f *fileReading) release(last bool) error {
	var sample [][]record.Value
	for _, rec := range f.held {
		if rec.Err == nil {
			sample = append(sample, rec.Fields)
		}
	}
	if sample == nil {
		return nil
	}
	decoder, err := layout.Recognise(sample, layout.Options{
		Kind: f.Kind, Labels: layout.Labels(f.Labels),
		Found: func(flaw layout.Flaw, detail string) {
			f.flaws = append(f.flaws, Problem{Kind: ProblemKind(flaw), Detail: detail})
		},
	})
	if errors.Is(err, layout.ErrAmbiguous) && !last {
		f.wanted *= 4
		return nil
	}
	if bad := slices.IndexFunc(f.held, func(rec container.Record) bool { return rec.Err != nil }); err != nil && bad >= 0 {
		err = cmp.Or(f.decode(f.held[bad]), err) // a broken row is the likelier cause
	}
	if err != nil {
		return err
	}
	if f.kind = cmp.Or(f.kind, decoder.Kind()); f.kind != decoder.Kind() {
		return fmt.Errorf("its examples are of the kind %q, but those of the files before it are %q", decoder.Kind(), f.kind)
	}
	if f.extra != nil {
		f.report.Layout = "MMLU"
	}
	f.decoder, f.report.Layout = decoder, cmp.Or(f.report.Layout, decoder.Name())
	if decoder.Keyless() {
		f.report.note(f.name, "the questions have no answers; if a field holds them, name it (--field answer=NAME)")
	}
	for _, rec := range f.held {
		if err := f.decode(rec); err != nil {
			return err
		}
	}
	f.held = nil
	return nil
}

// decode hands a record to the caller as an example, or reports it as bad.
func (f *fileReading) decode(rec container.Record) error {
	if f.rows++; f.rows%256 == 1 && f.ctx.Err() != nil {
		return f.ctx.Err()
	}
	f.flaws = f.flaws[:0]
	var e example.Example
	var id string
	err := rec.Err
	if err == nil {
		e, id, err = f.decoder.Decode(rec.Fields, f.number)
	}
	if err == nil {
		if id = e.About().ID; !f.ids.add(id) {
			err = errors.New("an earlier example has the same id")
		}
	}
	if err != nil {
		return f.bad(Problem{Kind: BadRow, File: f.name, Line: rec.Line, ID: id, Detail: err.Error()})
	}
	for _, p := range f.flaws {
		p.File, p.Line, p.ID = f.name, rec.Line, id
		f.report.add(p)
	}
	if f.report.Count++; !f.yield(e, nil) {
		return errStopped
	}
	return nil
}

func (f *fileReading) bad(p Problem) error {
	if p.ID == "" && p.Line == 1 && f.rows > 1 { // a file of one line
		p.Detail = fmt.Sprintf("record %d: %s", f.rows, p.Detail)
	}
	if !f.SkipBad {
		return p
	}
	f.report.add(p)
	return nil
}

// number makes an ID for a row without one, unlike the numbers that other rows may have.
func (f *fileReading) number(othersHaveIDs bool) string {
	if f.whole {
		return cmp.Or(f.prefix, baseName(f.name))
	}
	id := strconv.Itoa(f.rows)
	if othersHaveIDs {
		id = "row-" + id
	}
	if f.prefix != "" {
		id = f.prefix + ":" + id
	}
	return id
}
