package datasets_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/xuri/excelize/v2"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

func TestFilesAsProgramsSaveThem(t *testing.T) {
	want := load(t, fromText("question,answer\nWho?,\"Ann\nBo\"\nWhen?,Now\n")).Examples
	for name, text := range map[string]string{
		"Python's csv on Windows":  "question,answer\r\r\nWho?,\"Ann\nBo\"\r\r\nWhen?,Now\r\r\n",
		"Excel on an old Mac":      "question,answer\rWho?,\"Ann\nBo\"\rWhen?,Now\r",
		"two files joined":         "\uFEFFquestion,answer\nWho?,\"Ann\nBo\"\n\uFEFFquestion,answer\nWhen?,Now\n",
		"pandas' to_json":          `{"question":{"0":"Who?","1":"When?"},"answer":{"0":"Ann\nBo","1":"Now"}}`,
		"pandas' to_json by index": `{"0":{"question":"Who?","answer":"Ann\nBo"},"1":{"question":"When?","answer":"Now"}}`,
		"pandas' to_json, split":   `{"columns":["question","answer"],"index":[0,1],"data":[["Who?","Ann\nBo"],["When?","Now"]]}`,
		"two frames joined, split": `{"columns":["question","answer"],"index":[0,0],"data":[["Who?","Ann\nBo"],["When?","Now"]]}`,
		"a dictionary of lists":    `{"question":["Who?","When?"],"answer":["Ann\nBo","Now"]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, load(t, fromText(text)).Examples); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// Each of these files has a second reading that is wrong.
func TestMisleadingFiles(t *testing.T) {
	pair := func(i example.Info) example.FreeText {
		return example.FreeText{Info: i, Question: "Who?", Answers: []string{"Ann"}}
	}
	second := example.Extractive{Info: info("1"), Context: "a b a", Question: "?", Answers: []example.Answer{at(4, "a")}}
	withStart := second
	withStart.Info = info("1", "start", "4")
	for name, c := range map[string]struct {
		text   string
		source datasets.Source
		want   example.Example
	}{
		"options that are names of columns": {
			text: "question,A,B,C,answer\nA tale is a,problem,story,solution,B",
			want: example.Choice{Info: info("1"), Question: "A tale is a", Options: []string{"problem", "story", "solution"}, Correct: []int{1}}},
		"such an option, and no header": {
			text: "What holds a leaf?,root,stem,seed,B",
			want: example.Choice{Info: info("1"), Question: "What holds a leaf?", Options: []string{"root", "stem", "seed"}, Correct: []int{1}}},
		"numbered questions":      {text: "Question #,Question,Answer\n7,Who?,Ann", want: pair(info("1", "Question #", "7"))},
		"a number and a text":     {text: "Question,Question Text,Answer\n7,Who?,Ann", want: pair(info("1", "Question", "7"))},
		"a column without a name": {text: "question,answer,\nWho?,Ann,check", want: pair(info("1", "column_3", "check"))},
		"records by their ids":    {text: `{"k":{"question":"Who?","answer":"Ann"},"l":{"question":"Who?","answer":"Ann"}}`, want: pair(info("k"))},
		"a frame's index":         {text: `{"data":[["Who?","Ann"]],"index":["k"],"columns":["question","answer"]}`, want: pair(info("k"))},
		"MRQA's two ids": {
			text: `{"context":"a b a","qas":[{"id":"x","qid":"q","question":"?","detected_answers":[{"text":"a","char_spans":[[4,4]]}]}]}`,
			want: example.Extractive{Info: info("q", "id", "x"), Context: "a b a", Question: "?", Answers: []example.Answer{at(4, "a")}}},
		"an offset named start": {text: "context,question,answer,start\na b a,?,a,4", want: withStart},
		"a context beside data": {text: `{"context":"a b a","data":[{"question":"?","answer":"a","answer_start":4}]}`, want: second},
		"MRQA's span in another case": {
			text: `{"context":"A b a","qas":[{"question":"?","answers":["B"],"detected_answers":[{"text":"B","char_spans":[[2,2]]}]}]}`,
			want: example.Extractive{Info: info("1"), Context: "A b a", Question: "?", Answers: []example.Answer{at(2, "b")}}},
		"ARC's table": {
			text: "questionID,AnswerKey,isMultipleChoiceQuestion,question\nq,2,1,Grass (2) is (1) red (2) green",
			want: example.Choice{Info: info("q", "isMultipleChoiceQuestion", "1"), Question: "Grass (2) is", Options: []string{"red", "green"}, Correct: []int{1}}},
		"a map over Alpaca's names": {
			text: "instruction,ask,output,gold\nx,Who?,y,Ann", source: datasets.Source{Fields: datasets.Fields{Question: "ask", Answer: "gold"}},
			want: pair(info("1", "instruction", "x", "output", "y"))},
		"lines that look like columns": {
			text:   strings.Repeat(`{"question":{"en":"Who?"},"answer":{"en":"Ann"}}`+"\n", 2),
			source: datasets.Source{Fields: datasets.Fields{Question: "question.en", Answer: "answer.en"}},
			want:   pair(info("1", "question", `{"en":"Who?"}`, "answer", `{"en":"Ann"}`))},
		"a table saved as text": {
			text: "question\tanswer\nWho?\tAnn", source: datasets.Source{Path: "quiz.txt", Kind: example.KindFreeText}, want: pair(info("1"))},
	} {
		t.Run(name, func(t *testing.T) {
			c.source.Reader = strings.NewReader(c.text)
			if diff := cmp.Diff(c.want, load(t, c.source).Examples[0]); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestASubjectAloneDoesNotSayHowKeysCount(t *testing.T) {
	text := `{"id":1,"subject":"Art","question":"?","choices":["a","b","c"],"answer":1}`
	if _, err := fromText(text).Load(t.Context()); !errors.Is(err, datasets.ErrAmbiguousLabels) {
		t.Errorf("got %v", err)
	}
}

func TestALateKeyIsALetter(t *testing.T) {
	text := "question,option1,option2,answer\n" + strings.Repeat("?,x,y,\n", 40) + "?,B,A,A\n"
	if got := load(t, fromText(text)).Examples[40].(example.Choice).Correct; !slices.Equal(got, []int{0}) {
		t.Errorf("got %v", got)
	}
}

func TestParquetWithPictures(t *testing.T) {
	type picture struct {
		Bytes []byte `parquet:"bytes"`
		Path  string `parquet:"path"`
	}
	type row struct {
		ID    uint64   `parquet:"id"`
		Text  []byte   `parquet:"text"`
		Image picture  `parquet:"image"`
		Hash  uint32   `parquet:"hash"`
		UUID  [16]byte `parquet:"uuid,uuid"`
	}
	png := picture{[]byte("\x89PNG"), "a.png"}
	var content bytes.Buffer
	if err := parquet.Write(&content, []row{{1 << 63, []byte("One"), png, 1 << 31, [16]byte{0xab}}, {ID: 2, Text: []byte("K\xf6ln"), Image: png}}); err != nil {
		t.Fatal(err)
	}
	set := load(t, datasets.Source{Reader: &content, SkipBad: true})
	want := example.Document{Text: "One", Info: info("9223372036854775808",
		"image", `{"bytes":null,"path":"a.png"}`, "hash", "2147483648", "uuid", "ab000000-0000-0000-0000-000000000000")}
	if diff := cmp.Diff([]example.Example{want}, set.Examples); diff != "" {
		t.Error(diff)
	}
	if r := set.Report; r.Counts[datasets.BadRow] != 1 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], `"image.bytes"`) {
		t.Errorf("got %+v", r)
	}
}

func TestParquetNumbers(t *testing.T) {
	type row struct {
		Text  string           `parquet:"text"`
		Score int32            `parquet:"score,dict"`
		Cost  int32            `parquet:"cost,decimal(2:9),dict"`
		Saved deprecated.Int96 `parquet:"saved"`
		Clock int32            `parquet:"clock,time(millisecond)"`
	}
	var content bytes.Buffer
	if err := parquet.Write(&content, []row{{"a", -1, -150, deprecated.Int96{1e9, 0, 2451545}, 3_720_000}}); err != nil {
		t.Fatal(err)
	}
	want := info("1", "score", "-1", "cost", "-1.50", "saved", "2000-01-01T00:00:01Z", "clock", "01:02:00")
	if diff := cmp.Diff(want, load(t, datasets.Source{Reader: &content}).Examples[0].About()); diff != "" {
		t.Error(diff)
	}
}

func TestMergedCellsAndFormulas(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	var content bytes.Buffer
	if err := errors.Join(
		book.SetSheetRow("Sheet1", "A1", &[]any{"context", "question", "answer"}),
		book.SetSheetRow("Sheet1", "A2", &[]any{"a b", "First?", "a"}),
		book.SetSheetRow("Sheet1", "B3", &[]any{"Second?", "b", nil, "check"}),
		book.SetSheetRow("Sheet1", "B4", &[]any{"Sum?"}),
		book.SetCellFormula("Sheet1", "C4", "1+1"),
		book.MergeCell("Sheet1", "A2", "A5"),
		book.Write(&content),
	); err != nil {
		t.Fatal(err)
	}
	set := load(t, datasets.Source{Reader: withoutCellTypes(t, &content), SkipBad: true})
	want := []example.Example{
		example.Extractive{Info: info("1"), Context: "a b", Question: "First?", Answers: []example.Answer{at(0, "a")}},
		example.Extractive{Info: info("2", "column_5", "check"), Context: "a b", Question: "Second?", Answers: []example.Answer{at(2, "b")}},
	}
	if diff := cmp.Diff(want, set.Examples); diff != "" {
		t.Error(diff)
	}
	if p := set.Report.Problems; len(p) != 1 || !strings.Contains(p[0].Detail, `C4 has the formula "=1+1"`) {
		t.Errorf("got %v", p)
	}
}

// withoutCellTypes returns a workbook with its formulas as openpyxl writes them.
func withoutCellTypes(t *testing.T, content *bytes.Buffer) *bytes.Buffer {
	book, err := excelize.OpenReader(content)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	const part = "xl/worksheets/sheet1.xml"
	sheet, _ := book.Pkg.Load(part)
	book.Pkg.Store(part, bytes.ReplaceAll(sheet.([]byte), []byte(` t="str"`), nil))
	if content, err = book.WriteToBuffer(); err != nil {
		t.Fatal(err)
	}
	return content
}

func TestCleanRanksOnlyPlainAmounts(t *testing.T) {
	for _, c := range []struct{ levels, want string }{ // the first two questions are the same
		{"B1 B1 A1", "B1"},
		{"1Mio 500 100", "1Mio"},
		{"2.5 3 4", "2.5"},
		{"1.000,00€ 50€ 100€", "100€"},
		{"L5 L1 L3", "L3"},
	} {
		var quiz []example.Choice
		for i, level := range strings.Fields(c.levels) {
			quiz = append(quiz, example.Choice{Info: info("", "level", level), Question: "aab"[i : i+1]})
		}
		kept, _, err := datasets.Clean(quiz, datasets.CleanOptions{})
		if err != nil || kept[0].Meta["level"] != c.want {
			t.Errorf("%s: got %v, %v; want %s", c.levels, kept, err, c.want)
		}
	}
}
