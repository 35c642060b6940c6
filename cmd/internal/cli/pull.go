package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spanqa/spanqa/backends/encoder"
)

type pullCommand struct {
	Model string `arg:"" optional:"" help:"hf:OWNER/NAME[@REVISION]. The default is the English reader."`
}

func (*pullCommand) Help() string { return "Example:\n\n\tspanqa pull " + encoder.Multilingual }

func (c *pullCommand) Run(ctx context.Context, term *console) error {
	model := cmp.Or(c.Model, encoder.English)
	dir, err := encoder.Pull(ctx, model, term.notes)
	if err != nil {
		return err
	}
	if term.json {
		return term.printJSON(map[string]string{"model": model, "dir": dir})
	}
	_, err = fmt.Fprintln(term.out, dir)
	return err
}
