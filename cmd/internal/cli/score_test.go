package cli

import (
	"strings"
	"testing"
)

func TestScore(t *testing.T) {
	gold := tempFile(t, "gold.jsonl", `
{"id": "a", "topic": "books", "context": "Це Кобзар.", "question": "Що?", "answers": {"text": ["Кобзар"], "answer_start": [3]}}
{"id": "b", "topic": "seas", "context": "Це море.", "question": "Хто?", "answers": {"text": [], "answer_start": []}}`)
	byID := []string{"--gold", gold, "--predictions", tempFile(t, "p.json", `{"a": "«Кобзар»", "z": ""}`)}
	lines := []string{"--predictions", tempFile(t, "p.txt", "sea\n\n"), "--references", tempFile(t, "a.txt", "sky\nx\n"), tempFile(t, "b.txt", "sea\ny\n")}
	pairs := []string{"--pairs", tempFile(t, "p.jsonl", `{"prediction": "der Rhein", "reference": "Rhein", "lang": "de"}`)}
	legacy, modern := tempFile(t, "legacy.txt", "\xca\xe8\xbf\xe2\n"), tempFile(t, "modern.txt", "Київ\n")
	for _, c := range []struct {
		form           []string
		flags          string
		code           int
		stdout, stderr string
	}{
		{byID, "", 0, "metric score reference rules items signature em 50.00 0.00 2 em|squad2", `1 id without a prediction, scored 0: "b"`},
		{byID, "--json --metrics em", 0, `{"count":2,"missing":1,"unknown":1,"missing_ids":["b"],"unknown_ids":["z"],"metrics":{"em":{"value":0.5,`, `no item has: "z"`},
		{byID, "--per-item --metrics em", 0, `{"id":"a","em":1} {"id":"b","em":0}`, ""},
		{byID, "--by Topic --metrics em", 0, "Topic items em books 1 100.00 seas 1 0.00", ""},
		{byID, "--by level", exitUsage, "", `no column "level"`},
		{byID, "--intervals --json", 0, `"low":0.0945`, ""},
		{byID, "--no-answer-scores " + tempFile(t, "odds.json", `{"a": -2}`), 0, "best f1: 50.00, abstaining above -2", ""},
		{lines, "--metrics em", 0, "metric score items signature em 50.00 2", ""},
		{lines, "--metrics bleu", 0, "bleu 0.00", "corpus BLEU is 0"},
		{lines, "--metrics em --fail-under rougeL=0.5", 0, "rougeL 50.00", ""},
		{lines, "--fail-under f1=0.8", exitFailed, "f1 50.00", "f1 is 0.5, under 0.8"},
		{lines, "--fail-under f1=80", exitUsage, "", "from 0 to 1"},
		{lines, "--metrics accuracy", exitUsage, "", "multiple-choice"},
		{lines, "--metrics any_f1 --fail-under any_f1=0", exitFailed, "", "applies to no item"},
		{pairs, "--per-item --metrics em", 0, `{"em":1}`, ""},
		{pairs, "--per-item --metrics em --rules reference", 0, `{"em":0}`, ""},
		{pairs, "--metrics f2", exitUsage, "", `unknown metric "f2"`},
		{pairs, "--gold x", exitUsage, "", "give one of"},
		{nil, "--gold " + gold + " --predictions -", exitFailed, "", "holds no predictions"},
		{nil, "--references " + tempFile(t, "r.txt", "x\n") + " --predictions " + tempFile(t, "p.txt", "x\n\n"), 0, "em 100.00 1", "after item 1 are left out"},
		{nil, "--metrics min_k --min-k 1 --pairs " + tempFile(t, "p.jsonl", `{"prediction": "x", "logprobs": [-1, -2]}`), 0, "min_k -1.5", ""},
		{[]string{"--references", legacy, "--predictions", modern}, "--encoding windows-1251", 0, "em 100.00", ""},
		{[]string{"--references", modern, "--predictions", legacy}, "--predictions-encoding windows-1251", 0, "em 100.00", ""},
		{[]string{"--references", legacy, "--predictions", legacy}, "--encoding windows-1251", exitFailed, "", "--predictions-encoding is for"},
		{nil, "--gold x", exitUsage, "", "--predictions goes with"},
		{nil, "--pairs -", exitFailed, "", "no items"},
	} {
		got := spanqa(t, append(append([]string{"score"}, c.form...), strings.Fields(c.flags)...)...)
		stdout := strings.Join(strings.Fields(got.stdout), " ")
		if got.code != c.code || !strings.Contains(stdout, c.stdout) || !strings.Contains(got.stderr, c.stderr) {
			t.Errorf("%s: got %+v, want exit %d with %q and %q", c.flags, got, c.code, c.stdout, c.stderr)
		}
	}
}

// Right answers in two contexts are two observations, whose Wilson interval starts at 34.24%.
func TestScoreClustersPairsByContext(t *testing.T) {
	rows := strings.Repeat(`{"prediction": "x", "reference": "x", "context": "one"}
{"prediction": "x", "reference": "x", "context": "two"}
`, 400)
	got := spanqa(t, "score", "--pairs", tempFile(t, "p.jsonl", rows), "--metrics=em", "--intervals")
	if !strings.Contains(got.stdout, "100.00 (34.24 to 100.00)") {
		t.Errorf("got %+v", got)
	}
}
