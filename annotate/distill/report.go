package distill

import (
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/qa/calibrate"
	"github.com/spanqa/spanqa/qa/eval"
	"github.com/spanqa/spanqa/qa/train"
)

// format is the version of a folder's layout and report.
const format = 1

// A Report says what each step did. It is the folder's report.json.
type Report struct {
	Format     int              `json:"format"`
	Annotation *annotate.Report `json:"annotation"`
	Split      Split            `json:"split"`
	Training   *train.Report    `json:"training"`
	// Threshold is nil if the validation questions were too few to set one.
	Threshold *calibrate.Result `json:"threshold"`
	// Test has the reader's scores, with the threshold in force.
	Test *eval.Report `json:"test"`
}

// String returns the report as a few paragraphs for people.
func (r *Report) String() string {
	var b strings.Builder
	s := r.Split
	fmt.Fprintf(&b, "%v\n\n%d generated and %d labelled questions to train on, %d to set the threshold and %d to test", r.Annotation, s.Generated, s.Labelled, s.Validation, s.Test)
	if s.By != "" {
		fmt.Fprintf(&b, "; held out by %s", s.By)
	}
	if s.Withheld > 0 {
		fmt.Fprintf(&b, "; %d labelled ones are left out, as their context is held out", s.Withheld)
	}
	fmt.Fprintf(&b, "\n%v\n\n", r.Training)
	if t := r.Threshold; t != nil {
		fmt.Fprintf(&b, "Answers are shown from a confidence of %.2f: for %.1f%% of the validation questions, and %.1f%% of those are right.\n", t.Threshold, 100*t.Coverage, 100*t.Precision)
	} else {
		b.WriteString("No threshold is set, as the validation questions are too few. The reader abstains only as it was trained to.\n")
	}
	if s.TestGiven {
		b.WriteString("On the test set:\n")
	} else {
		b.WriteString("On the held-out pairs, which show how well it follows its teacher:\n")
	}
	_ = r.Test.WriteTable(&b) // a strings.Builder takes everything
	return strings.TrimSpace(b.String())
}
