package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/search"
)

// corpusFlags name the documents to search.
type corpusFlags struct {
	Docs  string `group:"Searching" placeholder:"DIR" help:"A folder of .txt, .md and .html files to answer from."`
	Index string `group:"Searching" placeholder:"DIR" help:"Where its index is kept, or \"memory\". The default is in the user's cache. Without --docs, an index to use as it is."`
	Hits  uint16 `group:"Searching" default:"5" placeholder:"N" help:"How many passages to read for a question. The default is 5."`
}

// hits is 0 if there is nothing to search.
func (f corpusFlags) hits() int {
	if f.Docs == "" && f.Index == "" {
		return 0
	}
	return max(int(f.Hits), 1)
}

// corpus says which calibration applies. It is the same however the folder's path is written.
func (f corpusFlags) corpus() models.Corpus {
	if f.hits() == 0 {
		return models.Corpus{}
	}
	name := cmp.Or(f.Docs, f.Index)
	if full, err := filepath.Abs(name); err == nil {
		name = full
	}
	return models.Corpus{Name: name, Hits: f.hits()}
}

// A folderIndex is an index, and the folder that it follows, if any.
type folderIndex struct {
	*search.Index
	dir, encoding string
	skipped       []search.Skipped
}

// openIndex returns an index that is up to date, and not empty.
func (f corpusFlags) openIndex(ctx context.Context, term *console, tag, encoding string) (*folderIndex, error) {
	source := cmp.Or(f.Docs, f.Index)
	if info, err := os.Stat(source); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, usagef("%s is not a folder", source)
	} else if f.Docs == "" && !search.Exists(f.Index) {
		return nil, usagef("%s holds no index: --docs takes a folder of documents", source)
	}
	index, err := f.openStore(tag)
	if err != nil {
		return nil, err
	}
	x := &folderIndex{Index: index, dir: f.Docs, encoding: encoding}
	if err = x.refresh(ctx, term); err == nil && x.Len() == 0 {
		err = fmt.Errorf("%s holds no documents: --docs takes a folder of .txt, .md and .html files", source)
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

func (f corpusFlags) openStore(tag string) (*search.Index, error) {
	switch {
	case f.Index == "memory":
		return search.Open(search.Options{Lang: tag})
	case f.Index != "":
		return search.Open(search.Options{Lang: tag, Dir: f.Index})
	}
	cache, noCache := os.UserCacheDir()
	docs, noPath := filepath.Abs(f.Docs)
	if noCache == nil && noPath == nil {
		name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(lang.Get(tag).Tag+" "+docs)))
		if index, err := search.Open(search.Options{Lang: tag, Dir: filepath.Join(cache, "spanqa", "indexes", name), Rebuild: true}); err == nil {
			return index, nil
		}
	}
	return search.Open(search.Options{Lang: tag}) // the cache only saves time: it may be in use, or read-only
}

// refresh brings the index up to date, and names the files that are newly skipped.
func (x *folderIndex) refresh(ctx context.Context, term *console) error {
	if x.dir == "" {
		return nil
	}
	report, err := x.Sync(ctx, os.DirFS(x.dir), search.SyncOptions{Encoding: x.encoding, Progress: term.notes})
	if err != nil {
		return fmt.Errorf("indexing %s: %w", x.dir, err)
	}
	known := map[search.Skipped]bool{}
	for _, s := range x.skipped {
		known[s] = true
	}
	x.skipped = report.Skipped

	const named = 5 // files for each reason, since a site has thousands of images
	counts := map[string]int{}
	for _, s := range report.Skipped {
		if known[s] {
			continue
		}
		if counts[s.Reason]++; counts[s.Reason] <= named {
			term.note("Skipped %s: %s", oneLine(filepath.Join(x.dir, s.Path)), s.Reason)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		if more := counts[reason] - named; more > 0 {
			term.note("Skipped %d more, which `ask --json` lists: %s", more, reason)
		}
	}
	return nil
}
