package datasets_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/xuri/excelize/v2"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/span"
)

var writable = []string{"json", "jsonl", "csv", "tsv", "parquet", "xlsx", "jsonl.gz"}

func load(t *testing.T, source datasets.Source) *datasets.Set {
	t.Helper()
	set, err := source.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func write(t *testing.T, format string, examples []example.Example) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out."+format)
	if err := datasets.Write(t.Context(), path, datasets.All(examples)); err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return path
}

func checkRoundTrip(t *testing.T, format string, want []example.Example) {
	t.Helper()
	got := load(t, datasets.Source{Path: write(t, format, want)}).Examples
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-written +read):\n%.2000s", format, diff)
	}
}

// info makes an Info of an ID and pairs of a column and its value.
func info(id string, columns ...string) example.Info {
	i := example.Info{ID: id}
	for pair := range slices.Chunk(columns, 2) {
		if i.Meta == nil {
			i.Meta = map[string]string{}
		}
		i.Meta[pair[0]] = pair[1]
	}
	return i
}

// at makes an answer that begins at a byte.
func at(start int, text string) example.Answer {
	return example.Answer{Text: text, Span: span.Span{Start: start, End: start + len(text)}}
}

func TestWhatIsWrittenReadsBackEqual(t *testing.T) {
	awkward := []string{
		"=1+1", "'=1+1", "-5", "+49 30", "@x", " padded ", "a\r\nb\rc\n", `"quoted", and; more`, "tab\there", "bell\a\x00", "_x0041_", "_x005F_x0041_", "_x0041_x0042_",
		"007", "1e3", "[1]", `{"text": "x"}`, "\uFEFFмʼята 🌿", "NaN", "<b>&amp;</b>", "x\n#### 5", "B", "\\u0041", "\uFFFD",
	}
	sets := map[string][]example.Example{}
	for i, text := range awkward {
		id := info("n"+strings.Repeat("i", i), "note", text, "answer", "kept", "options", "kept", "A", "kept", "meta.x", "kept")
		sets["extractive"] = append(sets["extractive"], example.Extractive{Info: id, Context: "ї" + text + text, Question: text, Answers: []example.Answer{at(2+len(text), text)}})
		sets["choice"] = append(sets["choice"], example.Choice{Info: id, Question: text, Options: []string{text, "A"}, Correct: []int{i % 2}})
		sets["text"] = append(sets["text"], example.FreeText{Info: id, Context: text, Question: text, Answers: []string{text}})
		sets["document"] = append(sets["document"], example.Document{Info: id, Text: text})
	}
	sets["extractive"] = append(sets["extractive"],
		example.Extractive{Info: info("several", "title", "T"), Context: "a b a", Question: "?", Answers: []example.Answer{at(4, "a"), {Text: "absent"}, at(2, "b")}},
		example.Extractive{Info: info("none", "title", "T"), Context: "a b a", Question: "?", Plausible: []example.Answer{at(2, "b")}},
		example.Extractive{Info: info("no text", "title", "T"), Context: "c", Question: "?", Answers: []example.Answer{{}}})
	sets["choice"] = append(sets["choice"],
		example.Choice{Info: info("several"), Context: "c", Question: "_ is", Form: example.Blank, Options: awkward, Correct: []int{3, 0}},
		example.Choice{Info: info("many"), Question: "?", Options: slices.Concat(awkward, awkward), Correct: []int{30}},
		example.Choice{Info: info("no key"), Question: "?", Options: []string{"x", "", "y"}})
	sets["text"] = append(sets["text"],
		example.FreeText{Info: info("all"), Question: "?", Answers: []string{"1", "one"}, Solution: "so",
			Paragraphs: []example.Paragraph{{Title: "t", Text: "x. y.", Supporting: []string{"x.", "y."}}, {Text: "z"}}},
		example.FreeText{Info: info("no key"), Question: "?"})
	sets["unanswerable"] = []example.Example{example.Extractive{Info: info("1"), Context: "c", Question: "?"}}
	for name, examples := range sets {
		t.Run(name, func(t *testing.T) {
			for _, format := range writable {
				checkRoundTrip(t, format, examples)
			}
		})
	}
}

func TestWrittenLayouts(t *testing.T) {
	examples := []example.Extractive{
		{Info: info("1", "title", "Київ"), Context: "Київ на Дніпрі", Question: "=Де?", Answers: []example.Answer{at(14, "Дніпрі")}},
		{Info: info("2", "title", "Київ", "by", "model"), Context: "Київ на Дніпрі", Question: "Коли?"},
	}
	for format, want := range map[datasets.Format]string{
		datasets.JSON: `{"version":"v2.0","data":[{"title":"Київ","paragraphs":[{"context":"Київ на Дніпрі","qas":[` +
			`{"id":"1","question":"=Де?","answers":[{"text":"Дніпрі","answer_start":8}],"is_impossible":false},` +
			`{"id":"2","question":"Коли?","answers":[],"is_impossible":true,"by":"model"}]}]}]}` + "\n",
		datasets.JSONLines: `{"id":"1","title":"Київ","context":"Київ на Дніпрі","question":"=Де?","answers":{"text":["Дніпрі"],"answer_start":[8]}}` + "\n" +
			`{"id":"2","title":"Київ","context":"Київ на Дніпрі","question":"Коли?","answers":{"text":[],"answer_start":[]},"by":"model"}` + "\n",
		datasets.CSV: "\uFEFFid,title,context,question,answer,answer_start,by\n1,Київ,Київ на Дніпрі,'=Де?,Дніпрі,8,\n2,Київ,Київ на Дніпрі,Коли?,,,model\n",
	} {
		var got strings.Builder
		if err := datasets.WriteTo(t.Context(), &got, format, datasets.All(examples)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

func TestAFormulaStaysTextInAWorkbook(t *testing.T) {
	book, err := excelize.OpenFile(write(t, "xlsx", []example.Example{example.Document{Info: info("1"), Text: "=SUM(1,2)"}}))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	formula, _ := book.GetCellFormula("Sheet1", "B2")
	if value, _ := book.GetCellValue("Sheet1", "B2"); formula != "" || value != "=SUM(1,2)" {
		t.Errorf("the formula is %q and the value %q", formula, value)
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	doc := func(id, text string) example.Example { return example.Document{Info: info(id), Text: text} }
	for _, c := range []struct {
		name     string
		examples []example.Example
		want     string
	}{
		{"a.xlsx", []example.Example{doc("1", "x"), doc("2", strings.Repeat("🌿", 16384))}, `id "2": its text is longer than the 32767`},
		{"a.csv", []example.Example{doc("1", "x"), doc("1", "y")}, "same id"},
		{"a.json", []example.Example{doc("1", "x"), example.FreeText{Question: "?"}}, `of the kind "text"`},
		{"a.json", []example.Example{doc("1", "\xff")}, "not valid UTF-8"},
		{"a.json", []example.Example{example.Extractive{Context: "ab", Question: "?", Answers: []example.Answer{at(5, "a")}}}, "covers other text"},
		{"a.jsonl", []example.Example{example.Choice{Question: "?", Options: []string{"a"}, Correct: []int{1}}}, "marked as correct"},
		{"a.parquet", nil, "no examples"},
		{"a.txt", []example.Example{doc("1", "x")}, "must end in"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := datasets.Write(t.Context(), path, datasets.All(c.examples))
		if old, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.want) || string(old) != "old" {
			t.Errorf("got %v and the file %q, want %q", err, old, c.want)
		}
	}
}

func TestConvertWritesNothingOfABadFile(t *testing.T) {
	for _, format := range writable {
		out := filepath.Join(t.TempDir(), "out."+format)
		_, err := datasets.Source{Reader: strings.NewReader("{\"text\":\"a\"}\n{\"text\":\"b")}.Convert(t.Context(), out)
		if _, statErr := os.Stat(out); !errors.As(err, new(datasets.Problem)) || statErr == nil {
			t.Errorf("%s: got %v; the file: %v", format, err, statErr)
		}
	}
}

// checkSpans counts the unanswerable questions, too.
func checkSpans(t *testing.T, examples []example.Example) (unanswerable int) {
	t.Helper()
	for _, e := range examples {
		e, ok := e.(example.Extractive)
		if ok && !e.Answerable() {
			unanswerable++
		}
		for _, a := range append(e.Answers, e.Plausible...) {
			if a.HasSpan() && a.Span.Of(e.Context) != a.Text {
				t.Errorf("%s: the span of %q covers %q", e.ID, a.Text, a.Span.Of(e.Context))
			}
		}
	}
	return unanswerable
}
