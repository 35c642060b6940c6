package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/batch"
)

// seals are the files without which no program takes a folder for a model. They are moved in last.
var seals = []string{"config.json", "adapter_config.json"}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return !errors.Is(err, fs.ErrNotExist)
}

func (j *job) finished() bool {
	return slices.ContainsFunc(seals, func(seal string) bool { return exists(j.dir, seal) })
}

// checkFolder refuses a folder in which the job would write over what is not its own.
func (j *job) checkFolder() error {
	if exists(j.dir, batch.JournalFile) {
		return nil // the journal tells whose it is
	}
	names := slices.Concat(seals, companionNames, []string{"model.safetensors", "adapter_model.safetensors", "report.json", "checkpoints", ggufDir})
	if i := slices.IndexFunc(names, func(name string) bool { return exists(j.dir, name) }); i >= 0 {
		return fmt.Errorf("%s already holds a %s: choose another folder", j.dir, names[i])
	}
	if exists(j.work) && !exists(j.work, batch.LockFile) {
		return fmt.Errorf("%s is not a job's, and would be removed: choose another folder", j.work)
	}
	return nil
}

// publish makes the job's folder the model. It can be killed at any point, and run again.
func (j *job) publish(ctx context.Context) error {
	model := filepath.Join(j.stageDir(len(j.report.Stages)-1), "model")
	ready, err := j.journal.Get(reportKey, &j.report)
	if err == nil && !ready {
		if err = errors.Join(j.complete(ctx, model), j.keepCheckpoints(ctx)); err == nil {
			err = j.journal.Put(reportKey, j.report)
		}
	}
	if err != nil {
		return err
	}
	if err := j.writeReport(); err != nil {
		return err
	}
	files, err := os.ReadDir(model)
	if err != nil {
		return err
	}
	slices.SortStableFunc(files, func(a, b fs.DirEntry) int { return slices.Index(seals, a.Name()) - slices.Index(seals, b.Name()) })
	for _, file := range files {
		if err := os.Rename(filepath.Join(model, file.Name()), filepath.Join(j.dir, file.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) writeReport() error {
	return atomicfile.WriteJSON(filepath.Join(j.dir, "report.json"), j.report)
}

// complete adds what the weights in a folder need in order to be served.
func (j *job) complete(ctx context.Context, dir string) error {
	for _, path := range j.base.companions {
		if err := atomicfile.Copy(filepath.Join(dir, filepath.Base(path)), path); err != nil {
			return err
		}
	}
	if !j.options.Task.forEncoder() {
		return nil
	}
	model, err := encoder.Open(ctx, dir, encoder.Options{})
	if err != nil {
		return fmt.Errorf("the trained model does not load: %w", err)
	}
	return model.Close()
}

// keepCheckpoints moves the models from along the way to checkpoints/, named by their step, counted through all stages.
func (j *job) keepCheckpoints(ctx context.Context) error {
	kept, before := filepath.Join(j.dir, "checkpoints"), 0
	for i, stage := range j.report.Stages {
		entries, err := os.ReadDir(j.stageDir(i))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			var step int
			if _, err := fmt.Sscanf(entry.Name(), "step-%d", &step); err != nil {
				continue
			}
			from := filepath.Join(j.stageDir(i), entry.Name())
			if err := errors.Join(j.complete(ctx, from), os.MkdirAll(kept, 0o777)); err != nil {
				return err
			}
			if err := os.Rename(from, filepath.Join(kept, fmt.Sprint("step-", before+step))); err != nil {
				return err
			}
		}
		if len(stage.Curve) > 0 {
			before += stage.Curve[len(stage.Curve)-1].Step
		}
	}
	entries, _ := os.ReadDir(kept) // there may be none
	for _, entry := range entries {
		j.report.Checkpoints = append(j.report.Checkpoints, "checkpoints/"+entry.Name())
	}
	slices.SortFunc(j.report.Checkpoints, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return nil
}
