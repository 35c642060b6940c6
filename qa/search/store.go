package search

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"

	"github.com/spanqa/spanqa/qa/span"
)

// Each part of a document is one entry of bleve's, with these fields.
const (
	wordsField  = "words"  // its terms
	labelsField = "labels" // the document's metadata, and for a file its stamp
	recordField = "record" // in the first part only: a line of JSON, and then the whole text
)

func entryID(document string, part int) string { return strconv.Itoa(part) + " " + document }

func parseEntryID(id string) (document string, part int) {
	number, document, _ := strings.Cut(id, " ")
	part, _ = strconv.Atoi(number) // entryID wrote it
	return document, part
}

// The labels. The first part of each file has fileLabel and a stampLabel.
const fileLabel = "file"

func stampLabel(path, stamp string) string { return "stamp " + stamp + " " + path }
func metaLabel(key, value string) string   { return "meta " + strconv.Quote(key) + value }

// A record is a document as it is stored.
type record struct {
	Meta  map[string]string `json:"meta,omitempty"`
	HTML  bool              `json:"html,omitempty"` // the text is markup, and the parts are of what it shows
	Parts []span.Span       `json:"parts"`
	Terms int               `json:"terms"`
	text  string
}

func (r record) encode() []byte {
	head, _ := json.Marshal(r) // it has nothing that could fail
	return append(append(head, '\n'), r.text...)
}

// totals are what BM25 needs to know of the whole index. They are written with every change.
type totals struct{ Documents, Parts, Terms int }

const totalsKey = "totals"

// count adds a document, or takes it away for a sign of -1.
func (t *totals) count(r *record, sign int) {
	if r != nil {
		t.Documents, t.Parts, t.Terms = t.Documents+sign, t.Parts+sign*len(r.Parts), t.Terms+sign*r.Terms
	}
}

// A snapshot is the store at one moment.
type snapshot struct{ index.IndexReader }

func (s snapshot) totals() (t totals, err error) {
	data, err := s.GetInternal([]byte(totalsKey))
	if err == nil && json.Unmarshal(data, &t) != nil {
		err = fmt.Errorf("it is damaged: its %s are missing", totalsKey)
	}
	return t, err
}

// record returns nil if there is no such document.
func (s snapshot) record(id string) (r *record, err error) {
	entry, err := s.Document(entryID(id, 0))
	if entry == nil || err != nil {
		return nil, err
	}
	entry.VisitFields(func(f index.Field) {
		if f.Name() == recordField {
			head, text, _ := bytes.Cut(f.Value(), []byte("\n"))
			r = &record{text: string(text)}
			err = json.Unmarshal(head, r)
		}
	})
	return r, err
}

// postings calls visit for each entry that has a term, and tells it how many those are.
func (s snapshot) postings(ctx context.Context, field, term string, visit func(entry *index.TermFieldDoc, of int)) error {
	scored := field == wordsField
	list, err := s.TermFieldReader(ctx, []byte(term), field, scored, scored, false)
	if err != nil {
		return err
	}
	defer list.Close()
	var reused index.TermFieldDoc
	for n := int(list.Count()); ; {
		entry, err := list.Next(reused.Reset())
		if err != nil {
			return err
		}
		if entry == nil {
			return ctx.Err()
		}
		visit(entry, n)
	}
}

// An entry is a part of a document, ready to be written.
type entry struct {
	words, labels []string
	record        []byte
}

func (e *entry) document(id string) *document.Document {
	d := document.NewDocument(id)
	d.AddField(&termsField{TextField: document.NewTextFieldWithIndexingOptions(wordsField, nil, nil, index.IndexField), terms: e.words})
	if len(e.labels) > 0 {
		d.AddField(&termsField{TextField: document.NewTextFieldWithIndexingOptions(labelsField, nil, nil, index.IndexField), terms: e.labels})
	}
	if e.record != nil {
		d.AddField(document.NewTextFieldWithIndexingOptions(recordField, nil, e.record, index.StoreField))
	}
	return d
}

// A termsField is a field whose terms are known already.
type termsField struct {
	*document.TextField
	terms  []string
	counts index.TokenFrequencies
}

// Analyze lets the terms that occur equally often share their count, which bleve only reads.
func (f *termsField) Analyze() {
	f.counts = make(index.TokenFrequencies, len(f.terms)*3/4)
	var shared []*index.TokenFreq // for once, twice, ...
	for _, term := range f.terms {
		before := 0
		if count := f.counts[term]; count != nil {
			before = count.Frequency()
		}
		if before == len(shared) {
			shared = append(shared, new(index.TokenFreq))
			shared[before].SetFrequency(before + 1)
		}
		f.counts[term] = shared[before]
	}
}

func (f *termsField) AnalyzedLength() int                              { return len(f.terms) }
func (f *termsField) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.counts }
