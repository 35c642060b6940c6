package search_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/search"
	"github.com/spanqa/spanqa/qa/span"
)

func oldFile(text string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(text), ModTime: time.Unix(1e9, 0)}
}

func syncTo(t *testing.T, index *search.Index, folder fs.FS) search.SyncReport {
	t.Helper()
	report, err := index.Sync(t.Context(), folder, search.SyncOptions{})
	check(t, err)
	return report
}

func TestSyncFollowsAFolder(t *testing.T) {
	index := open(t, search.Options{}, qa.Passage{ID: "added", Text: "key"})
	folder := fstest.MapFS{
		"a.txt": oldFile("key"), "guides/old/b.MD": oldFile("key"), "c.html": oldFile("<p>key"), "d.txt": oldFile("key"),
		".git/x.txt": oldFile("key"), "fresh.txt": {Data: []byte("key"), ModTime: time.Now().Add(time.Second)},
	}
	if diff := cmp.Diff(search.SyncReport{Files: 5, Indexed: 5}, syncTo(t, index, folder)); diff != "" {
		t.Error(diff)
	}
	delete(folder, "a.txt")
	folder["c.html"], folder["d.txt"] = oldFile("<p>door"), oldFile("key\x00")
	folder["fresh.txt"] = &fstest.MapFile{Data: []byte("cat"), ModTime: folder["fresh.txt"].ModTime}
	if got := syncTo(t, index, folder); got.Files != 3 || got.Indexed != 2 || got.Removed != 2 {
		t.Errorf("got %+v", got)
	}
	for want, q := range map[string]qa.Query{
		"added guides/old/b.MD": {Text: "key"}, "c.html fresh.txt": {Text: "door cat"},
		"guides/old/b.MD": {Text: "key", Filter: map[string]string{"folder": "guides", "type": "md"}},
	} {
		if got := find(t, index, q); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if _, err := index.Sync(t.Context(), os.DirFS(filepath.Join(t.TempDir(), "absent")), search.SyncOptions{}); err == nil || index.Len() != 4 {
		t.Errorf("a missing folder gave %v, and left %d documents", err, index.Len())
	}
}

// A MapFS, like Windows, has no time that a copy cannot set.
func TestSyncSeesAChangeThatNoTimeShows(t *testing.T) {
	index := open(t, search.Options{})
	for _, text := range []string{"Monday", "Friday"} {
		folder := fstest.MapFS{"a.txt": {Data: []byte(text), ModTime: time.Unix(1e9, 0)}}
		if first, again := syncTo(t, index, folder), syncTo(t, index, folder); first.Indexed != 1 || again.Indexed != 0 {
			t.Errorf("%s: indexed %d files, and then %d", text, first.Indexed, again.Indexed)
		}
		if got := find(t, index, qa.Query{Text: text}); got != "a.txt" {
			t.Errorf("%s is in %q", text, got)
		}
	}
}

func TestSyncNamesWhatItSkips(t *testing.T) {
	report := syncTo(t, open(t, search.Options{}), fstest.MapFS{
		"good.txt": oldFile("\xff\xfek\x00e\x00y\x00"), "empty.md": oldFile(""),
		"a.pdf": oldFile(""), "b.docx": oldFile(""), "c.png": oldFile(""), "d.txt": oldFile("\xff\x01\x00"), "e.txt": oldFile("caf\xe9"),
		"f.txt": {Mode: fs.ModeSymlink, Data: []byte("absent")}, "g.txt": {Mode: fs.ModeNamedPipe},
	})
	want := map[string]string{
		"a.pdf": "pdftotext", "b.docx": "pandoc", "c.png": "not a .txt", "d.txt": "binary", "e.txt": "not valid UTF-8", "f.txt": "not exist", "g.txt": "regular",
	}
	for _, s := range report.Skipped {
		if !strings.Contains(s.Reason, want[s.Path]) {
			t.Errorf("got %+v", s)
		}
	}
	if report.Files != 2 || len(report.Skipped) != len(want) {
		t.Errorf("got %+v", report)
	}
}

func pageOf(t *testing.T, markup string) qa.Passage {
	t.Helper()
	index := open(t, search.Options{})
	syncTo(t, index, fstest.MapFS{"a.html": oldFile("<p>key</p>" + markup)})
	hits, err := index.Retrieve(t.Context(), qa.Query{Text: "key"})
	check(t, err)
	if len(hits) == 0 {
		t.Skip("it is not text")
	}
	return hits[0].Passage
}

func TestOffsetsOfAPageAreInItsFile(t *testing.T) {
	const markup = "<style>p{}</style><!-- no --><h1 title='é>'>Caf&eacute;</h1>\r\n<script>if (a<b) x()</script>" +
		"<p>R&D is\r\n  in <b>ro</b>om&nbsp;4 &amp; 5<br>today<table><tr><td>1<td>2</table>"
	page := pageOf(t, markup)
	if diff := cmp.Diff("key\n\nCafé\n\nR&D is in room\u00a04 & 5\ntoday\n\n1 2", page.Text); diff != "" {
		t.Fatal(diff)
	}
	for text, want := range map[string]string{"Café": "Caf&eacute;", "oda": "oda", "is in room": "is\r\n  in <b>ro</b>om", "& 5": "&amp; 5"} {
		at := page.Offsets(span.Span{End: len(text)}.Shift(strings.Index(page.Text, text)))
		if got := string([]rune("<p>key</p>" + markup)[at.CharStart:at.CharEnd]); got != want {
			t.Errorf("%q is at %q", text, got)
		}
	}
}

func FuzzEveryCharacterOfAPageHasAPlace(f *testing.F) {
	for _, seed := range []string{"<p>a &amp b&#x1F686;&notit;</p>", "<script/>é<textarea><b></textarea><", "<![CDATA[x]]>\r<a href='"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, markup string) {
		page, previous := pageOf(t, markup), 0
		for i, r := range page.Text {
			file, at := page.Origin.Locate(span.Span{Start: i, End: i + len(string(r))})
			if r <= ' ' {
				continue
			}
			if !at.In(file) || at.Start < previous || at.Of(file) != string(r) && !strings.HasPrefix(at.Of(file), "&") {
				t.Fatalf("%q is at %v", r, at)
			}
			previous = at.Start
		}
	})
}
