package cli

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa/eval"
)

// Runs are the commands whose calls a [Cluster] can make. Embed it in a command of a [Program].
type Runs struct {
	Eval     evalCommand     `cmd:"" help:"Run a model, or a grid of settings, on a data set."`
	Annotate annotateCommand `cmd:"" help:"Turn documents into verified question-answer pairs."`
}

// A Cluster has other machines make the calls of a job.
type Cluster interface {
	Do(context.Context, Console, Job) error
}

// A Job is a run of eval or annotate, in the parts that a [Cluster] needs.
type Job struct {
	Dir    string
	Budget *float64
	// Split cuts what the folder lacks into shards of a size, which may be 0 for the default.
	Split func(size int) iter.Seq2[batch.Shard, error]
	// Files write, each under its name, what [OpenWorker] reads.
	Files map[string]func(io.Writer) error
	// Collect writes the run's folder from the shards that came back, and prints the report.
	Collect func(iter.Seq2[batch.Shard, error]) error
}

// TicketPath is the file by which a [Cluster] marks a run's folder until the results of its job are collected.
func TicketPath(dir string) string { return filepath.Join(dir, ".cluster", "job.json") }

// checkCollected keeps a local run from paying for the calls that workers are making.
func checkCollected(dir string) error {
	if _, err := os.Stat(TicketPath(dir)); err == nil {
		return fmt.Errorf("%s waits for a job of spanqa-cluster: submit it again to collect the results, or remove %s to give them up", dir, TicketPath(dir))
	}
	return nil
}

const (
	briefFile   = "brief.json"
	briefFormat = 1
)

// A brief tells a worker how to work on the shards of a job. It holds no key.
type brief struct {
	Format    int      `json:"format"`
	Languages []string // the digests of the files of --lang-file

	Cells       []briefCell
	Calls       clientFlags
	Concurrency int

	Annotation *annotateCommand
	Shots      string // the annotation's file of examples
}

// A briefCell has the names of its files of examples.
type briefCell struct {
	Cell            eval.Cell
	Examples, Shots string
}

var errBatch = usagef("--batch needs no workers, since the provider does the work: use it with spanqa")

func (c *console) submit(ctx context.Context, job Job, b brief) (err error) {
	b.Format = briefFormat
	if b.Languages, err = digestsOf(c.langFiles); err != nil {
		return err
	}
	job.Files[briefFile] = func(w io.Writer) error { return json.NewEncoder(w).Encode(b) }
	return c.cluster.Do(ctx, c, job)
}

func (c *evalCommand) submit(ctx context.Context, term *console, runner eval.Runner, cells []eval.Cell) error {
	if c.Batch {
		return errBatch
	}
	job := Job{
		Dir: c.Out, Budget: c.Budget, Files: map[string]func(io.Writer) error{},
		Split: func(size int) iter.Seq2[batch.Shard, error] { return runner.Split(ctx, size, cells...) },
		Collect: func(shards iter.Seq2[batch.Shard, error]) error {
			report, err := runner.Collect(ctx, shards, cells...)
			return errors.Join(printReport(report, term), err)
		},
	}
	attach := func(source datasets.Source, path string) string {
		if source.Path = path; path == "" {
			return ""
		}
		name := fmt.Sprintf("examples-%.8x.gob", sha256.Sum256(fmt.Appendf(nil, "%#v", source)))
		job.Files[name] = func(w io.Writer) error { return sendExamples(w, source.Stream(ctx, nil)) }
		return name
	}
	b := brief{Calls: c.clientFlags, Concurrency: runner.Concurrency}
	for _, cell := range cells {
		if err := checkPortable(cell.Data, cell.Read, cell.Model, cell.Judge); err != nil {
			return err
		}
		sent := briefCell{Cell: cell, Examples: attach(cell.Read, cell.Data)}
		if cell.Shots > 0 {
			sent.Shots = attach(cell.Read, cell.ShotsFrom)
		}
		b.Cells = append(b.Cells, sent)
	}
	return term.submit(ctx, job, b)
}

func (c *annotateCommand) submit(ctx context.Context, term *console, a *annotate.Annotator, l lesson) error {
	if c.Batch {
		return errBatch
	}
	if err := checkPortable(l.source.Path, l.source, c.Model, c.Reader); err != nil {
		return err
	}
	flags := *c
	flags.Docs, flags.Out, flags.Exclude, flags.Tokenizer, flags.Shots, flags.ShotsFrom = "", "", nil, "", 0, "" // files that stay here
	b := brief{Annotation: &flags, Shots: "shots.gob"}
	return term.submit(ctx, Job{
		Dir: c.Out, Budget: c.Budget,
		Files: map[string]func(io.Writer) error{b.Shots: func(w io.Writer) error { return sendExamples(w, datasets.All(l.options.Shots)) }},
		Split: func(size int) iter.Seq2[batch.Shard, error] {
			return a.Split(ctx, size, l.source.Stream(ctx, nil), c.Out)
		},
		Collect: func(shards iter.Seq2[batch.Shard, error]) error {
			report, err := a.Collect(ctx, shards, l.documents, c.Out)
			return errors.Join(err, c.print(report, term))
		},
	}, b)
}

// checkPortable refuses data that cannot be read again, and models whose address would put a secret in the store.
func checkPortable(path string, read datasets.Source, specs ...string) error {
	if info, err := os.Stat(path); read.Reader != nil || err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return usagef("%s can be read only once, and is needed again when the results come back: save it to a file", path)
	}
	for _, spec := range specs {
		scheme, address, _ := strings.Cut(strings.ToLower(spec), ":")
		if scheme = strings.TrimSpace(scheme); scheme == "vllm" {
			_, address, _ = strings.Cut(address, "@")
		}
		if (scheme == "llamacpp" || scheme == "vllm") && strings.ContainsAny(address, "@?") {
			return usagef("a model's URL has a password or a query, which would be stored: give the workers LLAMA_API_KEY or VLLM_API_KEY instead")
		}
	}
	return nil
}

func digestsOf(paths []string) (digests []string, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		digests = append(digests, fmt.Sprintf("%.8x", sha256.Sum256(content)))
	}
	return digests, nil
}

// Examples travel as gob, since no format of data sets keeps every field of every kind.
func registerExamples() {
	for _, kind := range []example.Example{example.Extractive{}, example.Choice{}, example.FreeText{}, example.Document{}} {
		gob.Register(kind)
	}
}

func sendExamples(w io.Writer, examples iter.Seq2[example.Example, error]) error {
	registerExamples()
	buffer := bufio.NewWriter(w)
	encoder := gob.NewEncoder(buffer)
	for e, err := range examples {
		if err == nil {
			err = encoder.Encode(&e)
		}
		if err != nil {
			return err
		}
	}
	return buffer.Flush()
}

func receiveExamples(r io.Reader) (examples []example.Example, err error) {
	registerExamples()
	for decoder := gob.NewDecoder(r); ; {
		var e example.Example
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			return examples, nil
		} else if err != nil {
			return nil, err
		}
		examples = append(examples, e)
	}
}
