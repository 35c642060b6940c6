package search

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	index "github.com/blevesearch/bleve_index_api"

	"github.com/spanqa/spanqa/internal/charset"
	"github.com/spanqa/spanqa/internal/progress"
)

// MaxFileSize is the size in bytes of the largest file that [Index.Sync] reads.
const MaxFileSize = 64 << 20

// SyncOptions are for [Index.Sync]. The zero value works.
type SyncOptions struct {
	// Encoding is that of files without a byte-order mark, such as "windows-1251". Empty means UTF-8.
	Encoding string
	// Progress is where to show a bar if there is much to index; nil for nowhere.
	Progress io.Writer
}

// A SyncReport says what [Index.Sync] did.
type SyncReport struct {
	Files   int // how many the index now holds
	Indexed int // how many of them were new, or may have changed
	Removed int
	Skipped []Skipped
}

// Skipped names a file or folder that is not in the index.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Sync makes the index hold the .txt, .md and .html files of a folder, such as
// os.DirFS("docs"), and of those below it. It indexes only the files that have changed,
// and removes those that are gone. Documents from [Index.Add] stay. Where a file's times
// cannot show every change, as on Windows, it reads the file to find out.
//
// A document's ID is its path. Its metadata are "folder", the first folder of that
// path or ".", and "type": txt, md or html. Of an HTML file, the text is what it shows,
// and [qa.Passage.Offsets] gives places in the file itself.
//
// Names that begin with a dot are passed over. Any other file that cannot be
// indexed is in the report, and is no error.
func (x *Index) Sync(ctx context.Context, folder fs.FS, options SyncOptions) (report SyncReport, err error) {
	if _, err := charset.ReadAll(strings.NewReader(""), options.Encoding); err != nil {
		return report, err
	}
	files, err := list(ctx, folder, options.Encoding, &report)
	if err != nil {
		return report, err
	}
	changed, obsolete, err := x.compare(ctx, files)
	if err != nil {
		return report, err
	}
	report.Files = len(files) - len(changed)
	bar := barFor(changed, options.Progress)
	defer bar.Close()
	err = x.write(ctx, func(yield func(edit) bool) {
		for i, f := range changed {
			bar.Set(int64(i + 1))
			e, err := f.read(folder, options.Encoding)
			if err != nil {
				report.skip(f.path, err)
				continue
			}
			delete(obsolete, f.path)
			if report.Files, report.Indexed = report.Files+1, report.Indexed+1; !yield(e) {
				return
			}
		}
		for path := range obsolete {
			if report.Removed++; !yield(edit{id: path}) {
				return
			}
		}
	})
	return report, err
}

// barFor returns no bar for work that is over in a blink.
func barFor(changed []file, w io.Writer) *progress.Bar {
	const noticeable = 4 << 20 // bytes
	var size int64
	for _, f := range changed {
		size += f.size
	}
	if size < noticeable {
		return nil
	}
	return progress.Items(w, "Indexing", int64(len(changed)))
}

func (r *SyncReport) skip(path string, why error) {
	if inner, ok := errors.AsType[*fs.PathError](why); ok {
		why = inner.Err
	}
	r.Skipped = append(r.Skipped, Skipped{path, why.Error()})
}

// A file is one that may be indexed.
type file struct {
	path, kind string
	size       int64
	stamp      string // changes when the file does
}

var kinds = map[string]string{".txt": "txt", ".text": "txt", ".md": "md", ".markdown": "md", ".html": "html", ".htm": "html", ".xhtml": "html"}

var conversions = map[string]string{
	".pdf":  "a PDF file: convert it with `pdftotext FILE.pdf`",
	".docx": "a Word file: convert it with `pandoc FILE.docx -o FILE.md`",
	".doc":  "a Word file: convert it with `soffice --headless --convert-to txt FILE.doc`",
	".odt":  "an OpenDocument file: convert it with `pandoc FILE.odt -o FILE.md`",
	".rtf":  "an RTF file: convert it with `pandoc FILE.rtf -o FILE.md`",
}

func list(ctx context.Context, folder fs.FS, encoding string, report *SyncReport) (files []file, _ error) {
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "spanqa-index."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case err != nil:
			report.skip(name, err)
		case !entry.IsDir():
			if f, err := inspect(folder, name, encoding); err != nil {
				report.skip(name, err)
			} else {
				files = append(files, f)
			}
		}
		return ctx.Err()
	})
	return files, err
}

func inspect(folder fs.FS, name, encoding string) (file, error) {
	extension := strings.ToLower(path.Ext(name))
	f := file{path: name, kind: kinds[extension]}
	info, err := fs.Stat(folder, name)
	switch {
	case err != nil:
		return f, err
	case info.IsDir():
		return f, errors.New("a link to a folder, which is not followed")
	case !info.Mode().IsRegular():
		return f, errors.New("not a regular file")
	case f.kind == "":
		return f, errors.New(cmp.Or(conversions[extension], "not a .txt, .md or .html file"))
	case info.Size() > MaxFileSize:
		return f, fmt.Errorf("larger than %d MiB: split it", MaxFileSize>>20)
	}
	f.size = info.Size()
	version, err := versionOf(folder, name, info)
	f.stamp = version + "," + encoding
	return f, err
}

// versionOf returns a text that changes whenever a file does. That is its size, times
// and mode where those can be relied on, and otherwise a hash of what it holds.
func versionOf(folder fs.FS, name string, info fs.FileInfo) (string, error) {
	// A file that was just written may be written again within the clock's tick.
	const coarsestTick = 2 * time.Second
	if changed := touched(info); changed.Unix() > 1 && time.Since(changed).Abs() > coarsestTick {
		return fmt.Sprintf("%d,%d,%d,%o", info.Size(), info.ModTime().UnixNano(), changed.UnixNano(), info.Mode()), nil
	}
	data, err := fs.ReadFile(folder, name)
	return fmt.Sprintf("%.16x", sha256.Sum256(data)), err
}

// compare returns the files that the index lacks as they are now, and the paths
// that it holds as they no longer are.
func (x *Index) compare(ctx context.Context, files []file) (changed []file, obsolete map[string]bool, _ error) {
	obsolete = map[string]bool{}
	err := x.view(func(s snapshot) error {
		var failure error
		err := s.postings(ctx, labelsField, fileLabel, func(entry *index.TermFieldDoc, _ int) {
			id, err := s.ExternalID(entry.ID)
			path, _ := parseEntryID(id)
			obsolete[path], failure = true, cmp.Or(failure, err)
		})
		for _, f := range files {
			current := false
			if err == nil && obsolete[f.path] {
				err = s.postings(ctx, labelsField, stampLabel(f.path, f.stamp), func(*index.TermFieldDoc, int) { current = true })
			}
			if current {
				delete(obsolete, f.path)
			} else {
				changed = append(changed, f)
			}
		}
		return cmp.Or(err, failure)
	})
	return changed, obsolete, err
}

func (f file) read(folder fs.FS, encoding string) (edit, error) {
	data, err := fs.ReadFile(folder, f.path)
	if err != nil {
		return edit{}, err
	}
	text, err := charset.ReadAll(bytes.NewReader(data), encoding)
	switch {
	case strings.HasPrefix(text, "%PDF-"):
		return edit{}, errors.New(conversions[".pdf"])
	case strings.Contains(text, "\x00"), err != nil && bytes.IndexByte(data, 0) >= 0:
		return edit{}, errors.New("a binary file, or UTF-16 without a byte-order mark")
	case err != nil:
		return edit{}, err
	}
	top, _, _ := strings.Cut(path.Dir(f.path), "/")
	r := &record{Meta: map[string]string{"folder": top, "type": f.kind}, HTML: f.kind == "html", text: text}
	if r.HTML {
		text = parsePage(text).text
	}
	return edit{id: f.path, record: r, text: text, labels: []string{fileLabel, stampLabel(f.path, f.stamp)}}, nil
}
