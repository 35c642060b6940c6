package models

import (
	"context"
	"os"

	"github.com/spanqa/spanqa/internal/calibfile"
	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/prompt"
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
	model, err := r.identify(ctx)
	if err != nil {
		return Home{}, err
	}
	path, reader := model.Home(r.manner, calibfile.Corpus(corpus))
	return Home{path, reader}, nil
}

func (r *Reader) identify(ctx context.Context) (calibfile.Model, error) {
	open, name, err := parse(r.spec)
	if err != nil {
		return calibfile.Model{}, err
	}
	if open == nil {
		files, err := hub.Locate(ctx, r.spec, nil)
		if err != nil {
			return calibfile.Model{}, err
		}
		return calibfile.InFolder(files.Dir())
	}
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		return calibfile.InFile(name)
	}
	return calibfile.OnServer(r.Name), nil
}

// llmManner stands for the prompt and the settings of a language model.
func llmManner(options Options) string {
	asking, layout := options.LLM, ""
	asking.TopK, asking.Style.Lang = 0, lang.Get(asking.Style.Lang).Tag
	if template := options.LlamaCpp.Template; template != nil {
		layout, _ = template.Render(prompt.Ask("?")) // a template that fails gives no answers to calibrate
	}
	return "with prompt and settings " + calibfile.Digest([]any{asking, layout, options.LlamaCpp.Args})
}
