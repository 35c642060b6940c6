package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/qa/eval"
)

type compareCommand struct {
	A string `arg:"" name:"run-a" help:"The folder of the run under test, or of a cell of a grid."`
	B string `arg:"" name:"run-b" help:"That of the baseline. Differences are A minus B."`

	FailIfWorse bool     `help:"Exit with 1 if A is worse than B by more than chance explains."`
	Metrics     []string `placeholder:"NAME" help:"The metrics that decide it. The default is A's main one."`
	Translated  bool     `help:"The data sets are translations of one another: pair the items by their IDs alone."`
	Changed     uint32   `default:"10" placeholder:"N" help:"How many of the changed items to show. JSON has them all."`
}

func (*compareCommand) Help() string {
	return "Example:\n\n\tspanqa compare runs/candidate runs/baseline --fail-if-worse"
}

func (c *compareCommand) Run(_ context.Context, term *console) error {
	result, err := eval.Compare(c.A, c.B, eval.CompareOptions{Metrics: c.Metrics, Translated: c.Translated})
	if err != nil {
		return asUsage(err)
	}
	term.noteOnce(result.Notes)
	if term.json {
		err = term.printJSON(result)
	} else {
		err = result.WriteTable(term.out, int(c.Changed))
	}
	failed := fmt.Sprintf("%d items failed in A and %d in B, and score 0", result.FailedA, result.FailedB)
	switch incomplete := result.FailedA+result.FailedB > 0; {
	case err != nil:
		return err
	case c.FailIfWorse && len(result.Worse) > 0:
		return fmt.Errorf("%s is worse than %s in %s", c.A, c.B, strings.Join(result.Worse, ", "))
	case c.FailIfWorse && incomplete:
		return fmt.Errorf("%s: finish both runs before relying on the result", failed)
	case incomplete:
		term.note("%s", failed)
	}
	return nil
}
