package search_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/search"
)

func TestAnIndexOnDiskKeepsItsLanguageAndHasOneUser(t *testing.T) {
	dir := t.TempDir()
	index := open(t, search.Options{Dir: dir, Lang: "de-AT"}, qa.Passage{ID: "a", Text: "Häuser"})
	if _, err := search.Open(search.Options{Dir: dir}); !errors.Is(err, search.ErrBusy) {
		t.Errorf("opening it twice gave %v", err)
	}
	check(t, index.Close())
	if _, err := search.Open(search.Options{Dir: dir, Lang: "sv"}); !errors.Is(err, search.ErrUnusable) {
		t.Errorf("another language gave %v", err)
	}
	if got := find(t, open(t, search.Options{Dir: dir}), qa.Query{Text: "Haus"}); got != "a" {
		t.Errorf("got %q", got)
	}
}

func TestADamagedIndexIsRebuiltOnlyOnRequest(t *testing.T) {
	for name, content := range map[string]string{
		"spanqa-index.json": `{"format": 99}`, "spanqa-index.bleve/root.bolt": "rubbish",
	} {
		dir := t.TempDir()
		check(t, open(t, search.Options{Dir: dir}, qa.Passage{ID: "a", Text: "key"}).Close())
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		if _, err := search.Open(search.Options{Dir: dir}); !errors.Is(err, search.ErrUnusable) {
			t.Errorf("%s: got %v", name, err)
		}
		if got := find(t, open(t, search.Options{Dir: dir, Rebuild: true}, qa.Passage{ID: "b", Text: "key"}), qa.Query{Text: "key"}); got != "b" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAKilledIndexerLosesNothingThatItConfirmed(t *testing.T) {
	const variable = "SPANQA_TEST_INDEX"
	if dir := os.Getenv(variable); dir != "" {
		fmt.Println("starting")
		index := open(t, search.Options{Dir: dir})
		for i := 0; ; i++ {
			check(t, index.Add(t.Context(), qa.Passage{ID: fmt.Sprint(i), Text: "key"}))
			fmt.Println("added")
		}
	}
	for _, added := range []int{0, 1, 25} {
		dir := t.TempDir()
		indexer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		indexer.Env = append(os.Environ(), variable+"="+dir)
		output, err := indexer.StdoutPipe()
		check(t, err)
		check(t, indexer.Start())
		for lines, n := bufio.NewScanner(output), 0; n <= added && lines.Scan(); n++ {
			t.Log(lines.Text())
		}
		check(t, indexer.Process.Kill())
		_ = indexer.Wait() // it was killed

		index := open(t, search.Options{Dir: dir})
		hits, err := index.Retrieve(t.Context(), qa.Query{Text: "key", Hits: 1 << 20})
		if err != nil || len(hits) < added || len(hits) != index.Len() {
			t.Errorf("after %d, got %d hits of %d documents, and %v", added, len(hits), index.Len(), err)
		}
	}
}
