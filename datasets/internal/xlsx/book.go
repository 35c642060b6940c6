// Package xlsx reads the rows of a workbook, one at a time, in memory that does
// not grow with their text.
package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/spanqa/spanqa/datasets/internal/archive"
	"github.com/spanqa/spanqa/internal/charset"
)

// The limits of a workbook.
const (
	maxUnpacked = 2 << 30 // bytes
	maxSheets   = 4096
)

// A Book is an open workbook. It is not safe for concurrent use.
type Book struct {
	parts  map[string]*zip.File // by partName
	sheets []string
	paths  map[string]string // of each sheet's part
	stale  bool              // its writer asks for all formulas to be calculated

	shared  sharedStrings
	numbers numberFormats
}

// Open reads all of a workbook but its sheets.
func Open(file io.ReaderAt, size int64) (*Book, error) {
	parts, err := listParts(file, size)
	if err != nil {
		return nil, err
	}
	b := &Book{parts: parts, paths: map[string]string{}, shared: sharedStrings{packed: size}}
	if err := b.readMain(); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close removes the book's temporary file, if it has one.
func (b *Book) Close() { b.shared.close() }

// Sheets returns the names of the worksheets. There is at least one.
func (b *Book) Sheets() []string { return b.sheets }

// listParts refuses a zip file that is no workbook, or that inflates too far.
// The sizes can be trusted: reading a part fails where it exceeds its size.
func listParts(file io.ReaderAt, size int64) (map[string]*zip.File, error) {
	content, err := zip.NewReader(file, size)
	if err != nil {
		return nil, archive.Damaged("xlsx", err)
	}
	parts := map[string]*zip.File{}
	var unpacked int64
	for _, part := range content.File {
		parts[partName(part.Name)] = part
		unpacked += int64(min(part.UncompressedSize64, maxUnpacked+1))
	}
	switch {
	case !slices.ContainsFunc(content.File, func(f *zip.File) bool { return strings.HasPrefix(partName(f.Name), "xl/") }):
		return nil, errors.New("this is a zip archive, but no xlsx workbook: unpack it, or save it as xlsx")
	case parts["xl/workbook.bin"] != nil:
		return nil, errors.New("this is a binary workbook: save it as xlsx")
	case archive.OverInflated(size, unpacked):
		return nil, archive.ErrInflation
	case unpacked > maxUnpacked:
		return nil, errors.New("the workbook unpacks to more than the limit of 2 GiB: save it as CSV")
	}
	return parts, nil
}

func partName(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

// scanPart calls read at the root element of a part.
func (b *Book) scanPart(name string, read func(*scanner)) error {
	part := b.parts[partName(name)]
	if part == nil {
		return archive.Damaged("xlsx", fmt.Sprintf("it lacks the part %q", name))
	}
	content, err := part.Open()
	if err != nil {
		return archive.Damaged("xlsx", err)
	}
	defer content.Close()
	text, err := charset.NewReader(content, "")
	if err == nil {
		err = scan(text, read)
	}
	if err != nil {
		return archive.Damaged("xlsx", fmt.Sprintf("%s: %v", name, err))
	}
	return nil
}

// A link leads from one part to another.
type link struct{ id, kind, path string }

// links returns those of a part, or those of the archive for "".
func (b *Book) links(from string) (links []link, _ error) {
	folder, file := path.Split(from)
	err := b.scanPart(folder+"_rels/"+file+".rels", func(s *scanner) {
		for range s.children {
			target := s.attribute("Target")
			if !strings.HasPrefix(target, "/") {
				target = path.Join(folder, target)
			}
			if links = append(links, link{s.attribute("Id"), path.Base(s.attribute("Type")), target}); len(links) > 2*maxSheets {
				s.fail(fmt.Errorf("there are more than %d sheets", maxSheets))
			}
		}
	})
	return links, err
}

func pathOf(links []link, kind string) string {
	if i := slices.IndexFunc(links, func(l link) bool { return l.kind == kind }); i >= 0 {
		return links[i].path
	}
	return ""
}

// readMain reads the list of sheets, and the parts that all sheets refer to.
func (b *Book) readMain() error {
	links, _ := b.links("") // without them, the usual name will do
	main := cmp.Or(pathOf(links, "officeDocument"), "xl/workbook.xml")
	links, err := b.links(main)
	if err != nil {
		return err
	}
	err = b.scanPart(main, func(s *scanner) {
		for name := range s.children {
			switch name {
			case "workbookPr":
				b.numbers.from1904 = b.numbers.from1904 || s.flag("date1904")
			case "calcPr":
				b.stale = s.flag("fullCalcOnLoad")
			case "sheets":
				b.readSheetList(s, links)
			}
		}
	})
	if err == nil && len(b.sheets) == 0 {
		err = errors.New("the workbook has no worksheet")
	}
	if name := pathOf(links, "styles"); err == nil && b.parts[partName(name)] != nil {
		err = b.scanPart(name, b.numbers.read)
	}
	if name := cmp.Or(pathOf(links, "sharedStrings"), "xl/sharedStrings.xml"); err == nil && b.parts[partName(name)] != nil {
		err = b.scanPart(name, b.shared.read)
		err = cmp.Or(b.shared.diskErr, err)
	}
	return err
}

func (b *Book) readSheetList(s *scanner, links []link) {
	seen := map[string]bool{} // a part that served many sheets would inflate many times
	for range s.children {
		name, id := s.attribute("name"), s.attribute("id")
		switch at := slices.IndexFunc(links, func(l link) bool { return l.id == id }); {
		case at < 0 || b.paths[name] != "" || seen[partName(links[at].path)]:
			s.fail(fmt.Errorf("the sheet %.40q is missing or repeated", name))
		case links[at].kind == "worksheet": // and not a chart
			b.sheets, b.paths[name] = append(b.sheets, name), links[at].path
			seen[partName(links[at].path)] = true
		}
	}
}
