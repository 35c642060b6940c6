package rounds_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/anthropic"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/openai"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batchtest"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/eval"
)

// A rig is a provider's real driver on a mock, and a run's folder.
type rig struct {
	*testing.T
	*batchtest.Server
	driver backends.Driver
	dir    string
	budget *float64
}

// At these prices a reply costs two cents by itself, and a cent in a job.
var prices = backends.Prices{"openai:m": {Output: 2000}, "anthropic:m": {Output: 2000}}

func eachProvider(t *testing.T, test func(*rig)) {
	for name, driver := range map[string]func(url string) backends.Driver{
		"openai": func(url string) backends.Driver {
			return openai.New("m", openai.Options{URL: url + "/v1", Key: "test", Dialect: openai.OpenAI})
		},
		"anthropic": func(url string) backends.Driver { return anthropic.New("m", anthropic.Options{URL: url, Key: "test"}) },
	} {
		t.Run(name, func(t *testing.T) {
			server := batchtest.New(reply)
			defer server.Close()
			test(&rig{T: t, Server: server, driver: driver(server.URL), dir: t.TempDir()})
		})
	}
}

var boxes = regexp.MustCompile(`[Bb]ox (\d+)`)

// reply knows that box N holds N0 pears. As a judge it gives full marks.
func reply(message string) string {
	found := boxes.FindAllStringSubmatch(message, -1)
	switch n := found[len(found)-1][1]; {
	case strings.Contains(message, "criterion"):
		return "E"
	case strings.Contains(message, "\nQuestion: "):
		return n + "0 pears"
	default:
		return fmt.Sprintf("Question 1: What does box %s hold?\nAnswer: %[1]s0 pears\nQuestion 2: Who painted box %[1]s?\nAnswer: Mira", n)
	}
}

func story(n int) string {
	return fmt.Sprintf("Box %d holds %[1]d0 pears. It was painted by Mira, and it stands in the cellar.", n)
}

func questions(n int) (cell eval.Cell) {
	for i := 1; i <= n; i++ {
		cell.Examples = append(cell.Examples, example.FreeText{
			Info: example.Info{ID: fmt.Sprint(i)}, Context: story(i), Question: fmt.Sprintf("What is in box %d?", i), Answers: []string{fmt.Sprint(i, "0 pears")},
		})
	}
	cell.Settings = qa.Settings{MaxTokens: 20, Thinking: backends.NoThinking} // so two cents are held back for each
	return cell
}

func (r *rig) client() *backends.Client {
	return backends.New(r.driver, backends.Options{Backoff: 1, Attempts: 2, Prices: prices, Budget: r.budget})
}

func (r *rig) run(ctx context.Context, cells ...eval.Cell) (*eval.Report, error) {
	return eval.Runner{Open: eval.Use(eval.Model{Client: r.client()}), Dir: r.dir, Batch: true}.Run(ctx, cells...)
}

// finish wants a run to end with every answer right, after jobs of these sizes in all.
func (r *rig) finish(cell eval.Cell, jobs ...int) {
	r.Helper()
	report, err := r.run(r.Context(), cell)
	if err != nil {
		r.Fatal(err)
	}
	if n := len(cell.Examples); report.Metrics["em"].Value != 1 || report.Usage.Calls != n || math.Abs(report.Usage.Cost.Dollars-0.01*float64(n)) > 1e-9 {
		r.Errorf("got %v for %+v", report.Metrics["em"], report.Usage)
	}
	r.wantJobs(jobs...)
}

func (r *rig) wantJobs(sizes ...int) {
	r.Helper()
	if got := r.Jobs(); !slices.Equal(got, sizes) {
		r.Errorf("the jobs have %v requests, want %v", got, sizes)
	}
}

// killAt stops a run when the server calls a hook, and goes on with the folder as it was at that moment.
func (r *rig) killAt(hook func(kill func()), cell eval.Cell) {
	ctx, cancel := context.WithCancel(r.Context())
	left := r.TempDir()
	hook(func() {
		if ctx.Err() == nil {
			if err := os.CopyFS(left, os.DirFS(r.dir)); err != nil {
				r.Error(err)
			}
		}
		cancel()
	})
	if _, err := r.run(ctx, cell); !errors.Is(err, context.Canceled) {
		r.Fatal(err)
	}
	r.dir = left
}

func TestOneJobAnswersAllAtHalfThePrice(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.finish(questions(30), 30)
		r.finish(questions(30), 30)
	})
}

func TestARestartCollectsAndSubmitsNothing(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.killAt(func(kill func()) { r.Polled = kill }, questions(5))
		r.budget = new(0.0)
		r.finish(questions(5), 5)
	})
}

func TestNoShardIsCutWhileAJobIsUncollected(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.killAt(func(kill func()) { r.Polled = kill }, questions(5))
		split := func() (items int, _ error) {
			for shard, err := range (eval.Runner{Open: eval.Use(eval.Model{Client: r.client()}), Dir: r.dir}).Split(r.Context(), 0, questions(5)) {
				if items += shard.Size; err != nil {
					return items, err
				}
			}
			return items, nil
		}
		if items, err := split(); items > 0 || err == nil || !strings.Contains(err.Error(), "batch job") {
			r.Errorf("got %d items, %v", items, err)
		}
		r.finish(questions(5), 5)
		if items, err := split(); items > 0 || err != nil {
			r.Errorf("once it is collected, got %d items, %v", items, err)
		}
	})
}

func TestNoPassageIsCutWhileAJobIsUncollected(t *testing.T) {
	eachProvider(t, func(r *rig) {
		documents := datasets.All([]example.Document{{Text: story(1)}})
		a, err := annotate.New(r.Context(), r.client(), annotate.Options{Lang: "en", Passages: passage.Options{MinTokens: 5}, Batch: true})
		if err != nil {
			r.Fatal(err)
		}
		ctx, cancel := context.WithCancel(r.Context())
		r.Polled = cancel
		if _, err := a.Run(ctx, documents, r.dir); !errors.Is(err, context.Canceled) {
			r.Fatal(err)
		}
		for _, err = range a.Split(r.Context(), 0, documents, r.dir) {
			break
		}
		if err == nil || !strings.Contains(err.Error(), "batch job") {
			r.Errorf("got %v", err)
		}
	})
}

func TestARunWithoutBatchJobsStillCollectsOne(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.ReasoningTokens = 4 // which changes the requests that are sent by themselves
		r.killAt(func(kill func()) { r.Polled = kill }, questions(5))
		report, err := eval.Runner{Open: eval.Use(eval.Model{Client: r.client()}), Dir: r.dir, Concurrency: 1}.Run(t.Context(), questions(5))
		if err != nil || report.Metrics["em"].Value != 1 {
			r.Error(report, err)
		}
	})
}

func TestAJobIsFoundAfterAKillBeforeItsIDWasKept(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.finish(questions(5), 5) // the same requests, in a job that is not the run's
		r.dir = r.TempDir()
		r.killAt(func(kill func()) { r.Created = func() bool { kill(); return false } }, questions(5))
		r.finish(questions(5), 5, 5)
	})
}

func TestAJobThatNeverArrivedIsSubmitted(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.killAt(func(kill func()) { r.Created = func() bool { kill(); return true } }, questions(5))
		r.Forget()
		r.finish(questions(5), 5)
	})
}

func TestALostAnswerMakesNoSecondJob(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.Created = func() bool { return false }
		r.finish(questions(5), 5)
	})
}

func TestAJobOfAnotherAccountIsNotSubmittedAgain(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.killAt(func(kill func()) { r.Polled = kill }, questions(5))
		r.Forget()
		if _, err := r.run(t.Context(), questions(5)); err == nil || !strings.Contains(err.Error(), "batch_1") {
			r.Error(err)
		}
		r.wantJobs()
	})
}

func TestAnExpiredOrPartlyFailedJobKeepsWhatItFinished(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.Finishes = 20
		r.Reply = func(message string) string {
			return map[bool]string{true: reply(message)}[!strings.Contains(message, "Box 1 ")]
		}
		cell := questions(90)
		report, err := eval.Runner{Open: eval.Use(eval.Model{Client: r.client()}), Dir: r.dir, Batch: true, Concurrency: 1}.Run(t.Context(), cell)
		if !errors.Is(err, eval.ErrIncomplete) || report.Statuses[eval.Failed] != 71 || !strings.Contains(report.FirstError, "not that one") {
			r.Fatal(report, err)
		}
		r.Finishes, r.Reply = 0, reply
		r.finish(cell, 90, 71)
	})
}

func TestARefusedParameterIsLeftOutOfTheNextJob(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.RefusesSeed = true
		cell := questions(3)
		cell.Temperature = new(0.5) // which brings a seed
		if _, hasSeeds := r.driver.(*openai.Driver); hasSeeds {
			r.finish(cell, 3, 3)
		} else {
			r.finish(cell, 3)
		}
	})
}

func TestALineThatCannotBeReadCostsNoOther(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.Junk = "<html>\n\n[1]\n" + `{"custom_id": "another-run's"}` + "\n"
		r.finish(questions(3), 3)
	})
}

func TestTheCacheIsAskedFirstAndFilled(t *testing.T) {
	eachProvider(t, func(r *rig) {
		options := backends.Options{Backoff: 1, CacheDir: r.TempDir()}
		for _, n := range []int{3, 5} {
			runner := eval.Runner{Open: eval.Use(eval.Model{Client: backends.New(r.driver, options)}), Dir: r.TempDir(), Batch: true}
			if report, err := runner.Run(t.Context(), questions(n)); err != nil || report.Usage.Calls+report.Usage.CacheHits != n {
				r.Error(report, err)
			}
		}
		r.wantJobs(3, 2)
	})
}

func TestTheBudgetHolds(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.budget = new(0.205)
		if _, err := r.run(t.Context(), questions(30)); !errors.Is(err, backends.ErrBudget) {
			r.Fatal(err)
		}
		// Each job is as large as the money allows, if every reply ran into its limit. How the last
		// few requests are divided depends on which of them came first, but not how many there are.
		jobs, sent := r.Jobs(), 0
		for _, size := range jobs {
			sent += size
		}
		if sent != 19 || jobs[0] != 10 {
			r.Errorf("the jobs have %v requests, want 19 in all, and 10 in the first", jobs)
		}
		r.budget = nil
		r.finish(questions(30), slices.Concat(jobs, []int{11})...)
	})
}

func TestAFullQueueSplitsAJob(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.Room = 12
		report, err := r.run(t.Context(), questions(40))
		if jobs := r.Jobs(); err != nil || report.Usage.Calls != 40 || len(jobs) > 6 {
			r.Error(report, jobs, err)
		}
	})
}

func TestAGridsJobsAreUnderWayTogetherAndAJudgeTakesOneMoreRound(t *testing.T) {
	eachProvider(t, func(r *rig) {
		judged := questions(4)
		judged.Judge, judged.Criteria = "judge", map[string]string{"brief": "It is brief.", "right": "It is right."}
		polled := false
		r.Polled = func() { polled = true }
		var early []bool
		r.Created = func() bool { early = append(early, !polled); return true }
		report, err := r.run(t.Context(), judged, questions(3))
		if err != nil || report.Cells[0].Metrics["judge_right"].Value != 1 || !slices.Equal(early, []bool{true, true, false}) {
			r.Error(report, early, err)
		}
		r.wantJobs(4, 3, 8)
	})
}

func TestAnUnreadableVerdictIsAskedForAgainOnlyByTheNextRun(t *testing.T) {
	eachProvider(t, func(r *rig) {
		cell := questions(2)
		cell.Judge, cell.Criteria = "judge", map[string]string{"right": "It is right."}
		r.Reply = func(message string) string { return strings.ReplaceAll(reply(message), "E", "Hmm.") }
		if _, err := r.run(t.Context(), cell); !errors.Is(err, eval.ErrIncomplete) {
			r.Fatal(err)
		}
		r.Reply = reply
		if _, err := r.run(t.Context(), cell); err != nil {
			r.Fatal(err)
		}
		r.wantJobs(2, 2, 2)
	})
}

func TestAnnotationTakesAJobToWriteAndOneToReadBack(t *testing.T) {
	eachProvider(t, func(r *rig) {
		r.Reply = func(message string) string {
			if strings.Contains(message, "\nQuestion: Who") {
				return "Mira"
			}
			return reply(message)
		}
		options := annotate.Options{Lang: "en", Batch: true}
		options.Passages.MinTokens, options.Passages.Similarity = 5, 1
		options.Filters.Off = []annotate.Reason{annotate.Duplicate}
		annotator, err := annotate.New(t.Context(), r.client(), options)
		if err != nil {
			r.Fatal(err)
		}
		n := 0
		readOnce := func(yield func(example.Example, error) bool) {
			for n < 3 {
				if n++; !yield(example.Document{Text: story(n)}, nil) {
					return
				}
			}
		}
		report, err := annotator.Run(t.Context(), readOnce, r.dir)
		if err != nil || report.Kept != 6 || !report.Complete || report.Passages.Kept != 3 {
			r.Error(report, err)
		}
		r.wantJobs(3, 6)
	})
}

func TestAModelWithoutBatchJobsIsRefused(t *testing.T) {
	for _, model := range []backends.Model{{Name: "paid"}, {}} {
		driver := backendtest.Func(reply)
		driver.Model = model
		_, err := eval.Runner{Open: eval.Use(eval.Model{Client: driver.Client()}), Dir: t.TempDir(), Batch: true}.Run(t.Context(), questions(1))
		_, annotateErr := annotate.New(t.Context(), driver.Client(), annotate.Options{Batch: true})
		if !strings.Contains(fmt.Sprint(err), "batch jobs") || !errors.Is(annotateErr, annotate.ErrOptions) || len(driver.Requests()) > 0 {
			t.Errorf("got %v and %v", err, annotateErr)
		}
	}
}
