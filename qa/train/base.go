package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/safetensors"
)

// A base is the model that training starts from, with all its files at hand.
type base struct {
	name, revision string
	dir            string
	companions     []string // the paths of the files that a trained model takes over as they are
}

var companionNames = []string{
	"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja",
	"vocab.txt", "vocab.json", "merges.txt", "spm.model", "sentencepiece.bpe.model", "spiece.model", "tokenizer.model",
}

func fetchBase(ctx context.Context, spec string, progress io.Writer) (*base, error) {
	files, err := hub.Locate(ctx, spec, progress)
	if err != nil {
		return nil, err
	}
	if _, err := files.Path(ctx, "config.json"); err != nil {
		return nil, err
	}
	b := &base{name: files.Name(), revision: files.Commit()}
	for _, name := range companionNames {
		if path, err := files.Path(ctx, name); err == nil {
			b.companions = append(b.companions, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if _, err := files.Path(ctx, "generation_config.json"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	weights, err := fetchWeights(ctx, files)
	if err != nil {
		return nil, err
	}
	if b.revision == "" {
		b.revision = fmt.Sprintf("%d bytes of %s", weights.Size(), weights.ModTime().UTC())
	}
	b.dir, err = filepath.Abs(files.Dir())
	return b, err
}

// fetchWeights downloads the weights in the best form that a model has, and describes their last file.
func fetchWeights(ctx context.Context, files *hub.Files) (fs.FileInfo, error) {
	for _, name := range []string{"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json"} {
		path, err := files.Path(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && filepath.Ext(name) == ".json" {
			path, err = fetchShards(ctx, files, path)
		}
		if err != nil {
			return nil, err
		}
		return os.Stat(path)
	}
	return nil, fmt.Errorf("model %s has no weights: neither model.safetensors nor pytorch_model.bin", files.Name())
}

func fetchShards(ctx context.Context, files *hub.Files, indexPath string) (last string, err error) {
	shards, err := safetensors.Shards(indexPath)
	if err != nil {
		return "", err
	}
	for _, shard := range shards {
		if last, err = files.Path(ctx, shard); err != nil {
			return "", err
		}
	}
	return last, nil
}
