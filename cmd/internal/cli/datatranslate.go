package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/qa/lang"
	"github.com/spanqa/spanqa/qa/models"
)

type translateCommand struct {
	inOut
	Model       string `required:"" placeholder:"M" help:"The translator: llamacpp:URL, gguf:FILE, openai:NAME, ..."`
	To          string `required:"" aliases:"lang" placeholder:"L" help:"The language to translate into, such as de."`
	Limit       uint32 `placeholder:"N" help:"Take only the first N examples."`
	MaxTokens   uint32 `placeholder:"N" help:"The limit of a reply. The default grows with the text."`
	Concurrency uint16 `placeholder:"N" help:"How many requests to send at once."`
	clientFlags
}

func (*translateCommand) Help() string {
	return "The replies are kept in the folder OUT.replies, so the same command goes on after a stop.\n\n" +
		"Example:\n\n\tspanqa data translate arc.jsonl arc-de.jsonl --to de --model llamacpp:localhost:8080"
}

func (c *translateCommand) Run(ctx context.Context, term *console) error {
	if lang.Get(c.To).Tag == "" {
		return usagef("--to takes a language's code, such as uk or de, not %q", c.To)
	}
	if err := datasets.CheckName(c.Out); err != nil {
		return usageError{err}
	}
	client, err := models.OpenClient(c.Model, c.options())
	if err != nil {
		return asUsage(err)
	}
	defer client.Close()
	set, err := c.load(ctx, c.In, term)
	if err != nil {
		return err
	}
	if c.Limit > 0 {
		set.Examples = set.Examples[:min(len(set.Examples), int(c.Limit))]
	}
	result, err := annotate.Translate(ctx, client, set.Examples, annotate.TranslateOptions{
		To: c.To, Dir: c.Out + ".replies", Concurrency: int(c.Concurrency), MaxTokens: int(c.MaxTokens), Progress: term.notes,
	})
	if err != nil {
		return err
	}
	var file written
	var lines []string
	if len(result.Examples) > 0 {
		if file, err = writeExamples(ctx, c.Out, result.Examples); err != nil {
			return err
		}
		lines = append(lines, fmt.Sprintf("%v; cost %v", file, result.Usage.Cost))
	}
	for _, f := range result.Failures {
		lines = append(lines, fmt.Sprintf("left out %q: %s", f.ID, f.Reason))
	}
	err = term.printResult(struct {
		written
		*annotate.Translation
	}{file, result}, strings.Join(lines, "\n"))
	if err == nil && len(result.Failures) > 0 {
		err = fmt.Errorf("%d of %d examples could not be translated", len(result.Failures), len(set.Examples))
	}
	return err
}
