package cli

import (
	"strings"
	"testing"
)

func TestALanguageFileChangesScores(t *testing.T) {
	pairs := tempFile(t, "pairs.jsonl", `{"prediction": "an doras", "reference": "doras"}`)
	irish := tempFile(t, "ga.json", `{"tag": "ga", "name": "Irish", "articles": ["an", "na"]}`)
	if got := spanqa(t, "score", "--pairs", pairs, "--lang=ga", "--lang-file", irish, "--metrics=em", "--per-item"); got.stdout != `{"em":1}`+"\n" {
		t.Errorf("got %+v", got)
	}
	typo := tempFile(t, "typo.json", `{"tag": "ga", "article": []}`)
	if got := spanqa(t, "score", "--pairs", pairs, "--lang-file", typo); got.code != 1 || !strings.Contains(got.stderr, "typo.json") {
		t.Errorf("got %+v", got)
	}
}
