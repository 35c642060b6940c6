package predictions_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/predictions"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/qa/span"
)

func file(name, content string) predictions.File {
	return predictions.File{Path: name, Reader: strings.NewReader(content)}
}

var gold = []example.Example{
	example.Extractive{Info: example.Info{ID: "7"}, Answers: []example.Answer{{Text: "Київ"}}},
	example.Extractive{Info: example.Info{ID: "b"}},
}

func Example() {
	set, err := predictions.WithGold(file("predictions.json", `{"7": "«Київ»", "c": "Львів"}`), gold)
	if err != nil {
		log.Fatal(err)
	}
	scorer, err := metrics.New(metrics.Options{Lang: "uk"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := scorer.Score(context.Background(), set.All())
	fmt.Println(report.Metrics["em"].Value, set.Missing, set.Unknown, err)
	// Output: 0.5 [b] [c] <nil>
}

func ExamplePairs() {
	set := predictions.Pairs(file("pairs.csv", "prediction,reference\nKyiv,Kiev\n"))
	for item, err := range set.All() {
		fmt.Println(item.Prediction, item.References, err)
	}
	// Output: Kyiv [Kiev] <nil>
}

// describe returns each item as prediction=references, or else the error.
func describe(set *predictions.Set, err error) string {
	if err != nil {
		return err.Error()
	}
	var items []string
	for item, err := range set.All() {
		if err != nil {
			return err.Error()
		}
		if item.Failed {
			item.Prediction = "FAILED"
		}
		items = append(items, item.Prediction+"="+strings.Join(item.References, "+"))
	}
	return strings.Join(items, " ")
}

func TestEveryLayoutGivesTheSamePredictions(t *testing.T) {
	for name, content := range map[string]string{
		"map.json":      "\uFEFF{\r\n \"b\": \"\",\r\n \"7\": \"Київ\"\r\n}\r\n",
		"map.txt":       `{"7": "Київ", "b": ""}`,
		"nbest.json":    `{"7": [{"text": "Львів", "probability": 0.1}, {"text": "Київ", "probability": 0.9}], "b": []}`,
		"hotpot.json":   `{"answer": {"7": "Київ", "b": ""}, "sp": {"7": [["x", 0]]}}`,
		"evaluate.json": `[{"id": "7", "prediction_text": "Київ", "no_answer_probability": NaN}, {"id": "b", "prediction_text": ""}]`,
		"wrapped.json":  `{"model": "m", "predictions": [{"id": 7, "answer": "Київ"}, {"id": "b", "answer": ""}]}`,
		"array.jsonl":   `[{"id": "b", "text": ""}, {"id": "7", "text": "Київ"}]`,
		"list.json":     `["Київ", ""]`,
		"rows.jsonl":    "{\"ID\": \"b\", \"Prediction\": \"\"}\r\n\r\n{\"id\": 7, \"answer\": \"gold\", \"prediction\": \"Київ\"}",
		"results.jsonl": `{"id": "7", "status": "answered", "text": "Київ"}` + "\n" + `{"id": "b", "status": "no_answer"}`,
		"lines.txt":     "\uFEFFКиїв\r\n\r\n",
		"mac":           "Київ\r\r",
		"table.csv":     "Run 3\nId;Prediction Text\n7;Київ\n;\nb;\n",
		"ua-llm.tsv":    "prediction\tinput\n" + `{"text": "Київ", "start": 0, "end": 4}` + "\tx\n" + `{"text": "", "start": -1, "end": -1}` + "\ty\n",
	} {
		if diff := cmp.Diff("Київ=Київ =", describe(predictions.WithGold(file(name, content), gold))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWithGoldNamesFaults(t *testing.T) {
	for _, c := range [][3]string{
		{"p.json", `{"7": null}`, "FAILED=Київ FAILED="},
		{"p.jsonl", `{"id": "b", "status": "refused", "text": ""}`, "FAILED=Київ FAILED="},
		{"p.txt", "Київ\n\n\n", "3 in p.txt (blank lines count: it has 2, with 2 at its end), but 2 in the data set"},
		{"p.txt", "Київ\nx\n\n \n", "Київ=Київ x="},
		{"p.json", `["Київ", "x", ""]`, "3 in p.json, but 2 in the data set"},
		{"p.json", "", "p.json holds no predictions, but the data set has 2 items"},
		{"p.txt", "", "holds no predictions"},
		{"p.csv", "id,prediction\n", "p.csv"},
		{"p.csv", "Prediction\r\n\"a\r\nb\"\r\nc\r\n", "b=Київ c="},
		{"p.json", "{\"7\": \"a\",\n\"7\": \"b\"}", `line 2: the id "7" has a prediction already, in line 1`},
		{"p.jsonl", `{"id": "7", "guess": "a"}`, `no field "prediction", only ["id" "guess"]`},
		{"p.jsonl", `{"id": "7", "text": "a"}` + "\n" + `{"text": "b"}`, "line 2: this row has no id"},
		{"p.json", "{\"7\":\n\"a", "line 2: the text is cut off"},
		{"p.csv", "prediction\n\"\"\nКиїв\nx\n", "line 2: in a table of one column"},
		{"p.txt", "\xca\xe8\xbf\xe2\n\n", "p.txt"},
	} {
		if got := describe(predictions.WithGold(file(c[0], c[1]), gold)); !strings.Contains(got, c[2]) {
			t.Errorf("%q gives %q, want %q", c[1], got, c[2])
		}
	}
}

func TestChoices(t *testing.T) {
	quiz := []example.Example{example.Choice{Info: example.Info{ID: "q"}, Options: []string{"2", "Oslo", "Rom"}, Correct: []int{1}}}
	for prediction, want := range map[string]string{
		`"b)"`: "Oslo=Oslo", `" oslo"`: "Oslo=Oslo", `1`: "Oslo=Oslo", `{"choice": 2}`: "Rom=Oslo", `"Bern"`: "FAILED",
		`2`: "both the text of one option and the index of another", `3`: "counted from 0",
		`"Б"`: "Oslo=Oslo",
	} {
		set, err := predictions.WithGold(file("p.json", `{"q": `+prediction+`}`), quiz)
		if got := describe(set, err); !strings.Contains(got, want) || err == nil && set.Items[0].Correct != (want == "Oslo=Oslo") {
			t.Errorf("%s gives %q, want %q", prediction, got, want)
		}
	}
}

func TestTheWholeFileSaysHowOptionsAreNamed(t *testing.T) {
	var quiz []example.Example
	for i, options := range []string{"2 4 0", "B C A", "Oslo Rom Bern"} {
		quiz = append(quiz, example.Choice{Info: example.Info{ID: fmt.Sprint("q", i)}, Options: strings.Fields(options), Correct: []int{2}})
	}
	for content, want := range map[string]string{
		"2\n2\n2":    "0=0 A=A Bern=Bern",
		"0\nA\nBern": "0=0 A=A Bern=Bern",
		"C\nC\nC":    "0=0 A=A Bern=Bern",
		"В\nВ\nВ":    "0=0 A=A Bern=Bern",
		"4\nC\n2\n":  "4=0 C=A FAILED=Bern",
	} {
		if got := describe(predictions.WithGold(file("p.txt", content), quiz)); got != want {
			t.Errorf("%q gives %q, want %q", content, got, want)
		}
	}
}

func TestIDsThatAreOffByOneAreRefused(t *testing.T) {
	numbered := []example.Example{example.Extractive{Info: example.Info{ID: "1"}}, example.Extractive{Info: example.Info{ID: "2"}}}
	if got := describe(predictions.WithGold(file("p.json", `{"0": "a", "1": "b"}`), numbered)); !strings.Contains(got, "count from 0") {
		t.Errorf("got %q", got)
	}
}

func TestItemsHaveTheirLanguageAndSpan(t *testing.T) {
	twice := []example.Example{example.Extractive{Info: example.Info{ID: "q", Meta: map[string]string{"Language": "uk-UA"}}, Context: "як як"}}
	for row, want := range map[string]span.Span{
		`{"text": "як", "char_start": 3}`:            {Start: 5, End: 9},
		`{"prediction": {"text": "як", "start": 3}}`: {Start: 5, End: 9},
		`{"text": "як", "start": 1}`:                 {},
	} {
		set, err := predictions.WithGold(file("p.jsonl", row), twice)
		if err != nil || set.Items[0].Span != want || set.Items[0].Lang != "uk" {
			t.Errorf("%s gives %+v, %v; want the span %v in uk", row, set, err, want)
		}
	}
}

func TestBlankLinesAtTheEnd(t *testing.T) {
	for _, c := range []struct {
		predictions, references, want string
		leftOut                       int
	}{
		{"a\nb\n\n \n", "x\ny", "a=x b=y", 2},
		{"a\nb", "x\r\ny\r\n\r\n", "a=x b=y", 1},
		{"a\nb\n\n", "x\ny\n\n", "a=x b=y", 1},
		{"a\n\n", "x\ny\n", "a=x =y", 0},
		{"\nb\n\n", "\ny\n\n", "= b=y =", 0},
		{"\n", "\n", "=", 0},
		// The first prediction has a line break in it, and the others are empty.
		{"a\nb\n\n\n", "x\ny\nz\n", "the counts differ: 4 in p (blank lines count: it has 2, with 2 at its end), but 3 in r", 0},
		{"a\n\nb\n", "x\ny\n", "the counts differ: 3 in p (blank lines count: it has 1, with 0 at its end), but 2 in r", 0},
	} {
		set, err := predictions.WithReferences(file("p", c.predictions), file("r", c.references))
		if got := describe(set, err); got != c.want || set.BlankAtEnd != c.leftOut {
			t.Errorf("%q and %q give %q with %d left out, want %q with %d", c.predictions, c.references, got, set.BlankAtEnd, c.want, c.leftOut)
		}
	}
}

func TestWithReferences(t *testing.T) {
	for want, files := range map[string][]predictions.File{
		"a\rb=x+1 =y+ c\u2028d=z+3":  {file("p", "a\rb\n\nc\u2028d"), file("r", "x\r\ny\r\nz\r\n"), file("s", "1\n\n3\n")},
		`{"k": 1}=["x"]`:             {file("p.txt", `{"k": 1}`), file("r.txt", `["x"]`)},
		"a=x+y b=":                   {file("p", "a\nb\n"), file("r.jsonl", "[\"x\", \"y\"]\n[]\n")},
		"a=x+1 b=y+2":                {file("p.json", `{"j": "b", "i": "a"}`), file("r.json", `{"i": "x", "j": ["y"]}`), file("s.csv", "id,reference\nj,2\ni,1\n")},
		"3 in p, but 1 in r":         {file("p", "a\nb\nc\n"), file("r", "x\n")},
		"1 in p, but 3 in s":         {file("p", "a\n"), file("r", "x\n"), file("s", "x\ny\n\n")},
		"1 in s, but 2 in r.json":    {file("p", "a\nb"), file("r.json", `["x", "y"]`), file("s", "x")},
		"rows of r have no ids":      {file("p.json", `{"i": "a"}`), file("r", "x\n")},
		"rows of r.json have no ids": {file("p.json", `{"j": "b", "i": "a"}`), file("r.json", `["x", "y"]`)},
		`the id "i" is repeated`:     {file("p", "a\nb"), file("r.json", `{"i": "x", "j": "y"}`), file("s.csv", "id,reference\ni,1\ni,2\n")},
	} {
		if got := describe(predictions.WithReferences(files[0], files[1:]...)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPairs(t *testing.T) {
	for _, c := range [][3]string{
		{"p.jsonl", `{"prediction": 1.50, "reference": "x"}` + "\n" + `{"prediction": null, "references": ["y", "z"]}`, "1.50=x FAILED=y+z"},
		{"p", `[{"prediction": "a", "answers": {"text": ["x", "y"], "answer_start": [1, 2]}}]`, "a=x+y"},
		{"p.csv", "Prediction,References\n[1],\"['x', 'y']\"\n", "[1]=x+y"},
		{"p.jsonl", `{"hypothesis": "[1, 2]", "ref": "x"}`, "[1, 2]=x"},
		{"p.jsonl", `{"prediction": "a", "reference": "x", "phrases": "one, two"}`, "not a list"},
		{"p.jsonl", `{"prediction": "a", "right": "x"}`, `line 1: there is no field "references"`},
		{"p.jsonl", `{"prediction": "a", "reference": "x", "lang": "Ukrainian"}`, `unknown language "Ukrainian"`},
		{"p.jsonl", `{"prediction": "a", "logprobs": [-1, -Infinity]}`, "not a finite number"},
	} {
		if got := describe(predictions.Pairs(file(c[0], c[1])), nil); !strings.Contains(got, c[2]) {
			t.Errorf("%q gives %q, want %q", c[1], got, c[2])
		}
	}
}

func TestALargeMapIsReadWhole(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, `"x%d": [{"text": "no"}], `, i)
	}
	set, err := predictions.WithGold(file("p.json", `{"b": [{"text": "first"}], `+text.String()+`"7": [{"text": "last"}]}`), gold)
	if got := describe(set, err); got != "last=Київ first=" || len(set.Unknown) != 5000 {
		t.Errorf("got %q", got)
	}
}

func FuzzAFileFillsEveryItemOrFails(f *testing.F) {
	f.Add(`{"7": [{"text": "a", "score": 1}], "b": {"prediction": null}}`)
	f.Add("id,prediction,references\n7,a,['x']\n")
	f.Add(`{"prediction": "a", "references": [], "logprobs": [-1], "tokens": 3}`)
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"p", "p.jsonl", "p.csv"} {
			describe(predictions.Pairs(file(name, content)), nil)
			describe(predictions.WithReferences(file("p", "a\nb"), file(name, content)))
			if set, err := predictions.WithGold(file(name, content), gold); err == nil && len(set.Items) != len(gold) {
				t.Errorf("%s has %d items", name, len(set.Items))
			}
		}
	})
}
