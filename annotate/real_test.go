//go:build real

package annotate_test

import (
	"testing"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/internal/llamatest"
	"github.com/spanqa/spanqa/qa"
)

func TestRealGrammarLosesNoAnswer(t *testing.T) {
	client := backends.New(llamacpp.New(llamatest.Serve(t, "--parallel", "1"), llamacpp.Options{}), backends.Options{})
	options, dir := noRoundTrip(), t.TempDir()
	options.Lang, options.Count, options.Settings.MaxTokens = "en", 1, 60
	options.Filters.Off = append(options.Filters.Off, annotate.TooLong) // so small a teacher copies whole sentences
	report := must(run(t, client, options, dir, mill))
	if report.Recipe.Decoding != qa.Constrained || report.Generated != 2 || report.Dropped[annotate.NotSpan] > 0 || len(keptIn(t, dir)) != report.Kept {
		t.Errorf("got %v\n%s", report, read(dir, "replies.jsonl"))
	}
}
