package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/batchtest"
)

func TestBatchSendsOneJob(t *testing.T) {
	server := batchtest.New(func(string) string { return "drawer" })
	defer server.Close()
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	t.Setenv("OPENAI_API_KEY", "test")
	got := spanqa(t, "eval", keyQuestions(t, 3), "--model", "openai:gpt-4o", "--out", t.TempDir(), "--batch", "--budget", "1", "--json")
	if report := reportOf(t, got, 0); report.Metrics["em"].Value != 1 || !slices.Equal(server.Jobs(), []int{3}) || !strings.Contains(got.stderr, "batch_1") {
		t.Errorf("got %+v after the jobs %v", got, server.Jobs())
	}
}
