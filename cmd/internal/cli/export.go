package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spanqa/spanqa/qa/train"
)

type exportCommand struct {
	Model string `arg:"" help:"A Llama, Mistral, SmolLM or Qwen model: hf:OWNER/NAME, or a folder."`
	File  string `arg:"" help:"The GGUF file to write."`
}

func (*exportCommand) Help() string {
	return "Example:\n\n\tspanqa export hf:HuggingFaceTB/SmolLM2-360M-Instruct smol.gguf"
}

func (c *exportCommand) Run(ctx context.Context, term *console) error {
	if !strings.EqualFold(filepath.Ext(c.File), ".gguf") {
		return usagef("the file to write must end in .gguf, and %s does not", c.File)
	}
	if err := train.Export(ctx, c.Model, c.File, term.notes); err != nil {
		return err
	}
	return term.printResult(map[string]string{"file": c.File}, "Ask it with --model gguf:"+c.File)
}
