package annotate

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/jsonlines"
)

// The files of a run folder, besides the journal and the pairs in other formats.
const (
	// PairsFile holds what was kept, for [datasets.Open]. For [Span] it is in the layout of SQuAD 2.0.
	PairsFile = "pairs.json"
	// ReviewFile is a page that shows a sample of the pairs in their passages.
	ReviewFile = "review.html"

	repliesFile = "replies.jsonl"
	rejectsFile = "rejects.jsonl"
	reportFile  = "report.json"
)

var (
	tables  = []datasets.Format{datasets.CSV, datasets.TSV, datasets.XLSX}
	formats = append([]datasets.Format{datasets.JSON, datasets.JSONLines, datasets.Parquet}, tables...)
)

func checkFormats(wanted []datasets.Format) error {
	for _, f := range wanted {
		if !slices.Contains(formats, f) {
			return fmt.Errorf("cannot write the pairs as %q, only as %v", f, formats)
		}
	}
	return nil
}

func pairsFile(f datasets.Format) string { return "pairs." + string(f) }

// ReadReplies returns the raw replies of the run in a folder, each with its passage. An error ends the stream.
func ReadReplies(dir string) iter.Seq2[Reply, error] {
	return jsonlines.Read(filepath.Join(dir, repliesFile), func(reply Reply) error {
		if reply.Passage.ID == "" || reply.Passage.Text == "" {
			return errors.New("the reply has no passage")
		}
		return nil
	})
}

// writeFolder writes every file as the outcomes come, so that none is held in
// memory. If they end in an error, the files stay as they were.
func (r *run) writeFolder(ctx context.Context, outcomes iter.Seq2[*outcome, error]) error {
	earlier, err := r.earlierFiles()
	if err != nil {
		return err
	}
	atomicfile.Sweep(r.dir)
	var page review
	err = r.writeLines(repliesFile, func(replies *json.Encoder) error {
		err := r.writeLines(rejectsFile, func(rejects *json.Encoder) error {
			return r.writePairs(ctx, outcomes, func(o *outcome) error {
				page.offer(o)
				err := replies.Encode(o.Reply)
				for _, reject := range r.report.add(o) {
					err = errors.Join(err, rejects.Encode(reject))
				}
				return err
			})
		})
		if err == nil && r.inPlace && r.stopped != nil {
			return errKeepReplies
		}
		return err
	})
	if err != nil && !errors.Is(err, errKeepReplies) {
		return err
	}
	r.report.Passages, r.report.Complete = r.counts, r.report.Replies >= r.counts.Kept && r.report.firstError == ""
	// A table that cannot be written, as when it would have too many rows, must not cost the report.
	return errors.Join(r.convert(ctx, earlier), page.write(r.path(ReviewFile), r.report), r.writeLines(reportFile, func(e *json.Encoder) error {
		e.SetIndent("", "  ")
		return e.Encode(r.report)
	}))
}

// errKeepReplies leaves the file of replies as it is, when only a part of it has been read.
var errKeepReplies = errors.New("the replies stay")

func (r *run) path(name string) string { return filepath.Join(r.dir, name) }

func (r *run) writeLines(name string, fill func(*json.Encoder) error) error {
	return atomicfile.Write(r.path(name), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return fill(encoder)
	})
}

// writePairs writes the pairs that are kept, and shows each outcome to record once its verdicts are final.
func (r *run) writePairs(ctx context.Context, outcomes iter.Seq2[*outcome, error], record func(*outcome) error) error {
	labeller := newLabeller(r.report)
	var failure error
	err := datasets.Write(ctx, r.path(PairsFile), func(yield func(example.Example, error) bool) {
		for o, err := range outcomes {
			var kept []example.Example
			if err == nil {
				kept = labeller.examples(o)
				count(&r.report.Shortened, r.annotator != nil && r.annotator.shown(o.Passage.Text) != o.Passage.Text)
				err = record(o)
			}
			if failure = err; err != nil {
				yield(nil, err)
				return
			}
			for _, e := range kept {
				if !yield(e, nil) {
					return
				}
			}
		}
	})
	if failure == nil && r.report.Replies > 0 && r.report.Kept == 0 {
		return removeIfThere(r.path(PairsFile)) // an earlier run's pairs would pass for this one's
	}
	return err
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// earlierFiles returns the formats of the files of pairs that the folder's last
// run wrote. It fails if this run would replace a file that is not as a run left it.
func (r *run) earlierFiles() ([]datasets.Format, error) {
	if _, err := ReadReport(r.dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: choose another folder", err)
	}
	var earlier []datasets.Format
	for _, f := range formats {
		path := r.path(pairsFile(f))
		var written string
		sum, err := digestOf(path)
		if err == nil {
			_, err = r.journal.Get(pairsFile(f), &written)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case sum == written:
			earlier = append(earlier, f)
		case slices.Contains(r.Formats, f) || f == datasets.JSON:
			return nil, fmt.Errorf("%s is not as a run left it, and would be replaced: move it away, or choose another folder", path)
		}
	}
	return earlier, nil
}

// convert writes the pairs in the other formats that are wanted, and in those that
// would otherwise be out of date. The journal keeps their digests, to tell if people edit them.
func (r *run) convert(ctx context.Context, earlier []datasets.Format) error {
	var errs []error
	for _, f := range formats {
		if f != datasets.JSON && !slices.Contains(r.Formats, f) && !slices.Contains(earlier, f) {
			continue
		}
		path, source := r.path(pairsFile(f)), datasets.Source{Path: r.path(PairsFile), Kind: kinds[r.report.Recipe.Task]}
		var err error
		if r.report.Kept > 0 && f != datasets.JSON {
			_, err = source.Convert(context.WithoutCancel(ctx), path)
		}
		if r.report.Kept == 0 || err != nil {
			errs = append(errs, err, removeIfThere(path))
			continue
		}
		sum, err := digestOf(path)
		errs = append(errs, err, r.journal.Put(pairsFile(f), sum))
	}
	return errors.Join(errs...)
}

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
