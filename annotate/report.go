package annotate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa/extract"
)

// format is the version of a run folder's files.
const format = 1

// A Report says what a run did. It is the folder's report.json.
type Report struct {
	Format   int  `json:"format"`
	Complete bool `json:"complete"` // if not, running again does more

	// Generated is the sum of Kept and all that were Dropped, each by the first filter that it failed.
	Generated int            `json:"generated"`
	Kept      int            `json:"kept"`
	Dropped   map[Reason]int `json:"dropped"`
	// These count among the kept pairs; see [Pair].
	Repaired     int `json:"repaired"`
	Trimmed      int `json:"trimmed"`
	Relabelled   int `json:"relabelled"`
	Unanswerable int `json:"unanswerable"`
	// Spread is that of the kept pairs.
	Spread Spread `json:"spread,omitzero"`

	Passages passage.Counts `json:"passages"`
	// Replies counts the passages that were asked about. Failed counts those that
	// gave no pair, and Failures lists the first hundred. All are in rejects.jsonl.
	Replies  int             `json:"replies"`
	Failed   map[Failure]int `json:"failed"`
	Failures []Reject        `json:"failures,omitempty"`
	// Shortened counts the documents whose middle was not shown when their key phrases were asked for.
	Shortened int `json:"shortened,omitempty"`

	// Usage is what the replies and the round trip took, in this run or in earlier
	// ones. RoundTripUsage is the latter's part.
	Usage          backends.Usage `json:"usage"`
	RoundTripUsage backends.Usage `json:"round_trip_usage"`

	Label   string   `json:"label"` // always "model-labelled"
	Recipe  Recipe   `json:"recipe"`
	Filters []Reason `json:"filters"` // those that ran
	UALLM   bool     `json:"uallm,omitempty"`
	Reader  string   `json:"reader,omitempty"`

	firstError string
}

// A Failure says why a passage gave no pair.
type Failure string

// The failures. Only a [Failed] passage is asked about again.
const (
	Unparsed  Failure = "unparsed"
	Truncated Failure = "truncated"
	Refused   Failure = "refused"
	Failed    Failure = "error"
)

// A Reject is a line of rejects.jsonl: a pair that was dropped, or a passage that gave none.
type Reject struct {
	Passage  string `json:"passage"` // its ID
	Source   string `json:"source"`
	Reason   string `json:"reason"` // a [Reason] or a [Failure]
	Detail   string `json:"detail,omitempty"`
	Question string `json:"question,omitempty"`
	Answer   string `json:"answer,omitempty"` // as it was written
}

const modelLabelled = "model-labelled"

func newReport(recipe Recipe, filters Filters) *Report {
	r := &Report{
		Format: format, Dropped: map[Reason]int{}, Failed: map[Failure]int{},
		Label: modelLabelled, Recipe: recipe, UALLM: filters.UALLM, Reader: filters.ReaderName,
		Filters: slices.DeleteFunc(slices.Clone(optional), func(filter Reason) bool { return !filters.runs(filter, recipe.Task) }),
	}
	for _, filter := range r.Filters {
		r.Dropped[filter] = 0
	}
	return r
}

// ReadReport returns the report of the run in a folder.
func ReadReport(dir string) (*Report, error) {
	path := filepath.Join(dir, reportFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not the folder of a run: %w", dir, err)
	}
	r := new(Report)
	switch err := json.Unmarshal(data, r); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case r.Label != modelLabelled || r.Recipe.Task == "":
		return nil, fmt.Errorf("%s is not the report of an annotation", path)
	case r.Format != format:
		return nil, fmt.Errorf("%s has format %d, and this version reads only %d", path, r.Format, format)
	}
	return r, nil
}

// add counts an outcome, and returns its rejects.
func (r *Report) add(o *outcome) (rejects []Reject) {
	r.Replies++
	r.Usage, r.RoundTripUsage = r.Usage.Add(o.Usage).Add(o.usage), r.RoundTripUsage.Add(o.usage)
	if o.failure != nil {
		const mostListed = 100
		failure := o.kindOfFailure()
		rejects = []Reject{{Passage: o.Passage.ID, Source: o.Passage.Source, Reason: string(failure), Detail: o.failure.Error()}}
		if r.Failed[failure]++; len(r.Failures) < mostListed {
			r.Failures = append(r.Failures, rejects...)
		}
		r.firstError = cmp.Or(r.firstError, o.Error)
	}
	for _, p := range o.pairs {
		r.Generated++
		if p.Reason != "" {
			r.Dropped[p.Reason]++
			rejects = append(rejects, Reject{o.Passage.ID, o.Passage.Source, string(p.Reason), p.Detail, p.Question, p.Written})
			if p.Reason == Unread {
				r.firstError = cmp.Or(r.firstError, p.Detail)
			}
			continue
		}
		r.Kept++
		count(&r.Repaired, p.Repaired)
		count(&r.Trimmed, p.Trimmed)
		count(&r.Relabelled, p.Relabelled)
		count(&r.Unanswerable, p.Answer.Text == "")
		if p.Question != "" {
			r.Spread.Add(o.extractive(p), o.lang)
		}
	}
	return rejects
}

func count(total *int, holds bool) {
	if holds {
		*total++
	}
}

func (o *outcome) kindOfFailure() Failure {
	switch {
	case o.Error != "":
		return Failed
	case errors.Is(o.failure, extract.ErrRefused):
		return Refused
	case errors.Is(o.failure, errCutOff), errors.Is(o.failure, extract.ErrUnfinished):
		return Truncated
	}
	return Unparsed
}

// losses lists the pairs and the replies that were lost, by reason.
func (r *Report) losses() string {
	return strings.Join(append(listed(r.Dropped, ""), listed(r.Failed, "replies ")...), ", ")
}

// listed words the counts that are not zero.
func listed[K ~string](counts map[K]int, noun string) (parts []string) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if counts[key] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s%s", counts[key], noun, key))
		}
	}
	return parts
}

// A Step is one filter's part in a run.
type Step struct {
	Reason        Reason
	Dropped, Left int
	Yield         float64 // the share of all generated pairs that is left
}

// Steps returns what is left after each filter, in the order that they apply.
func (r *Report) Steps() []Step {
	var steps []Step
	left := r.Generated
	for _, reason := range reasons {
		if dropped, ran := r.Dropped[reason]; ran {
			left -= dropped
			steps = append(steps, Step{reason, dropped, left, float64(left) / float64(max(r.Generated, 1))})
		}
	}
	return steps
}

// TokensPerPair returns the tokens of all prompts and replies for each pair that was kept, or 0 if none was.
func (r *Report) TokensPerPair() float64 {
	if r.Kept == 0 {
		return 0
	}
	return float64(r.Usage.InputTokens+r.Usage.OutputTokens) / float64(r.Kept)
}

// String returns the report as a few lines for people.
func (r *Report) String() string {
	var b strings.Builder
	lost := strings.Join(append(listed(r.Passages.Dropped, ""), listed(r.Failed, "replies ")...), ", ")
	fmt.Fprintf(&b, "%d passages of %d documents; lost: %s\n", r.Replies, r.Passages.Documents, cmp.Or(lost, "none"))
	if r.Shortened > 0 {
		fmt.Fprintf(&b, "%d long documents were shown without their middle\n", r.Shortened)
	}
	fmt.Fprintf(&b, "%-16s %8s %8d\n", "generated", "", r.Generated)
	for _, step := range r.Steps() {
		fmt.Fprintf(&b, "%-16s %8d %8d %6.1f%%\n", step.Reason, -step.Dropped, step.Left, 100*step.Yield)
	}
	fmt.Fprintf(&b, "kept %d", r.Kept)
	if r.Recipe.Task == Span {
		fmt.Fprintf(&b, " (%d unanswerable, %d repaired, %d trimmed, %d relabelled)", r.Unanswerable, r.Repaired, r.Trimmed, r.Relabelled)
	}
	fmt.Fprintf(&b, ", %.0f tokens each; cost %v", r.TokensPerPair(), r.Usage.Cost)
	return b.String()
}
