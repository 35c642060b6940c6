package search

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	"github.com/gofrs/flock"

	"github.com/spanqa/spanqa/qa/lang"
)

// Options are for [Open]. The zero value gives an index in memory, for any language.
type Options struct {
	// Dir is the folder to keep the index in. It is made if it does not exist.
	Dir string
	// Lang is the documents' language, such as "de", which chooses the stemmer.
	// Without one, a new index gets rules that suit any language or a mix, and one
	// that exists keeps its own.
	Lang string
	// Rebuild empties an index that would give [ErrUnusable]. Set it if the
	// documents can be added again, as they are by [Index.Sync].
	Rebuild bool
}

// Why an index on disk does not open.
var (
	ErrBusy     = errors.New("the index is open elsewhere")
	ErrUnusable = errors.New("the index must be built again") // it is damaged, or of another version or language
)

var errClosed = errors.New("the index is closed")

// An Index holds documents, and finds the parts of them that match a question.
// It is safe for concurrent use, and searches go on while it changes. A document
// is changed whole or not at all, even if the process is killed.
type Index struct {
	analyzer analyzer
	workers  *index.AnalysisQueue
	lock     *flock.Flock // nil in memory

	open  sync.RWMutex // calls hold it for reading
	store index.Index  // nil once closed

	cache weightCache

	writing sync.Mutex
	recent  []changes // see [Index.gather]
}

// Open returns an index. Close it when you are done with it.
func Open(options Options) (*Index, error) {
	if options.Lang != "" && lang.Get(options.Lang).Tag == "" {
		return nil, fmt.Errorf("%q is not a language tag, such as de or uk", options.Lang)
	}
	x := &Index{workers: index.NewAnalysisQueue(runtime.GOMAXPROCS(0))}
	tag := lang.Get(options.Lang).Tag
	var err error
	if options.Dir == "" {
		err = x.create("")
	} else if tag, err = x.openDir(options.Dir, tag, options.Rebuild); err != nil {
		err = fmt.Errorf("%s: %w", options.Dir, err)
	}
	if err == nil {
		x.analyzer, err = newAnalyzer(tag)
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

// openStore opens bleve's storage engine in a folder, or in memory for "".
func (x *Index) openStore(dir string) error {
	store, err := scorch.NewScorch(scorch.Name, map[string]any{"path": dir}, x.workers)
	if err == nil {
		err = store.Open()
	}
	if err == nil {
		x.store = store
	}
	return err
}

// create makes an empty store.
func (x *Index) create(dir string) error {
	if err := x.openStore(dir); err != nil {
		return err
	}
	return x.commit(changes{}, totals{})
}

// view calls f with the index as it is now, whatever changes meanwhile.
func (x *Index) view(f func(snapshot) error) error {
	x.open.RLock()
	defer x.open.RUnlock()
	if x.store == nil {
		return errClosed
	}
	reader, err := x.store.Reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	return f(snapshot{reader})
}

// Len returns the number of documents. It is 0 for an index that is closed.
func (x *Index) Len() int {
	var sum totals
	_ = x.view(func(s snapshot) (err error) { sum, err = s.totals(); return err }) // Open has read them
	return sum.Documents
}

// Close waits for the searches and writes under way. Later calls fail.
func (x *Index) Close() (err error) {
	x.open.Lock()
	defer x.open.Unlock()
	if x.store != nil {
		err = x.store.Close()
	}
	if x.workers != nil {
		x.workers.Close()
	}
	if x.lock != nil {
		err = cmp.Or(err, x.lock.Unlock())
	}
	x.store, x.workers, x.cache = nil, nil, weightCache{}
	return err
}
