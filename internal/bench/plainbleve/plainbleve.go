// Package plainbleve is the peer of package search: bleve as it comes, with its
// own analyzers and BM25, in memory, and with no more stored than the text.
package plainbleve

import (
	"slices"

	"github.com/blevesearch/bleve/v2"

	"github.com/spanqa/spanqa/qa"
)

// An Index finds documents.
type Index struct {
	index bleve.Index
	texts map[string]string // by ID
}

// New indexes documents with an analyzer such as "standard" or "en".
func New(documents []qa.Passage, analyzer string) (*Index, error) {
	mapping, field := bleve.NewIndexMapping(), bleve.NewTextFieldMapping()
	mapping.ScoringModel, mapping.DefaultAnalyzer, mapping.DefaultField = "bm25", analyzer, "text"
	field.IncludeInAll, field.IncludeTermVectors, field.DocValues = false, false, false
	mapping.DefaultMapping.AddFieldMappingsAt("text", field)
	index, err := bleve.NewUsing("", mapping, bleve.Config.DefaultIndexType, bleve.Config.DefaultKVStore, nil)
	if err != nil {
		return nil, err
	}
	x := &Index{index, map[string]string{}}
	for some := range slices.Chunk(documents, 4000) {
		batch := index.NewBatch()
		for _, d := range some {
			x.texts[d.ID] = d.Text
			if err := batch.Index(d.ID, map[string]string{"text": d.Text}); err != nil {
				return nil, err
			}
		}
		if err := index.Batch(batch); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// Best returns the texts of the five best documents for a question.
func (x *Index) Best(question string) (texts []string, _ error) {
	result, err := x.index.Search(bleve.NewSearchRequestOptions(bleve.NewMatchQuery(question), 5, 0, false))
	if err != nil {
		return nil, err
	}
	for _, hit := range result.Hits {
		texts = append(texts, x.texts[hit.ID])
	}
	return texts, nil
}
