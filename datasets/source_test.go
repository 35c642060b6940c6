package datasets_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

func ids[T example.Example](examples []T) (all []string) {
	for _, e := range examples {
		all = append(all, e.About().ID)
	}
	return all
}

func files(namesAndTexts ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		folder[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return folder
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// zipped returns an archive with one file.
func zipped(name, text string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	w, _ := archive.Create(name)
	_, _ = io.WriteString(w, text)
	_ = archive.Close()
	return packed.String()
}

// contentOf returns a file of two documents.
func contentOf(t testing.TB, format datasets.Format) string {
	var content strings.Builder
	docs := []example.Document{{Info: info("a"), Text: "one"}, {Info: info("b"), Text: "two"}}
	if err := datasets.WriteTo(t.Context(), &content, format, datasets.All(docs)); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestEveryFormatIsToldFromItsContent(t *testing.T) {
	for _, format := range []datasets.Format{datasets.JSON, datasets.JSONLines, datasets.CSV, datasets.TSV, datasets.Parquet, datasets.XLSX} {
		content := contentOf(t, format)
		for _, source := range []datasets.Source{fromText(content), fromText(gzipped(content)), {FS: files("data", content), Path: "data"}} {
			if got := ids(load(t, source).Examples); !slices.Equal(got, []string{"a", "b"}) {
				t.Errorf("%s: got %q", format, got)
			}
		}
	}
}

func TestFolders(t *testing.T) {
	folder := files(
		"mmlu/README.md", "About", "mmlu/art_test.csv", "?,a,b,c,d,A", "mmlu/law_test.csv", "?,a,b,c,d,B",
		"docs/a.txt", "One", "docs/deep/b.md", "Two", "docs/.git/c.txt", "", "docs/index.json", "{}",
		"mixed/a.csv", "text\nOne", "mixed/b.csv", "question,answer\n?,a")
	set := load(t, datasets.Source{FS: folder, Path: "mmlu"})
	if diff := cmp.Diff(info("law_test.csv:1", "subject", "law", "split", "test"), set.Examples[1].About()); diff != "" {
		t.Error(diff)
	}
	set = load(t, datasets.Source{FS: folder, Path: "docs"})
	if got := ids(set.Examples); !slices.Equal(got, []string{"a.txt", "deep/b.md"}) || len(set.Report.Notes) != 1 {
		t.Errorf("got %q and the notes %q", got, set.Report.Notes)
	}
	if _, err := (datasets.Source{FS: folder, Path: "mixed"}).Load(t.Context()); err == nil || !strings.Contains(err.Error(), "b.csv: its examples are of the kind") {
		t.Errorf("got %v", err)
	}
}

func TestContextsInFiles(t *testing.T) {
	set := load(t, datasets.Source{
		FS: files("secret.txt", "b", "docs/a.txt", "a b", "set.csv", "question,doc,answer\n?,a.txt,b\n?,../secret.txt,b"), Path: "set.csv",
		Fields: datasets.Fields{Context: "doc", ContextDir: "docs"}, SkipBad: true,
	})
	want := []example.Example{example.Extractive{Info: info("1", "doc", "a.txt"), Context: "a b", Question: "?", Answers: []example.Answer{at(2, "b")}}}
	if diff := cmp.Diff(want, set.Examples); diff != "" || !strings.Contains(set.Report.Problems[0].Detail, "is outside docs") {
		t.Error(diff, set.Report.Problems)
	}
}

func TestPlainTextWithoutAName(t *testing.T) {
	for _, text := range []string{"One line.", "One line.\nAnd another.\n", "One line.\nThen, with a comma, another.\n"} {
		if _, err := fromText(text).Load(t.Context()); err == nil || !strings.Contains(err.Error(), "--format txt") {
			t.Errorf("%q: got %v", text, err)
		}
		source := fromText(text)
		source.Format = datasets.Text
		if got := load(t, source).Examples[0].(example.Document).Text; got != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
}

func TestEncodings(t *testing.T) {
	named := fromText("text\n\xca\xe8\xbf\xe2")
	named.Encoding = "windows-1251"
	for _, source := range []datasets.Source{named, fromText("\xff\xfet\x00e\x00x\x00t\x00\n\x00\x1a\x04\x38\x04\x57\x04\x32\x04")} {
		if got := load(t, source).Examples[0].(example.Document).Text; got != "Київ" {
			t.Errorf("got %q", got)
		}
	}
}

func TestNestedParquet(t *testing.T) {
	type sentences struct {
		Title     []string   `parquet:"title,list"`
		Sentences [][]string `parquet:"sentences,list"`
	}
	type row struct {
		Question string    `parquet:"question"`
		Context  sentences `parquet:"context"`
		Day      int32     `parquet:"day,date"`
		Cost     int64     `parquet:"cost,decimal(2:10)"`
		Note     *string   `parquet:"note,optional"`
	}
	var content bytes.Buffer
	if err := parquet.Write(&content, []row{{"?", sentences{[]string{"A", "B", "C"}, [][]string{{"a", "b"}, {}, {"c"}}}, 365, -150, nil}}); err != nil {
		t.Fatal(err)
	}
	got := load(t, datasets.Source{Reader: &content}).Examples[0].(example.FreeText)
	if diff := cmp.Diff(info("1", "day", "1971-01-01", "cost", "-1.50"), got.Info); diff != "" || got.Context != "A\nab\n\nB\n\n\nC\nc" {
		t.Errorf("%s%q", diff, got.Context)
	}
}

func TestSheets(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	fill := func(sheet string, rows ...[]any) datasets.Source {
		_, err := book.NewSheet(sheet)
		for i, row := range rows {
			err = errors.Join(err, book.SetSheetRow(sheet, fmt.Sprint("B", i+3), &row))
		}
		var content bytes.Buffer
		if err := errors.Join(err, book.Write(&content)); err != nil {
			t.Fatal(err)
		}
		return datasets.Source{Reader: &content}
	}
	got := load(t, fill("2023", []any{"Question", "Answer"}, []any{"When?", 1990})).Examples[0].(example.FreeText)
	if !slices.Equal(got.Answers, []string{"1990"}) {
		t.Errorf("got %+v", got)
	}
	if _, err := fill("2024", []any{"Question", "Answer"}, []any{"Who?"}).Load(t.Context()); err == nil || !strings.Contains(err.Error(), `["2023" "2024"]`) {
		t.Errorf("got %v", err)
	}
	source := fill("2024")
	source.Sheet = "2024"
	if got := load(t, source).Examples[0].(example.FreeText); got.Question != "Who?" {
		t.Errorf("got %+v", got)
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

// then returns start, and rest for ever.
func then(start, rest string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(rest, 1+4096/len(rest))})
}

func TestBadInput(t *testing.T) {
	half := func(text string) string { return text[:len(text)/2] }
	spaces := strings.Repeat(" ", 34<<20)
	const good = `{"id":"a","context":"c","question":"?","answer":"c"}` + "\n"
	for _, c := range []struct {
		content any
		want    string
	}{
		{"", "f: there are no examples"},
		{good + good, `f: line 2: id "a": an earlier example has the same id`},
		{good + `{"id":"b","context":"c","question":"?"}`, `line 2: id "b": the answer is missing`},
		{good + `{"id":"b","context":"c","question":["?"],"answer":""}`, "the question should be text, but is a list"},
		{good + `{"context":"c","question":"?","answer":"c","answer":""}`, "two fields for the answer"},
		{good + `{"id":"b","cont`, "f: line 2: the text is cut off"},
		{`{"data":[` + good + ",\n" + half(good), "f: line 3: the text is cut off"},
		{`{"data":[` + good + "]", "cut off"},
		{`[{"text":"a"},{"text":{"a":1}}]`, "line 1: record 2: the context should be text"},
		{`[{"text":"\ud83d"}]`, "stands for no character"},
		{`[1]`, "expected an object"},
		{"text\na\nK\xf6ln", "f: line 3: undecodable bytes"},
		{"t\x00e\x00x\x00t\x00\n\x00", "UTF-16"},
		{"question,answer\n?,a\n?,\"b\nc", "line 3: a quoted cell is never closed"},
		{"question,answer\nOne, or two?,a", "line 2: the table has 2 columns, but this row has 3"},
		{"question,A,B,D,answer\n?,a,b,d,A", `there is a column "D", but none for the option before it`},
		{"context,question,answers\nc,?,{'text': [", "neither JSON nor a Python literal"},
		{"context,ask,answer\nc,?,c", `no known layout: the fields are "context", "ask", "answer"`},
		{"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"},
		{half(gzipped(strings.Repeat(" ", 999) + good)), "gzip file is cut off"},
		{strings.TrimSuffix(gzipped(good), "\x00"), "gzip file is cut off"},
		{half(contentOf(t, datasets.Parquet)), "Parquet file is cut off"},
		{half(contentOf(t, datasets.XLSX)), "xlsx file is cut off"},
		{zipped("data.csv", good), "unpack it"},
		{gzipped("[" + spaces), "inflates to more than"},
		{zipped("xl/sharedStrings.xml", spaces), "inflates to more than"},
		{then("", "["), "nested more than 64 deep"},
		{then("", `{"data":[`), "nested more than 64 deep"},
		{then(`{"text":"`, "a"), "larger than the limit"},
		{then(`{"text":[`, "0,"), "larger than the limit"},
		{then("text\n\"", "a\n"), "larger than the limit"},
	} {
		source := datasets.Source{Path: "f"}
		if source.Reader, _ = c.content.(io.Reader); source.Reader == nil {
			source.Reader = strings.NewReader(c.content.(string))
		}
		if _, err := source.Load(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestSkipBadCountsWhatItSkips(t *testing.T) {
	for _, text := range []string{
		"{\"id\":\"a\",\"text\":\"x\"}\n{\"id\":\n{\"id\":\"a\",\"text\":\"y\"}\n{\"id\":\"b\",\"text\":\"z\"}",
		"id,text\nc,\"x\na,y,z\na,x\nb,z",
	} {
		source := fromText(text)
		source.SkipBad = true
		set := load(t, source)
		if r := set.Report; !slices.Equal(ids(set.Examples), []string{"a", "b"}) || r.Counts[datasets.BadRow] != 2 || r.Problems[0].Line != 2 || r.Problems[1].Line != 3 {
			t.Errorf("got %q and %+v", ids(set.Examples), r)
		}
	}
}

func TestAnArticleOfAnySizeStreams(t *testing.T) {
	paragraph := `{"context":"` + strings.Repeat("a", 50_000) + `","qas":[{"question":"?","answers":[]}]},`
	text := then(`{"data":[{"title":"T","paragraphs":[`, paragraph)
	n := 0
	for e, err := range (datasets.Source{Reader: text}).Stream(t.Context(), nil) {
		if err != nil || e.About().Meta["title"] != "T" {
			t.Fatal(n, err)
		}
		if n++; n == 1500 { // beyond the limit on a record
			break
		}
	}
}

func TestASplitFrameOfAnySizeStreams(t *testing.T) {
	text := then(`{"columns":["title","text"],"data":[`, `["T","`+strings.Repeat("a", 50_000)+`"],`)
	n := 0
	for e, err := range (datasets.Source{Reader: text}).Stream(t.Context(), nil) {
		if n++; err != nil || e.About().Meta["title"] != "T" || e.About().ID != fmt.Sprint(n) {
			t.Fatal(n, err)
		}
		if n == 1500 { // beyond the limit on a record
			break
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, err := range (datasets.Source{Reader: then("", "{\"text\":\"a\"}\n")}).Stream(ctx, nil) {
		if cancel(); err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

func TestCancellingIsNoDamage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fromText(contentOf(t, datasets.XLSX)).Load(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
