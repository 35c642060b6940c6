package annotate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/progress"
	"github.com/spanqa/spanqa/internal/rounds"
	"github.com/spanqa/spanqa/qa/lang"
)

var (
	// ErrNothingKept is wrapped by the error for a run that keeps no pair.
	ErrNothingKept = errors.New("no pair was kept")
	// ErrIncomplete is wrapped by the error for a run that has more to do. Its folder holds what it has so far.
	ErrIncomplete = errors.New("the run is incomplete")
)

// Run annotates documents, and fills the folder dir with the pairs that are kept,
// those that are not, the raw replies, a page to review and a report.
//
// The folder remembers every reply. So the same call goes on after a crash, an
// error or the end of a budget, and one with other filters or more documents pays
// only for what is new. The report is returned with [ErrIncomplete] and
// [ErrNothingKept] too; after any other error it is nil.
func (a *Annotator) Run(ctx context.Context, documents iter.Seq2[example.Example, error], dir string) (*Report, error) {
	if a.options.Batch {
		return a.runInBatches(ctx, documents, dir)
	}
	r := a.newRun(dir)
	return a.options.inRounds(ctx, func(ctx context.Context) (*Report, error) { return r.do(ctx, r.unasked(documents)) })
}

func (a *Annotator) newRun(dir string) *run {
	r := &run{Options: a.options, dir: dir, annotator: a}
	if r.Filters.Reader == nil {
		r.Filters.Reader, r.Filters.ReaderName = a.teacher, strings.TrimSuffix(a.recipe.Model+"@"+a.recipe.Revision, "@")
	}
	r.report, r.Concurrency = newReport(a.recipe, r.Filters), cmp.Or(r.Concurrency, a.model.Slots)
	r.total = min(cmp.Or(r.Passages.Limit, r.Passages.Sample), cmp.Or(r.Passages.Sample, r.Passages.Limit))
	return r
}

// unasked returns the documents' passages, each as a reply that is yet to be filled in.
func (r *run) unasked(documents iter.Seq2[example.Example, error]) iter.Seq2[Reply, error] {
	return func(yield func(Reply, error) bool) {
		for p, err := range passage.From(documents, r.Passages, &r.counts) {
			if !yield(Reply{Passage: p}, err) {
				return
			}
		}
	}
}

// Refilter makes the folder dir of the replies that a run left in the folder from,
// which may be the same. It needs neither the documents nor their model. Of the
// options it uses Filters, Formats, Concurrency, Progress and Batch. The errors are those of [Annotator.Run].
func Refilter(ctx context.Context, from, dir string, options Options) (*Report, error) {
	return options.inRounds(ctx, func(ctx context.Context) (*Report, error) { return refilter(ctx, from, dir, options) })
}

func refilter(ctx context.Context, from, dir string, options Options) (*Report, error) {
	earlier, err := ReadReport(from)
	if err != nil {
		return nil, err
	}
	if err := options.check(earlier.Recipe.Task); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	if options.Filters.Reader == nil {
		options.Filters.ReaderName = earlier.Reader
	}
	r := &run{Options: options, dir: dir, report: newReport(earlier.Recipe, options.Filters), counts: earlier.Passages, total: earlier.Replies}
	source, _ := os.Stat(from)
	target, _ := os.Stat(dir)
	r.inPlace = os.SameFile(source, target)
	r.sameReader = options.Filters.Reader == nil || earlier.Reader != "" && earlier.Reader == options.Filters.ReaderName
	r.report.Shortened = earlier.Shortened
	return r.do(ctx, ReadReplies(from))
}

// A run takes replies through the filters and into a folder.
type run struct {
	Options
	dir       string
	annotator *Annotator // nil if the replies are there already
	inPlace   bool       // they are read from dir itself
	frozen    bool       // the journal is all there is: no model is asked
	total     int        // of the passages, if known

	sameReader bool // the readings that come with the replies are this run's reader's

	journal *batch.Journal
	counts  passage.Counts
	report  *Report
	stopped error // why no more passages could be done
}

// An outcome is all that became of one passage.
type outcome struct {
	Reply
	lang    string
	pairs   []Pair
	failure error          // why there are no pairs
	usage   backends.Usage // of the readings that count
}

func (r *run) do(ctx context.Context, replies iter.Seq2[Reply, error]) (_ *Report, err error) {
	if r.journal, err = batch.Open(r.dir, r.report.Recipe); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.journal.Close()) }()
	if r.frozen {
		r.journal.Freeze()
	}
	if err := r.writeFolder(ctx, r.outcomes(ctx, replies)); ctx.Err() != nil && err != nil {
		return nil, fmt.Errorf("stopped, and %s keeps the replies so far for the next run: %w", r.dir, err)
	} else if err != nil {
		return nil, err
	}
	report := r.report
	switch errs := report.Failed[Failed] + report.Dropped[Unread]; {
	case r.stopped != nil:
		return report, fmt.Errorf("%w after %d passages, and running it again goes on from there: %w", ErrIncomplete, report.Replies, r.stopped)
	case errs > 0:
		return report, fmt.Errorf("%w: %d replies or readings are missing, and the next run asks only for those; the first: %s", ErrIncomplete, errs, report.firstError)
	case report.Kept == 0:
		return report, fmt.Errorf("%w of the %d in %d replies: %s", ErrNothingKept, report.Generated, report.Replies, report.losses())
	}
	return report, nil
}

const defaultConcurrency = 4

// isFatal reports whether the other passages would fail as one did.
func isFatal(err error) bool { return backends.Fatal(err) || errors.Is(err, batch.ErrNotDone) }

// outcomes works on several passages at once, and returns them in order. When the
// model can be asked no more, it ends early with no error, so that what has been
// paid for is written out.
func (r *run) outcomes(ctx context.Context, replies iter.Seq2[Reply, error]) iter.Seq2[*outcome, error] {
	return func(yield func(*outcome, error) bool) {
		var bar *progress.Bar
		if !r.Batch { // which has lines about its jobs instead
			bar = progress.Items(r.Progress, "passages", int64(r.total))
		}
		defer bar.Close()
		workers, done := cmp.Or(r.Concurrency, defaultConcurrency), int64(0)
		job := batch.Job[Reply, *outcome]{
			Do: r.work, Workers: workers, Ahead: 64 * workers,
			Fatal:    func(err error) bool { return !errors.Is(err, batch.ErrLater) }, // what fails only one passage is in its outcome
			Progress: func(batch.Result[Reply, *outcome]) { done++; bar.Set(done) },
		}
		if r.frozen {
			job.Do = r.workIfDone
		}
		first, later := true, false
		for result, err := range job.Run(ctx, replies) {
			if isFatal(err) && ctx.Err() == nil && !first {
				r.stopped = err
				return
			}
			if later = later || result.Err != nil; later && err == nil { // this round writes nothing
				continue
			}
			if err == nil && result.Out == nil {
				r.stopped = batch.ErrNotDone
				continue
			}
			if first = false; !yield(result.Out, err) || err != nil {
				return
			}
		}
		if first && r.stopped != nil {
			yield(nil, r.stopped)
		} else if err := rounds.Flush(ctx); err != nil {
			yield(nil, err)
		}
	}
}

func (r *run) work(ctx context.Context, reply Reply) (*outcome, error) {
	obtain := r.ask
	if r.annotator == nil {
		obtain = r.adopt
	}
	if err := obtain(ctx, &reply); err != nil {
		return nil, err
	}
	recipe := r.report.Recipe
	o := &outcome{Reply: reply, lang: recipe.languageOf(reply.Passage)}
	if reply.Error != "" {
		o.failure = errors.New(reply.Error)
		return o, nil
	}
	o.pairs, o.failure = recipe.parse(reply, o.lang, r.Filters.UALLM)
	r.Filters.screen(o.pairs, recipe.Task, reply.Passage.Text, o.lang)
	if err := r.roundTrip(ctx, o); err != nil {
		return nil, err
	}
	if r.Filters.runs(TooLong, recipe.Task) {
		dropRunOns(o.pairs)
	}
	if r.Filters.runs(Duplicate, recipe.Task) {
		dropRewordings(o.pairs, lang.Get(o.lang))
	}
	return o, nil
}

// A paidReply is what the journal keeps of a [Reply].
type paidReply struct {
	Text   string          `json:"reply"`
	Finish backends.Finish `json:"finish"`
	Usage  backends.Usage  `json:"usage"`
}

func replyKey(p passage.Passage) string { return "reply " + p.ID }

// adopt puts another folder's reply in the journal, so that a run in this one does not pay for it again.
func (r *run) adopt(_ context.Context, reply *Reply) error {
	key := replyKey(reply.Passage)
	if known, err := r.journal.Get(key, new(paidReply)); known || err != nil || reply.Error != "" {
		return err
	}
	return r.journal.Put(key, paidReply{reply.Text, reply.Finish, reply.Usage})
}

// ask fills in a reply, from the journal or else from the model.
func (r *run) ask(ctx context.Context, reply *Reply) error {
	kept, _, err := batch.Once(ctx, r.journal, replyKey(reply.Passage), func(ctx context.Context) (paidReply, error) {
		req, err := r.annotator.Request(reply.Passage)
		if err != nil {
			return paidReply{}, err
		}
		got, err := r.annotator.client.Generate(ctx, req)
		return paidReply{got.Text, got.Finish, got.Usage}, err
	})
	reply.Text, reply.Finish, reply.Usage = kept.Text, kept.Finish, kept.Usage
	if err == nil || isFatal(err) || errors.Is(err, batch.ErrJournal) || errors.Is(err, batch.ErrLater) || ctx.Err() != nil {
		return err
	}
	reply.Error = err.Error()
	return r.journal.Fail(replyKey(reply.Passage), nil, err)
}
