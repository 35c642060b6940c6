package train

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/cpu"
)

// An order is all that trainer.py is told about a stage.
type order struct {
	Task     Task   `json:"task"`
	Digest   string `json:"digest"` // of the job, which all hosts must agree on
	Folder   string `json:"folder"`
	Base     string `json:"base"`
	BaseName string `json:"base_name"`
	Adapter  string `json:"adapter"` // one to go on with
	Rows     string `json:"rows"`
	HeldOut  string `json:"held_out"`

	Arguments        map[string]any `json:"arguments"` // for transformers' TrainingArguments
	LoRA             *LoRA          `json:"lora"`
	FreezeEmbeddings bool           `json:"freeze_embeddings"`
	Patience         int            `json:"patience"`
	Checkpoints      int            `json:"checkpoints"`
	SaveSeconds      float64        `json:"save_seconds"`
	CPUHasBF16       bool           `json:"cpu_has_bf16"`
}

func (t *Trainer) newOrder(rows int) order {
	s := t.options.Settings
	o := order{
		Task: t.options.Task, Base: t.base.dir, BaseName: t.base.name,
		FreezeEmbeddings: s.FreezeEmbeddings, Patience: *s.Patience, Checkpoints: *s.Checkpoints,
		SaveSeconds: cmp.Or(t.options.SaveEvery, 10*time.Minute).Seconds(), CPUHasBF16: cpu.X86.HasAVX512BF16,
		Arguments: map[string]any{
			"num_train_epochs": s.epochsOver(rows), "gradient_accumulation_steps": s.Accumulate,
			"seed":                        uint32(s.Seed), // NumPy takes no more
			"per_device_train_batch_size": s.BatchSize, "per_device_eval_batch_size": s.BatchSize,
			"learning_rate": s.Rate, "warmup_steps": *s.Warmup, "weight_decay": *s.WeightDecay,
			"lr_scheduler_type": strings.Replace(s.Schedule, "constant", "constant_with_warmup", 1),
		},
	}
	if s.LoRA.Rank > 0 {
		o.LoRA = &s.LoRA
	}
	return o
}

// An event is a line of trainer.py's output: started, log, saved, stopped, diverged or done.
type event struct {
	Event string `json:"event"`
	entry
	Steps   int     `json:"steps"`
	Device  string  `json:"device"`
	History []entry `json:"history"`
}

// An entry is what transformers logs: a step's loss, or the held-out scores.
type entry struct {
	Step            int      `json:"step"`
	Epoch           float64  `json:"epoch"`
	Loss            *float64 `json:"loss"`
	HeldOutLoss     *float64 `json:"eval_loss"`
	HeldOutAccuracy *float64 `json:"eval_accuracy"`
}

// timeToSave is how long a cancelled job has to finish its step and save its state.
const timeToSave = 5 * time.Minute

// runPython carries out an order, hands on its events, and returns the last. All else that Python writes goes to the log.
func (t *Trainer) runPython(ctx context.Context, o order, logPath string, handle func(event) error) (done event, err error) {
	cmd, err := t.command(ctx, o)
	if err != nil {
		return done, err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return done, err
	}
	defer log.Close()
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return done, err
	}
	cmd.Stderr, cmd.WaitDelay = log, timeToSave
	var stepped atomic.Bool
	cmd.Cancel = func() error {
		if stepped.Load() {
			_, err := io.WriteString(stdin, "\n")
			return err
		}
		// There is nothing to save, and torchrun may be waiting for a host that never comes.
		if cmd.Process.Signal(syscall.SIGTERM) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	runtime.LockOSThread() // on Linux, Python ends with the thread that starts it
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return done, err
	}

	var failed error
	var stopped bool
	for lines := bufio.NewReader(stdout); err == nil; {
		var line []byte
		var e event
		if line, err = lines.ReadBytes('\n'); json.Unmarshal(line, &e) != nil || e.Event == "" {
			_, _ = log.Write(bytes.TrimLeft(line, "\r\n")) // training matters more than its log
			continue
		}
		switch {
		case e.Event == "done":
			done = e
		case e.Event == "stopped":
			stopped = true
		case failed == nil:
			stepped.CompareAndSwap(false, e.Loss != nil)
			if failed = handle(e); failed != nil {
				stdin.Close()
			}
		}
	}
	err = cmd.Wait()
	switch {
	case done.Event != "" || failed != nil:
		return done, failed
	case ctx.Err() != nil:
		return done, fmt.Errorf("stopped, and the same job goes on from here: %w", ctx.Err())
	case stopped:
		return done, errors.New("stopped by another host, and the same job goes on from here")
	}
	output, _ := os.ReadFile(logPath)
	return done, fmt.Errorf("training failed: %s (see %s)", cause(output, err), logPath)
}

func (t *Trainer) command(ctx context.Context, o order) (*exec.Cmd, error) {
	script, orderPath := filepath.Join(o.Folder, "trainer.py"), filepath.Join(o.Folder, "job.json")
	data, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(o.Folder, 0o777), os.WriteFile(script, program, 0o666), os.WriteFile(orderPath, data, 0o666)); err != nil {
		return nil, err
	}
	var args []string
	processes := max(t.options.Processes, 1)
	if extra := t.options.Torchrun; processes > 1 || len(extra) > 0 {
		if len(extra) == 0 {
			extra = []string{"--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"}
		}
		args = append([]string{"-m", "torch.distributed.run", "--nproc-per-node=" + strconv.Itoa(processes)}, extra...)
	}
	cmd := exec.CommandContext(ctx, t.python, append(args, script, orderPath)...)
	threads := strconv.Itoa(max(runtime.GOMAXPROCS(0)/processes, 1))
	cmd.Env = slices.Concat(
		// glibc would hand each step's memory back to the system, at a tenth of the step's time.
		[]string{"OMP_NUM_THREADS=" + threads, "MALLOC_TRIM_THRESHOLD_=4000000000", "MALLOC_MMAP_THRESHOLD_=1000000000"},
		os.Environ(),
		[]string{"HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_PROGRESS_BARS=1", "PYTHONUTF8=1"},
	)
	cmd.SysProcAttr = ownGroup()
	return cmd, nil
}

// cause finds Python's exception in a log. torchrun's account of it comes later, and says less.
func cause(log []byte, exit error) string {
	for line := range strings.Lines(string(log)) {
		if _, rest, ok := strings.Cut(line, "]: "); ok && strings.HasPrefix(line, "[rank") {
			line = rest
		}
		if name, _, ok := strings.Cut(line, ": "); ok && !strings.Contains(name, " ") && strings.HasSuffix(name, "Error") {
			return strings.TrimSpace(line)
		}
	}
	if exit != nil && strings.Contains(exit.Error(), "killed") {
		return "Python was killed, perhaps for want of memory"
	}
	return fmt.Sprint("Python ended early: ", exit)
}
