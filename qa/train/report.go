package train

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Reason is why an example cannot be learnt from.
type Reason string

// The reasons.
const (
	NotSpan       Reason = "not_span"       // its answer is not in its context
	FitsNoWindow  Reason = "fits_no_window" // no window holds the whole of its answer
	TooLong       Reason = "too_long"       // its question or an option leaves no room in a window, or a prompt and its reply overfill a row
	UnknownScript Reason = "unknown_script" // the base model was not made for its script
	NoKey         Reason = "no_key"         // nothing is given as right
	NoKeyPhrases  Reason = "no_key_phrases" // a document lacks the key phrases that are asked for
	Empty         Reason = "empty"          // it lacks a question, a text or options
	InValidation  Reason = "in_validation"  // the validation set has its context too
)

// A Report says what a job learnt from and how that went. It is report.json in the job's folder.
type Report struct {
	Format   int      `json:"format"`
	Task     Task     `json:"task"`
	Base     string   `json:"base"`
	Revision string   `json:"revision"`
	Settings Settings `json:"settings"`

	Stages  []Stage `json:"stages"`
	HeldOut Count   `json:"held_out,omitzero"`
	// Checkpoints are the folders of the models that were kept along the way, in order, within the job's.
	Checkpoints []string `json:"checkpoints,omitempty"`
	GGUF        GGUF     `json:"gguf,omitzero"`
}

// reportFormat is the version of report.json.
const reportFormat = 1

// A Count says what became of a set of examples.
type Count struct {
	Examples int `json:"examples"` // those that were used
	Rows     int `json:"rows"`
	Tokens   int `json:"tokens"`
	// Dropped has the ids of the others.
	Dropped map[Reason][]string `json:"dropped,omitempty"`
	// Shortened has the ids of the documents that lost their middle.
	Shortened []string `json:"shortened,omitempty"`
}

// A Stage is one pass of training, of several epochs, over one set.
type Stage struct {
	Count
	Device string `json:"device"` // such as "cuda bf16"
	// Curve has a point before the first step, if examples are held out, and one after each epoch and checkpoint.
	Curve []Point `json:"curve"`
	// Kept is the step whose weights the stage ends with: the last, or with patience the best.
	Kept int `json:"kept"`
}

// A Point is how a model stood after some step.
type Point struct {
	Step  int     `json:"step"`
	Epoch float64 `json:"epoch"`
	// Loss is the mean over the steps since the point before.
	Loss            *float64 `json:"loss,omitempty"`
	HeldOutLoss     *float64 `json:"held_out_loss,omitempty"`
	HeldOutAccuracy *float64 `json:"held_out_accuracy,omitempty"` // for [Choice]
}

func (c *Count) drop(reason Reason, id string) {
	if c.Dropped == nil {
		c.Dropped = map[Reason][]string{}
	}
	c.Dropped[reason] = append(c.Dropped[reason], id)
}

// String gives the counts in one line.
func (c Count) String() string {
	parts := []string{fmt.Sprintf("%d examples in %d rows", c.Examples, c.Rows)}
	if len(c.Shortened) > 0 {
		parts = append(parts, fmt.Sprintf("%d without their middle", len(c.Shortened)))
	}
	for _, reason := range slices.Sorted(maps.Keys(c.Dropped)) {
		parts = append(parts, fmt.Sprintf("%d dropped as %s, such as %q", len(c.Dropped[reason]), reason, c.Dropped[reason][0]))
	}
	return strings.Join(parts, "; ")
}

// curve sums up what transformers logged.
func curve(history []entry) (points []Point) {
	sum, steps := 0.0, 0
	for _, e := range history {
		if e.Loss != nil {
			sum, steps = sum+*e.Loss, steps+1
		}
		if e.HeldOutLoss == nil && (e.Loss == nil || e.Epoch != math.Trunc(e.Epoch)) {
			continue
		}
		if len(points) == 0 || points[len(points)-1].Step != e.Step {
			points = append(points, Point{Step: e.Step, Epoch: e.Epoch})
		}
		p := &points[len(points)-1]
		if p.HeldOutLoss, p.HeldOutAccuracy = e.HeldOutLoss, e.HeldOutAccuracy; steps > 0 {
			p.Loss, sum, steps = new(sum/float64(steps)), 0, 0
		}
	}
	return points
}

// String gives the counts, and a table of each stage's curve.
func (r *Report) String() string {
	var text strings.Builder
	if r.HeldOut.Rows > 0 {
		fmt.Fprintf(&text, "held out: %v\n", r.HeldOut)
	}
	cell := func(format string, scale float64, value *float64) string {
		if value == nil {
			return ""
		}
		return fmt.Sprintf(format, scale**value)
	}
	for i, stage := range r.Stages {
		fmt.Fprintf(&text, "stage %d, on %s: %v\n", i+1, stage.Device, stage.Count)
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
		header := "epoch\tstep\tloss\t"
		if r.HeldOut.Rows > 0 {
			header += map[bool]string{false: "held-out loss\t", true: "held-out loss\taccuracy\t"}[r.Task == Choice]
		}
		fmt.Fprintln(table, header)
		for _, p := range stage.Curve {
			fmt.Fprintf(table, "%.3g\t%d\t%s\t", p.Epoch, p.Step, cell("%.3f", 1, p.Loss))
			fmt.Fprint(table, cell("%.3f\t", 1, p.HeldOutLoss), cell("%.1f\t", 100, p.HeldOutAccuracy))
			if p.Step == stage.Kept && *r.Settings.Patience > 0 {
				fmt.Fprint(table, "  kept")
			}
			fmt.Fprintln(table)
		}
		table.Flush()
	}
	return strings.TrimSuffix(text.String(), "\n")
}
