package train

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/progress"
)

// A job is one call of [Trainer.Run].
type job struct {
	*Trainer
	dir, work string // the second holds the rows and the saved states, until the job is done
	journal   *batch.Journal
	recipe    recipe
	report    Report
}

// A recipe is all that decides a job's result.
type recipe struct {
	Task      Task     `json:"task"`
	Base      string   `json:"base"`
	Revision  string   `json:"revision"`
	Settings  Settings `json:"settings"`
	Processes int      `json:"processes"`
	Data      []string `json:"data"` // a digest for each file of rows
}

// The journal's keys, besides a stage's name for its result.
const (
	begunKey  = "begun" // the folder holds work that other settings must not be mixed into
	reportKey = "report"
)

// Run trains a model in a folder, or goes on with the job that is there. If that is
// done, it only returns its report. Other data or settings need another folder.
//
// When ctx ends, Run saves the state after the present step, and returns.
func (t *Trainer) Run(ctx context.Context, data Data, dir string) (*Report, error) {
	if data.Train == nil || dir == "" {
		return nil, fmt.Errorf("%w: a job needs examples and a folder", ErrOptions)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	o := &t.options
	j := &job{
		Trainer: t, dir: dir, work: filepath.Join(dir, "unfinished"),
		recipe: recipe{Task: o.Task, Base: t.base.name, Revision: t.base.revision, Settings: o.Settings, Processes: max(o.Processes, 1)},
		report: Report{Format: reportFormat, Task: o.Task, Base: t.base.name, Revision: t.base.revision, Settings: o.Settings},
	}
	if err := j.checkFolder(); err != nil {
		return nil, err
	}
	lock, err := batch.Lock(j.work)
	if err != nil {
		return nil, err
	}
	err = errors.Join(j.run(ctx, data), lock.Close())
	if j.finished() {
		err = errors.Join(err, os.RemoveAll(j.work))
	}
	if err != nil {
		return nil, err
	}
	return &j.report, nil
}

func (j *job) run(ctx context.Context, data Data) (err error) {
	if err := j.prepare(ctx, data); err != nil {
		return err
	}
	if j.journal, err = batch.Open(j.dir, j.recipe); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.journal.Close()) }()
	if j.finished() {
		if _, err := j.journal.Get(reportKey, &j.report); err != nil {
			return err
		}
		return j.export(ctx)
	}
	for stage := range j.report.Stages {
		if err := j.train(ctx, stage); err != nil {
			return err
		}
	}
	if err := j.publish(ctx); err != nil {
		return err
	}
	return j.export(ctx)
}

func stageName(stage int) string         { return fmt.Sprintf("stage-%d", stage+1) }
func (j *job) stageDir(stage int) string { return filepath.Join(j.work, stageName(stage)) }
func (j *job) heldOutPath() string       { return filepath.Join(j.work, "held-out.jsonl") }

// prepare writes the rows of each stage, and those that are held out.
func (j *job) prepare(ctx context.Context, data Data) error {
	file, err := createRowFile(j.heldOutPath())
	if err != nil {
		return err
	}
	heldOut := &heldOutSet{rowFile: file, share: *j.options.Settings.HoldOut}
	if data.Validation != nil {
		err = heldOut.take(ctx, data.Validation, j.rowsOf)
	}
	for _, examples := range []Examples{data.Train, data.Then} {
		if examples != nil && err == nil {
			err = j.prepareStage(ctx, examples, heldOut)
		}
	}
	if err = errors.Join(err, heldOut.close()); err != nil {
		return err
	}
	if heldOut.Rows == 0 && (data.Validation != nil || heldOut.share > 0 || *j.options.Settings.Patience > 0) {
		return fmt.Errorf("nothing is held out to judge the model by (%v): give more examples, or set the patience and the share to hold out to 0", heldOut.Count)
	}
	j.report.HeldOut, j.recipe.Data = heldOut.Count, append(j.recipe.Data, heldOut.digest())
	return nil
}

func (j *job) prepareStage(ctx context.Context, examples Examples, heldOut *heldOutSet) error {
	stage := len(j.report.Stages)
	file, err := createRowFile(j.stageDir(stage) + ".jsonl")
	if err != nil {
		return err
	}
	if err := errors.Join(file.fill(ctx, examples, j.rowsOf, heldOut), file.close()); err != nil {
		return err
	}
	if file.Rows == 0 {
		return fmt.Errorf("there is nothing to train on: %v", file.Count)
	}
	j.note(fmt.Sprintf("stage %d:", stage+1), file.Count)
	j.report.Stages, j.recipe.Data = append(j.report.Stages, Stage{Count: file.Count}), append(j.recipe.Data, file.digest())
	return nil
}

// train leaves a stage's model in its folder, unless it is there already.
func (j *job) train(ctx context.Context, stage int) error {
	result := &j.report.Stages[stage]
	if done, err := j.journal.Get(stageName(stage), result); done || err != nil {
		return err
	}
	begun, err := j.journal.Get(begunKey, new(bool))
	if err == nil && !begun {
		err = os.RemoveAll(j.stageDir(stage)) // it may be of other settings
	}
	if err != nil {
		return err
	}

	var bar *progress.Bar
	defer func() { bar.Close() }()
	done, err := j.runPython(ctx, j.order(stage), filepath.Join(j.dir, stageName(stage)+".log"), func(e event) error {
		switch {
		case e.Event == "diverged":
			return fmt.Errorf("%w at step %d: try a lower rate than %g", ErrDiverged, e.Step, j.options.Settings.Rate)
		case e.Event == "started":
			result.Device = e.Device
			j.note("training on", e.Device)
			return nil
		case e.Event == "saved":
			return j.journal.Put(begunKey, true)
		case e.Loss == nil:
			return nil
		case bar == nil:
			bar = progress.Items(j.options.Progress, "steps", int64(e.Steps))
		}
		bar.Note(fmt.Sprintf("loss %.3f", *e.Loss))
		bar.Set(int64(e.Step))
		if j.options.OnStep != nil {
			j.options.OnStep(Step{Stage: stage + 1, Step: e.Step, Steps: e.Steps, Epoch: e.Epoch, Loss: *e.Loss})
		}
		return nil
	})
	if err != nil {
		return err
	}
	result.Curve, result.Kept = curve(done.History), done.Step
	return errors.Join(j.journal.Put(begunKey, true), j.journal.Put(stageName(stage), result))
}

func (j *job) order(stage int) order {
	o := j.newOrder(j.report.Stages[stage].Rows)
	o.Folder, o.Rows = j.stageDir(stage), j.stageDir(stage)+".jsonl"
	if j.report.HeldOut.Rows > 0 {
		o.HeldOut = j.heldOutPath()
	}
	if earlier := filepath.Join(j.stageDir(stage-1), "model"); stage > 0 && o.LoRA != nil {
		o.Adapter = earlier
	} else if stage > 0 {
		o.Base = earlier
	}
	shared := j.recipe
	shared.Base, shared.Revision, shared.Processes = "", "", 0 // these may differ from host to host
	data, _ := json.Marshal(shared)
	o.Digest = fmt.Sprintf("%d %x", stage, sha256.Sum256(data))
	return o
}
