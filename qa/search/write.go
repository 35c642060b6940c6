package search

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"

	index "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"

	"github.com/spanqa/spanqa/qa"
)

// Add puts documents in the index, each in the place of any that has its ID. Many
// in one call are much faster than one at a time. A bad document is refused before
// any is added. After another error, the first few may have been.
func (x *Index) Add(ctx context.Context, documents ...qa.Passage) error {
	for i, d := range documents {
		valid := utf8.ValidString(d.Text)
		for key, value := range d.Meta {
			valid = valid && utf8.ValidString(key) && utf8.ValidString(value)
		}
		if d.ID == "" {
			return fmt.Errorf("document %d has no ID", i+1)
		} else if !valid {
			return fmt.Errorf("document %q is not valid UTF-8", d.ID)
		}
	}
	return x.write(ctx, func(yield func(edit) bool) {
		for _, d := range documents {
			if !yield(edit{id: d.ID, record: &record{Meta: d.Meta, text: d.Text}, text: d.Text}) {
				return
			}
		}
	})
}

// Delete takes documents out of the index. An ID that is not there is no error.
func (x *Index) Delete(ctx context.Context, ids ...string) error {
	return x.write(ctx, func(yield func(edit) bool) {
		for _, id := range ids {
			if !yield(edit{id: id}) {
				return
			}
		}
	})
}

// An edit adds, replaces or deletes one document.
type edit struct {
	id     string
	record *record  // without its parts and terms; nil to delete
	text   string   // what is searched
	labels []string // for the first part
}

// changes are the entries that are written at once, by ID. A nil one is deleted.
type changes map[string]*entry

// write carries out edits in batches of bounded size. It analyzes each while the one before it is stored.
func (x *Index) write(ctx context.Context, edits iter.Seq[edit]) error {
	var storing errgroup.Group
	for batch := range batches(ctx, edits) {
		entries := x.analyzeAll(batch)
		if err := storing.Wait(); err != nil {
			return err
		}
		storing.Go(func() error { return x.apply(batch, entries) })
	}
	return cmp.Or(storing.Wait(), ctx.Err())
}

// batches yields the last edit of each document among a few megabytes of them, until ctx is done.
func batches(ctx context.Context, edits iter.Seq[edit]) iter.Seq[[]edit] {
	const batchBytes, editBytes = 4 << 20, 200 // the latter is what an edit takes besides its text
	return func(yield func([]edit) bool) {
		batch, filled := map[string]edit{}, 0
		for e := range edits {
			if ctx.Err() != nil {
				return
			}
			if batch[e.id], filled = e, filled+len(e.text)+editBytes; filled >= batchBytes {
				if !yield(slices.Collect(maps.Values(batch))) {
					return
				}
				batch, filled = map[string]edit{}, 0
			}
		}
		if len(batch) > 0 {
			yield(slices.Collect(maps.Values(batch)))
		}
	}
}

// analyzeAll shares edits among the cores, and returns their entries.
func (x *Index) analyzeAll(edits []edit) changes {
	shares := make([]changes, min(runtime.GOMAXPROCS(0), len(edits)))
	var workers sync.WaitGroup
	for w := range shares {
		shares[w] = changes{}
		workers.Go(func() {
			stems := map[string]string{}
			for i := w; i < len(edits); i += len(shares) {
				if edits[i].record != nil {
					x.analyze(edits[i], shares[w], stems)
				}
			}
		})
	}
	workers.Wait()
	for _, share := range shares[1:] {
		maps.Copy(shares[0], share)
	}
	return shares[0]
}

// apply makes edits of different documents, all or none. The batch holds their entries.
func (x *Index) apply(edits []edit, batch changes) error {
	x.writing.Lock()
	defer x.writing.Unlock()
	return x.view(func(s snapshot) error {
		sum, err := s.totals()
		if err != nil {
			return err
		}
		for _, e := range edits {
			old, err := s.record(e.id)
			if err != nil {
				return err
			}
			sum.count(old, -1)
			sum.count(e.record, +1)
			for i := 0; old != nil && i < len(old.Parts); i++ {
				if id := entryID(e.id, i); batch[id] == nil {
					batch[id] = nil // a part that the document no longer has
				}
			}
		}
		return x.commit(x.gather(batch), sum)
	})
}

// analyze completes the record of an edit, and adds its entries to a batch.
func (x *Index) analyze(e edit, batch changes, stems map[string]string) {
	var labels []string
	for key, value := range e.record.Meta {
		labels = append(labels, metaLabel(key, value))
	}
	e.record.Parts = cut(x.analyzer.language, e.text)
	for i, part := range e.record.Parts {
		words := x.analyzer.terms(part.Of(e.text), stems)
		batch[entryID(e.id, i)] = &entry{words: words, labels: labels}
		e.record.Terms += len(words)
	}
	first := batch[entryID(e.id, 0)]
	first.labels, first.record = slices.Concat(labels, e.labels), e.record.encode()
}

// gather returns a batch together with the small ones before it, to be written
// again. Each batch is a segment that every search visits, and in memory bleve
// never merges them. This keeps the small ones as few as the bits of a counter.
func (x *Index) gather(batch changes) changes {
	const small = 1024 // entries
	if x.lock != nil {
		return batch
	}
	for last := len(x.recent) - 1; last >= 0 && len(x.recent[last]) <= len(batch); last-- {
		maps.Copy(x.recent[last], batch)
		batch = x.recent[last]
		x.recent = slices.Delete(x.recent, last, last+1)
	}
	if len(batch) < small {
		x.recent = append(x.recent, batch)
	}
	return batch
}

func (x *Index) commit(entries changes, sum totals) error {
	batch := index.NewBatch()
	for id, e := range entries {
		if e == nil {
			batch.Delete(id)
		} else {
			batch.Update(e.document(id))
		}
	}
	data, _ := json.Marshal(sum) // it has nothing that could fail
	batch.SetInternal([]byte(totalsKey), data)
	return x.store.Batch(batch)
}
