package search_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/spanqa/spanqa/internal/bm25"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/search"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, options search.Options, documents ...qa.Passage) *search.Index {
	t.Helper()
	index, err := search.Open(options)
	check(t, err)
	t.Cleanup(func() { check(t, index.Close()) })
	check(t, index.Add(t.Context(), documents...))
	return index
}

// find returns the IDs of the hits, with spaces between them.
func find(t *testing.T, index *search.Index, q qa.Query) string {
	t.Helper()
	hits, err := index.Retrieve(t.Context(), q)
	check(t, err)
	var ids []string
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return strings.Join(ids, " ")
}

func TestInflectedAndUnspacedWordsAreFound(t *testing.T) {
	for _, c := range []struct{ tag, question, text, other string }{
		{"en", "Who runs the ferries?", "A ferry is running.", "Who is the man?"},
		{"sv", "Var är bilarna?", "En bil står här.", "Var är huset?"},
		{"pl", "Gdzie są książki?", "Mam książkę.", "Mam psa."},
		{"ru", "Где ёлка?", "У елки.", "Где дом?"},
		{"uk", "Де м’ясоїдна бібліотека?", "У бібліоте́ці.", "Міст."},
		{"lt", "Kur biblioteka?", "Bibliotekoje.", "Tiltas."},
		{"zh", "上海", "我住在上海。", "海上。"},
		{"th", "ห้องสมุด", "ฉันไปห้องสมุดวันนี้", "แมว"},
		{"", "ERR40123", "See err40123.", "err40124"},
	} {
		index := open(t, search.Options{Lang: c.tag}, qa.Passage{ID: "other", Text: c.other}, qa.Passage{ID: "right", Text: c.text})
		if got := find(t, index, qa.Query{Text: c.question, Hits: 1}); got != "right" {
			t.Errorf("%s: got %q", c.tag, got)
		}
	}
}

func TestQuestionsAreOnlyWordsAndFiltersAreExact(t *testing.T) {
	index := open(t, search.Options{},
		qa.Passage{ID: "a", Text: "key", Meta: map[string]string{"team": "Red One", "year": "2026"}},
		qa.Passage{ID: "b", Text: "key", Meta: map[string]string{"team": "Red", "year": "2026"}},
		qa.Passage{ID: "c", Text: "door"})
	for want, q := range map[string]qa.Query{
		"c a b": {Text: `-key +door NOT (team: "x* /[/ ~2^`},
		"":      {Text: "*"},
		"a b":   {Text: "key door", Filter: map[string]string{"year": "2026"}},
		"b":     {Text: "key", Filter: map[string]string{"year": "2026", "team": "Red"}},
	} {
		if got := find(t, index, q); got != want {
			t.Errorf("%+v: got %q, want %q", q, got, want)
		}
	}
}

func TestALongDocumentIsFoundInParts(t *testing.T) {
	for _, filler := range []string{"The weather was mild. ", "word ", "天气很好"} {
		text := strings.Repeat(filler, 900) + " lighthouse " + strings.Repeat(filler, 900)
		index := open(t, search.Options{}, qa.Passage{ID: "a", Text: text})
		hits, err := index.Retrieve(t.Context(), qa.Query{Text: "lighthouse"})
		check(t, err)
		if len(hits) != 1 || hits[0].Text != text || hits[0].Part.Len() > 1500 || !strings.Contains(hits[0].Excerpt().Text, "lighthouse") {
			t.Fatalf("%q: got %d hits", filler, len(hits))
		}
		check(t, index.Add(t.Context(), qa.Passage{ID: "a", Text: "short"}))
		if got := find(t, index, qa.Query{Text: filler}); got != "" {
			t.Errorf("parts of %q outlived it", got)
		}
	}
}

func TestAnyChangesRankAsAFreshCorpusDoes(t *testing.T) {
	check(t, flag.Set("rapid.seed", "1"))
	words, ids := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a b c d e")), 0, 6), rapid.StringMatching(`[1-6]`)
	rapid.Check(t, func(t *rapid.T) {
		index, err := search.Open(search.Options{})
		check(t, err)
		defer index.Close()
		held := map[string][]string{}
		for range rapid.IntRange(1, 10).Draw(t, "changes") {
			_, err := index.Retrieve(t.Context(), qa.Query{Text: "a b x"}) // what this remembers must not outlast the change
			check(t, err)
			if id := ids.Draw(t, "id"); rapid.Bool().Draw(t, "add") {
				held[id] = words.Draw(t, "text")
				check(t, index.Add(t.Context(), qa.Passage{ID: id, Text: "x"}, qa.Passage{ID: id, Text: strings.Join(held[id], " ")}))
			} else {
				delete(held, id)
				check(t, index.Delete(t.Context(), id))
			}
		}
		var corpus bm25.Corpus
		names := slices.Sorted(maps.Keys(held))
		for _, id := range names {
			corpus.Add(held[id])
		}
		scores := corpus.Scores([]string{"a", "b", "x"})
		hits, err := index.Retrieve(t.Context(), qa.Query{Text: "a b x", Hits: 9})
		check(t, err)
		got := make([]float64, len(names))
		for i, hit := range hits {
			got[i] = scores[slices.Index(names, hit.ID)]
		}
		slices.Sort(scores)
		slices.Reverse(scores)
		near := cmp.Comparer(func(a, b float64) bool { return max(a-b, b-a) < 1e-5 })
		if diff := cmp.Diff(scores, got, near); diff != "" || index.Len() != len(held) {
			t.Fatalf("%d documents of %d: %s", index.Len(), len(held), diff)
		}
	})
}

func TestTheLastOfADocumentsVersionsCountsAcrossBatches(t *testing.T) {
	filling := strings.Repeat(" ", 4<<20)
	index := open(t, search.Options{},
		qa.Passage{ID: "log", Text: "first" + filling}, qa.Passage{ID: "log", Text: "second"}, qa.Passage{ID: "note", Text: "second note"})
	for range 2 { // the second time, the terms are remembered
		if first, second := find(t, index, qa.Query{Text: "first"}), find(t, index, qa.Query{Text: "second"}); first != "" || second != "log note" || index.Len() != 2 {
			t.Errorf("%d documents gave %q and %q", index.Len(), first, second)
		}
	}
}

func TestBadDocumentsAndAClosedIndexAreRefused(t *testing.T) {
	index := open(t, search.Options{})
	for want, bad := range map[string]qa.Passage{"has no ID": {Text: "a"}, `"b" is not valid UTF-8`: {ID: "b", Text: "\xff"}} {
		if err := index.Add(t.Context(), qa.Passage{ID: "good"}, bad); err == nil || !strings.Contains(err.Error(), want) || index.Len() != 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	check(t, index.Close())
	if _, err := index.Retrieve(t.Context(), qa.Query{Text: "a"}); err == nil {
		t.Error("a closed index searched")
	}
}

func TestSearchesGoOnDuringChanges(t *testing.T) {
	index := open(t, search.Options{Dir: t.TempDir()}, qa.Passage{ID: "kept", Text: "lighthouse"})
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range 5 {
				if err := index.Add(t.Context(), qa.Passage{ID: fmt.Sprint(i), Text: fmt.Sprint(worker)}); err != nil {
					t.Error(err)
				}
				if hits, err := index.Retrieve(t.Context(), qa.Query{Text: "lighthouse"}); len(hits) != 1 {
					t.Error(hits, err)
				}
			}
		})
	}
	if group.Wait(); index.Len() != 6 {
		t.Errorf("it holds %d documents", index.Len())
	}
}
