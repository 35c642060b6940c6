package cli

import (
	"os"
	"testing"
)

func TestExportWritesOverNothingButAGGUFFile(t *testing.T) {
	data := tempFile(t, "pairs.json", "mine")
	got := spanqa(t, "export", t.TempDir(), data)
	if kept, _ := os.ReadFile(data); got.code != exitUsage || string(kept) != "mine" {
		t.Errorf("got %+v, and the file holds %q", got, kept)
	}
}
