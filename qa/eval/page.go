package eval

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanqa/spanqa/metrics"
)

//go:embed page
var pageFiles embed.FS

// The most that a page lists of its cells' items together, so that a browser opens it quickly.
const (
	pageItems = 25_000
	pageBytes = 48 << 20
)

// writePage writes one self-contained page. Its script draws the charts and the
// items from JSON, and only ever inserts text. No other script is allowed to run.
func writePage(w io.Writer, dir string, report *Report) error {
	layout, err := template.ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	asset := func(name string) string {
		content, _ := pageFiles.ReadFile("page/" + name) // it is embedded
		return string(content)
	}
	script := asset("elements.js") + asset("charts.js") + asset("items.js") + asset("main.js")
	sum := sha256.Sum256([]byte(script))
	rows := report.gridRows(func(names []string) []string { return names })
	shares := slices.DeleteFunc(report.allNames(), func(name string) bool { return scaleOf(name) != metrics.Share })
	costs := slices.DeleteFunc(report.allNames(), func(name string) bool { return scaleOf(name) != metrics.Loss })
	err = layout.Execute(w, map[string]any{
		"Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
		"Style":  template.CSS(asset("page.css")),
		"Title":  report.title(),
		"Totals": report.totals(),
		"Header": rows[0],
		"Rows":   rows[1:],
		"Data":   map[string]any{"cells": report.cells(), "axes": report.axes(), "names": report.allNames(), "shares": shares, "costs": costs},
	})
	if err != nil {
		return err
	}
	cells := report.cells()
	for i, cell := range cells {
		for _, name := range []string{resultsFile, itemsFile} {
			fmt.Fprintf(w, "<script type=\"application/jsonl\" id=\"%s-%d\">", name, i)
			if err := copyLines(w, filepath.Join(dir, cell.Folder, name), max(pageItems/len(cells), 1), pageBytes/2/len(cells)); err != nil {
				return err
			}
			fmt.Fprintln(w, "</script>")
		}
	}
	_, err = fmt.Fprintf(w, "<script>%s</script>\n</body>\n</html>\n", script)
	return err
}

// title names the model and the data set, if all cells have the same.
func (r *Report) title() string {
	var models, sets []string
	for _, cell := range r.cells() {
		models = appendNew(models, cmp.Or(cell.Settings.Model, "A model"))
		sets = appendNew(sets, cmp.Or(cell.Settings.Data, "a data set"))
	}
	model, set := models[0], filepath.Base(sets[0])
	if len(models) > 1 {
		model = fmt.Sprint(len(models), " models")
	}
	if len(sets) > 1 {
		set = fmt.Sprint(len(sets), " data sets")
	}
	return printable(model) + " on " + printable(set)
}

// copyLines copies the first lines of a JSON Lines file, so that none can end a script element.
func copyLines(w io.Writer, path string, lines, size int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for reader := bufio.NewReader(file); lines > 0 && size > 0; lines-- {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if _, err := w.Write(bytes.ReplaceAll(line, []byte("<"), []byte(`\u003c`))); err != nil {
			return err
		}
		size -= len(line)
	}
	return nil
}
