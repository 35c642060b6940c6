package annotate_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
)

// A copy of the folder from the middle of a call is what a kill would leave.
func TestAKillRepeatsNoFinishedReading(t *testing.T) {
	model := func(before func()) *backendtest.Driver {
		script := teacher(map[string]string{
			lighthouse:                       written("When was the lighthouse built?", "1874", "Who was the last keeper?", "Ingrid Holm", "How long does the ferry take?", "forty minutes"),
			"When was the lighthouse built?": "1874",
			"Who was the last keeper?":       "Ingrid Holm",
			"How long does the ferry take?":  "forty minutes",
		})
		return &backendtest.Driver{OnGenerate: func(ctx context.Context, req backends.Request) (backends.Reply, error) {
			before()
			reply, err := script.Generate(ctx, req)
			reply.Usage = backends.Usage{InputTokens: len(strings.Fields(req.Prompt.Text())), OutputTokens: 1}
			return reply, err
		}}
	}
	whole, killed := t.TempDir(), []string{}
	want := must(run(t, model(func() {
		killed = append(killed, t.TempDir())
		must(0, os.CopyFS(killed[len(killed)-1], os.DirFS(whole)))
	}).Client(), annotate.Options{}, whole, lighthouse))
	if len(killed) < 4 {
		t.Fatalf("the run made %d calls", len(killed))
	}
	for finished, dir := range killed {
		again := model(func() {})
		got := must(run(t, again.Client(), annotate.Options{}, dir, lighthouse))
		if len(again.Requests()) != len(killed)-finished || got.String() != want.String() || read(dir, "replies.jsonl") != read(whole, "replies.jsonl") {
			t.Errorf("after %d calls it took %d more, and gave %v", finished, len(again.Requests()), got)
		}
	}
}
