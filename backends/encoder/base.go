package encoder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/qa/span"
)

// A Base is an encoder without its weights: all that it takes to make its inputs.
// It is safe for concurrent use.
type Base struct {
	name      string
	config    *config
	tokenizer *tokenizer.Tokenizer
	scripts   sync.Map // whether it knows a script, by name
}

// OpenBase is like [Open] for a model that is yet to be trained, and so has no head.
// It fails if the trained model could not be run.
func OpenBase(ctx context.Context, spec string, progress io.Writer) (*Base, error) {
	files, err := hub.Locate(ctx, spec, progress)
	if err != nil {
		return nil, err
	}
	return fetchBase(ctx, files)
}

func fetchBase(ctx context.Context, files *hub.Files) (*Base, error) {
	b := &Base{name: files.Name()}
	find := func(name string) (string, error) { return files.Path(ctx, name) }
	path, err := find("config.json")
	if errors.Is(err, fs.ErrNotExist) && files.Commit() == "" {
		return nil, fmt.Errorf("the folder %s is not a model: it has no config.json", b.name)
	} else if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if b.config, err = parseConfig(data); err != nil {
		return nil, fmt.Errorf("model %s: config.json: %w", b.name, err)
	}
	if b.tokenizer, err = tokenizer.Find(find); err != nil {
		return nil, fmt.Errorf("model %s: %w", b.name, err)
	}
	if b.tokenizer.Pair(nil, nil).Second == 0 { // the first token is the one that says "no answer"
		return nil, fmt.Errorf("model %s: its tokenizer.json has no post_processor to add special tokens such as [CLS]", b.name)
	}
	return b, nil
}

// Name returns OWNER/NAME[@REVISION], or the model's folder.
func (b *Base) Name() string { return b.name }

// Tokenize returns the tokens of a text, and where each lies in it.
func (b *Base) Tokenize(text string) ([]int32, []span.Span) {
	encoding := b.tokenizer.Encode(text)
	return encoding.IDs, encoding.Spans
}

// Room returns how many tokens two texts may have together, in an input of at
// most the given length that the model can read.
func (b *Base) Room(input int) int {
	return min(input, b.config.maxTokens()) - len(b.tokenizer.Pair(nil, nil).IDs)
}

// Pair joins the tokens of two texts as the network reads them.
func (b *Base) Pair(first, second []int32) tokenizer.Input {
	input := b.tokenizer.Pair(first, second)
	if b.config.countsFromPad { // RoBERTa and its kin were trained with one type
		clear(input.TypeIDs)
	}
	return input
}
