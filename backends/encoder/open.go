package encoder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"

	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/kernel"
)

// The default models. Both were trained on SQuAD 2.0, so they can tell that a text has no answer.
const (
	English      = "hf:deepset/tinyroberta-squad2"      // 330 MB
	Multilingual = "hf:deepset/xlm-roberta-base-squad2" // 1.1 GB, for a hundred languages
)

// Options say how to open a model. The zero value works.
type Options struct {
	Precision Precision
	// Prune runs the last layer only on the tokens that may still begin or end the
	// answer. It saves most of one layer's time, and rarely changes an answer.
	Prune    bool
	Progress io.Writer // where to show downloads; nil for nowhere
}

// Open loads a model from a folder, or from the Hugging Face Hub if spec is
// hf:OWNER/NAME[@REVISION]. A model is downloaded once, into the cache that
// Python's libraries use, and from then on needs no network.
func Open(ctx context.Context, spec string, options Options) (*Model, error) {
	formats, err := options.Precision.on(kernel.Available()[0])
	if err != nil {
		return nil, err
	}
	files, err := hub.Locate(ctx, spec, options.Progress)
	if err != nil {
		return nil, err
	}
	m, err := fetch(ctx, files)
	if err != nil {
		return nil, err
	}
	if options.Precision == Int8 {
		err = m.loadChecked(ctx, formats)
	} else {
		err = m.load(ctx, formats)
	}
	if err == nil && spec == Multilingual {
		err = m.selfTest(ctx)
	}
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("model %s: %w", m.name, err)
	}
	m.prune = options.Prune
	return m, nil
}

// Pull downloads a model ahead of time, or the newest version of one that is
// cached, and returns its folder.
func Pull(ctx context.Context, spec string, progress io.Writer) (dir string, err error) {
	files, err := hub.Refresh(ctx, spec, progress)
	if err != nil {
		return "", err
	}
	m, err := fetch(ctx, files)
	if err != nil {
		return "", err
	}
	return files.Dir(), m.Close()
}

// fetch returns a model with all but its network. It takes the small files first,
// so that a model which cannot be run is refused before the long download.
func fetch(ctx context.Context, files *hub.Files) (*Model, error) {
	base, err := fetchBase(ctx, files)
	if err != nil {
		return nil, err
	}
	if c := base.config; len(c.Architectures) > 0 && !c.declares("QuestionAnswering") && !c.declares("MultipleChoice") {
		return nil, fmt.Errorf("model %s: it is a %s, so %w", base.name, c.Architectures[0], errNoHead)
	}
	path, err := files.Path(ctx, "model.safetensors")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w (if it has only pytorch_model.bin, load it in transformers and call save_pretrained)", err)
	} else if err != nil {
		return nil, err
	}
	m := &Model{Base: base, commit: files.Commit(), turns: make(chan struct{}, runtime.GOMAXPROCS(0))}
	m.weights, err = openCheckpoint(path)
	return m, err
}

// load gives m its network.
func (m *Model) load(ctx context.Context, formats precisions) error {
	n, err := loadNetwork(ctx, m.config, m.weights, formats, m.peaks)
	if err != nil {
		return err
	}
	// A cut-down vocabulary may leave out a few special tokens at the end, which no text produces.
	const spare = 8
	if words := n.embeddings.vocabulary(); m.tokenizer.Size() > words+spare {
		n.arena.Free()
		return fmt.Errorf("its tokenizer has %d tokens and its weights have %d, so they do not belong together", m.tokenizer.Size(), words)
	}
	m.network, m.task, m.formats = n, n.head.task, formats
	return nil
}
