package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const riverTable = "Text,Ask,answer,answer_start\nКиїв на Дніпрі,Де?,Дніпрі,7\nКиїв на Дніпрі,Коли?,,\n"

func TestDataStats(t *testing.T) {
	path := tempFile(t, "rivers.csv", riverTable)
	got := spanqa(t, "data", "stats", path, "--field", "question=Ask", "--against", path, "--json")
	var stats struct {
		Kind                            string
		Count, Answerable, Unanswerable int
		Problems                        []struct{ Kind, ID string }
		Overlap                         struct{ Examples []string }
	}
	if err := json.Unmarshal([]byte(got.stdout), &stats); err != nil || fmt.Sprint(stats) != "{extractive 2 1 1 [{moved 1}] {[1 2]}}" {
		t.Errorf("got %+v, %v", got, err)
	}
	if got := spanqa(t, "data", "stats", path); got.code != 1 || !strings.Contains(got.stderr, "--field question=NAME") {
		t.Errorf("got %+v", got)
	}
	if got := spanqa(t, "data", "stats", path, "--field", "Ask=question"); got.code != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestNoDataCommandWritesOverItsInput(t *testing.T) {
	const quiz = "question,answer\nWho?,Mira\nWho?,Mira\nWhen?,1902\n"
	path := tempFile(t, "quiz.csv", quiz)
	for _, command := range [][]string{{"convert"}, {"clean"}, {"sample", "-n1"}} {
		got := spanqa(t, append([]string{"data"}, append(command, path, path)...)...)
		if text, _ := os.ReadFile(path); got.code != 2 || string(text) != quiz {
			t.Errorf("%s: got %+v, and the file is %q", command, got, text)
		}
	}
}

func TestDataConvert(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.jsonl")
	got := spanqa(t, "data", "convert", tempFile(t, "rivers.csv", riverTable), out, "--field", "question=Ask")
	const want = `{"id":"1","context":"Київ на Дніпрі","question":"Де?","answers":{"text":["Дніпрі"],"answer_start":[8]}}`
	if text, _ := os.ReadFile(out); !strings.HasPrefix(string(text), want) || !strings.Contains(got.stderr, "offsets moved: 1") {
		t.Errorf("got %+v and %s", got, text)
	}
}

func TestDataCleanSampleSplit(t *testing.T) {
	var table strings.Builder
	table.WriteString("question,A,B,answer,level\n0?,x,y,B,0\n")
	for i := range 41 {
		fmt.Fprintf(&table, "%d?,x,y,A,%d\n", i, i%2)
	}
	t.Chdir(filepath.Dir(tempFile(t, "quiz.csv", table.String())))
	for _, step := range []struct{ args, want string }{
		{"clean quiz.csv clean.xlsx", "clean.xlsx: 40 examples of 42; 0 tidied\ndeleted, as their answers differ: 1, 2"},
		{"sample clean.xlsx few.parquet -n 20 --by level", "few.parquet: 20 examples"},
		{"split few.parquet parts --stratify-by level --to csv", "train.csv: 16 examples"},
		{"stats parts/test.csv --by level", "\n1      1 "},
		{"split few.parquet parts --to csv --seed 1", "exists already"},
	} {
		if got := spanqa(t, strings.Fields("data "+step.args)...); !strings.Contains(got.stdout+got.stderr, step.want) {
			t.Errorf("%s: got %+v, want %q", step.args, got, step.want)
		}
	}
}
