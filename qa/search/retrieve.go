package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	index "github.com/blevesearch/bleve_index_api"

	"github.com/spanqa/spanqa/internal/bm25"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/span"
)

// Retrieve implements [qa.Retriever]. Each hit is a whole document and one of its
// parts, so a document may be hit more than once. Zero hits means 5. The question
// is only words: no character in it has a special meaning. Its Lang is ignored.
func (x *Index) Retrieve(ctx context.Context, q qa.Query) (hits []qa.Hit, err error) {
	terms := bm25.Distinct(x.analyzer.terms(q.Text, map[string]string{}))
	err = x.view(func(s snapshot) error {
		scores, err := x.score(ctx, s, terms)
		for key, value := range q.Filter {
			if err == nil {
				scores, err = s.keep(ctx, scores, metaLabel(key, value))
			}
		}
		if err != nil {
			return err
		}
		ids, err := s.best(scores, cmp.Or(max(q.Hits, 0), 5))
		if err == nil {
			hits, err = s.hits(ids)
		}
		return err
	})
	return hits, err
}

// score returns the BM25 score of each entry, by its number in the snapshot.
func (x *Index) score(ctx context.Context, s snapshot, terms []string) ([]float32, error) {
	sum, err := s.totals()
	if err != nil {
		return nil, err
	}
	scores := make([]float32, sum.Parts)
	for _, term := range terms {
		weights, err := x.cache.weights(ctx, s, term, sum)
		if err != nil {
			return nil, err
		}
		for _, w := range weights {
			if number := int(w.number); number >= len(scores) { // deleted entries keep their numbers for a while
				scores = append(scores, make([]float32, number+1-len(scores))...)
			}
			scores[w.number] += w.score
		}
	}
	return scores, nil
}

// keep returns the scores of the entries that have a label, and 0 for the others.
func (s snapshot) keep(ctx context.Context, scores []float32, label string) ([]float32, error) {
	kept := make([]float32, len(scores))
	return kept, s.postings(ctx, labelsField, label, func(entry *index.TermFieldDoc, _ int) {
		if number := int(entry.ID.Value()); number < len(scores) {
			kept[number] = scores[number]
		}
	})
}

// best returns the IDs of the n entries with the highest scores. Equals go by
// document and part, since their numbers depend on when they were written.
func (s snapshot) best(scores []float32, n int) ([]string, error) {
	var top []float32  // ascending
	var beaten float32 // by any score that gets in
	for _, score := range scores {
		if score > beaten {
			at, _ := slices.BinarySearch(top, score)
			if top = slices.Insert(top, at, score); len(top) >= n {
				top = top[len(top)-n:]
				beaten = top[0]
			}
		}
	}
	if len(top) == 0 {
		return nil, nil
	}
	scoreOf := map[string]float32{}
	var ids []string
	for number, score := range scores {
		if score >= top[0] {
			id, err := s.ExternalID(index.NewIndexInternalID(nil, uint64(number)))
			if err != nil {
				return nil, err
			}
			ids, scoreOf[id] = append(ids, id), score
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		documentA, partA := parseEntryID(a)
		documentB, partB := parseEntryID(b)
		return cmp.Or(cmp.Compare(scoreOf[b], scoreOf[a]), cmp.Compare(documentA, documentB), partA-partB)
	})
	return ids[:len(top)], nil
}

func (s snapshot) hits(ids []string) (hits []qa.Hit, _ error) {
	documents, parts := map[string]qa.Passage{}, map[string][]span.Span{}
	for _, id := range ids {
		name, part := parseEntryID(id)
		if _, loaded := documents[name]; !loaded {
			r, err := s.record(name)
			if r == nil || err != nil {
				return hits, fmt.Errorf("document %q: %w", name, cmp.Or(err, ErrUnusable))
			}
			passage := qa.Passage{ID: name, Text: r.text, Meta: r.Meta}
			if r.HTML {
				page := parsePage(r.text)
				passage.Text, passage.Origin = page.text, page
			}
			documents[name], parts[name] = passage, r.Parts
		}
		hits = append(hits, qa.Hit{Passage: documents[name], Part: parts[name][part]})
	}
	return hits, nil
}
