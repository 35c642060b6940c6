package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/gguf"
	"github.com/spanqa/spanqa/internal/hub"
)

// Export writes a language model, hf:OWNER/NAME[@REVISION] or a folder, as a GGUF file with
// float16 weights. A job does that by itself for what it trains. The error answers
// [errors.ErrUnsupported] unless the model is a Llama, Mistral, SmolLM3, Qwen2 or Qwen3.
// Downloads are shown on progress, unless that is nil.
func Export(ctx context.Context, model, file string, progress io.Writer) error {
	files, err := hub.Locate(ctx, model, progress)
	if err != nil {
		return err
	}
	return gguf.Convert(ctx, file, files)
}

// GGUF lists a language model's files for llama-server, within the job's folder.
type GGUF struct {
	// Model is the trained model, whole.
	Model string `json:"model,omitempty"`
	// Adapter is its LoRA adapter alone, for a server that has the base model.
	Adapter string `json:"adapter,omitempty"`
	// Curve is the base model and then each checkpoint, if there are any. Those of LoRA are
	// adapters, which gguf:FILE applies to the base model beside them.
	Curve []string `json:"curve,omitempty"`
	// Missing says why there are no files, for a kind of model that cannot be converted here.
	Missing string `json:"missing,omitempty"`
}

const ggufDir = "gguf"

// export writes the GGUF files that a finished job lacks. It comes last, so that no failure here costs the trained model.
func (j *job) export(ctx context.Context) error {
	if j.options.Task.forEncoder() {
		return nil
	}
	files, err := j.writeGGUF(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		files = GGUF{Missing: err.Error()}
	} else if err != nil {
		return fmt.Errorf("the model is trained, but its GGUF files are not written, and the same job will try again: %w", err)
	}
	j.report.GGUF = files
	return j.writeReport()
}

func (j *job) writeGGUF(ctx context.Context) (files GGUF, err error) {
	converter, err := gguf.New(j.base.dir)
	if err != nil {
		return GGUF{Missing: err.Error()}, nil // it was said before training, and trying again would not help
	}
	if err := os.MkdirAll(filepath.Join(j.dir, ggufDir), 0o777); err != nil {
		return files, err
	}
	atomicfile.Sweep(filepath.Join(j.dir, ggufDir))
	write := func(name, from string, as func(ctx context.Context, path, dir string) error) string {
		if name = path.Join(ggufDir, name); err == nil && !exists(j.dir, name) {
			j.note("writing", name)
			err = as(ctx, filepath.Join(j.dir, name), from)
		}
		return name
	}

	model, checkpoint := converter.WriteModel, converter.WriteModel
	if j.options.Settings.LoRA.Rank > 0 {
		model = func(ctx context.Context, path, adapter string) error {
			return converter.WriteMerged(ctx, path, j.base.dir, adapter)
		}
		checkpoint, files.Adapter = converter.WriteAdapter, write("adapter.gguf", j.dir, converter.WriteAdapter)
	}
	files.Model = write("model.gguf", j.dir, model)
	if len(j.report.Checkpoints) > 0 {
		files.Curve = []string{write(gguf.BaseFile, j.base.dir, converter.WriteModel)}
	}
	for _, folder := range j.report.Checkpoints {
		files.Curve = append(files.Curve, write(path.Base(folder)+".gguf", filepath.Join(j.dir, folder), checkpoint))
	}
	return files, err
}
