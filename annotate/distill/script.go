package distill

import (
	"context"
	"fmt"
	"iter"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets/example"
)

// readableBy passes documents on, unless the first ones are all in a script that
// the base model was not made for: training would drop every pair that was paid for.
func readableBy(ctx context.Context, base string, documents iter.Seq2[example.Example, error]) iter.Seq2[example.Example, error] {
	const enough = 100
	return func(yield func(example.Example, error) bool) {
		model, err := encoder.OpenBase(ctx, base, nil)
		if err != nil {
			yield(nil, err)
			return
		}
		next, stop := iter.Pull2(documents)
		defer stop()
		var foreign []example.Example
		var why error
		e, err, more := next()
		for ; more && err == nil && len(foreign) < enough; e, err, more = next() {
			if why = model.CheckScript(textOf(e)); why == nil {
				break
			}
			foreign = append(foreign, e)
		}
		if why != nil && err == nil {
			yield(nil, fmt.Errorf("choose a multilingual base, as %s cannot learn from the documents: %w", base, why))
			return
		}
		for _, earlier := range foreign {
			if !yield(earlier, nil) {
				return
			}
		}
		for more && yield(e, err) {
			e, err, more = next()
		}
	}
}

func textOf(e example.Example) string {
	if question, ok := e.(example.Extractive); ok {
		return question.Context
	}
	document, _ := e.(example.Document)
	return document.Text
}
