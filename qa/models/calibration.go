package models

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/calibfile"
	"github.com/spanqa/spanqa/internal/fingerprint"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/lang"
)

// A Home is where a model's calibration is kept, for calibrate.Save and calibrate.Load.
type Home struct {
	// Path is a file beside the model's weights, and another for each corpus. It is empty for a model on a server.
	Path string
	// Reader identifies the weights, how they are run and asked, and how many hits they read. It
	// stays the same when the files are copied, and changes when a server is given another model.
	Reader string
}

// A Corpus is what a reader answers from. The zero value stands for the passages that it is given.
type Corpus struct {
	Name string // what tells it from other corpora, such as the full path of its folder
	Hits int    // how many are read for a question
}

// CalibrationHome returns the home of the reader's calibration for a corpus.
func (r *Reader) CalibrationHome(ctx context.Context, corpus Corpus) (Home, error) {
	file, reading := calibfile.ForPassages, "given passages"
	if corpus != (Corpus{}) {
		file, reading = calibfile.ForCorpus(corpus.Name), fmt.Sprintf("%d hits", corpus.Hits)
	}
	model, prefix, err := r.identify(ctx)
	if err != nil {
		return Home{}, err
	}
	home := Home{Reader: fmt.Sprintf("%s, %s, on %s", model, r.manner, reading)}
	if prefix != "" {
		home.Path = prefix + file
	}
	return home, nil
}

// identify returns a name for the model, and how the path of a file beside its weights begins, if they are here.
func (r *Reader) identify(ctx context.Context) (model, prefix string, _ error) {
	open, name, err := parse(r.spec)
	if err != nil {
		return "", "", err
	}
	var paths []string
	if open == nil {
		files, err := hub.Locate(ctx, r.spec, nil)
		if err != nil {
			return "", "", err
		}
		prefix = filepath.Clean(files.Dir()) + string(filepath.Separator)
		paths = []string{prefix + "model.safetensors", prefix + "config.json", prefix + "tokenizer.json"}
	} else if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		paths, prefix = []string{name}, name+"."
	} else {
		return fmt.Sprintf("model %.8x", sha256.Sum256([]byte(r.Name))), "", nil // the name may hold an address
	}
	hash := sha256.New()
	for i, path := range paths {
		if err := fingerprint.Add(hash, path); err != nil && (i == 0 || !errors.Is(err, fs.ErrNotExist)) {
			return "", "", err
		}
	}
	return fmt.Sprintf("weights %.8x", hash.Sum(nil)), prefix, nil
}

// encoderManner names the settings that change an encoder's confidence.
func encoderManner(precision encoder.Precision, options Options) string {
	manner := "in " + string(precision)
	if precision == encoder.BF16 { // the default is either, by the CPU, and they agree closely
		manner = "in " + string(encoder.FP32)
	}
	if options.Encoder.Prune {
		manner += ", pruned"
	}
	asking := options.EncoderReader
	if asking.TopK, asking.AnyLanguage = 0, false; asking != (qa.EncoderOptions{}) {
		manner += fmt.Sprintf(", with options %.4x", digest(asking))
	}
	return manner
}

// llmManner stands for the prompt and the settings of a language model.
func llmManner(options Options) string {
	asking, layout := options.LLM, ""
	asking.TopK, asking.Style.Lang = 0, lang.Get(asking.Style.Lang).Tag
	if template := options.LlamaCpp.Template; template != nil {
		layout, _ = template.Render(prompt.Ask("?")) // a template that fails gives no answers to calibrate
	}
	return fmt.Sprintf("with prompt and settings %.4x", digest([]any{asking, layout, options.LlamaCpp.Args}))
}

func digest(settings any) [sha256.Size]byte {
	text, _ := json.Marshal(settings) // only NaN fails, which no reader takes
	return sha256.Sum256(text)
}
