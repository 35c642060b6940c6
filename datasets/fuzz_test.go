package datasets_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

// FuzzLoad checks that whatever opens has sound spans, and reads back equal.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		`{"data":[{"title":"t","paragraphs":[{"context":"ї b","qas":[{"id":1,"question":"?","answers":[{"text":"b","answer_start":2}]}]}]}]}`,
		"question;A;B;answer;level\n\"x\"\"\";a;b;B;1\n", "?,a,b,c,C\r\n",
		"context\tquestion\tanswer\nc\t?\t{'text': 'c', 'start': 0}",
		`{"columns":["question","answer"],"index":[3],"data":[["?","a"]]}`,
		`{"question":"?","context":[["t",["s"]]],"supporting_facts":[["t",0]]}`,
		`{"question":"?","choices":{"text":["a","b"],"label":["1","2"]},"answerKey":"2"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(checkReadsBack)
}

// FuzzParquet is FuzzLoad for the nested columns of a Parquet file.
func FuzzParquet(f *testing.F) {
	type answers struct {
		Text  []string `parquet:"text,list"`
		Start []int32  `parquet:"answer_start,list"`
	}
	type row struct {
		Context  string             `parquet:"context"`
		Question *string            `parquet:"question"`
		Answers  answers            `parquet:"answers"`
		Tags     map[string]float64 `parquet:"tags"`
	}
	var content strings.Builder
	if err := parquet.Write(&content, []row{{"a b", new("?"), answers{[]string{"a", "b"}, []int32{0, 2}}, map[string]float64{"x": 1}}}); err != nil {
		f.Fatal(err)
	}
	f.Add(content.String())
	f.Fuzz(checkReadsBack)
}

func checkReadsBack(t *testing.T, text string) {
	set, err := fromText(text).Load(t.Context())
	if err != nil {
		return
	}
	checkSpans(t, set.Examples)
	var written strings.Builder
	if err := datasets.WriteTo(t.Context(), &written, datasets.JSONLines, datasets.All(set.Examples)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(set.Examples, load(t, fromText(written.String())).Examples, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

// FuzzLevels checks that duplicates merge to one question whatever their levels say, and keep a level.
func FuzzLevels(f *testing.F) {
	f.Add("€ 16.000", "500 €")
	f.Add("7.0", "3")
	f.Add("A2", "B1")
	f.Fuzz(func(t *testing.T, first, second string) {
		var twins []example.FreeText
		for _, level := range []string{first, second} {
			twins = append(twins, example.FreeText{Info: example.Info{Meta: map[string]string{"level": level}}, Question: "?", Answers: []string{"a"}})
		}
		kept, _, err := datasets.Clean(twins, datasets.CleanOptions{})
		if err != nil || len(kept) != 1 || first != "" && kept[0].Column("level") == "" {
			t.Errorf("got %v, %v", kept, err)
		}
	})
}
