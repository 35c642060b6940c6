// Package manual finds the code in the project's Markdown pages, for the tests that keep it true.
package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Root returns the folder of the checkout that the running test is in.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "LICENSE")); err == nil {
			break
		}
	}
	return dir
}

// A Page is a Markdown file.
type Page struct {
	Path string // from the root, with slashes
	Text string
}

// Pages returns the README, the manual and the examples' pages.
func Pages(t testing.TB) []Page {
	t.Helper()
	var pages []Page
	root := os.DirFS(Root())
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*.md", "examples/*/*.md"} {
		paths, _ := fs.Glob(root, pattern) // the patterns are well formed
		for _, path := range paths {
			text, err := fs.ReadFile(root, path)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, Page{path, strings.ReplaceAll(string(text), "\r\n", "\n")})
		}
	}
	if len(pages) == 0 {
		t.Fatalf("%s has no pages", Root())
	}
	return pages
}

// Code is a fenced or an indented block, or a part of a sentence between backticks.
type Code struct {
	Text   string
	Lang   string // what follows the opening fence
	Line   int    // where Text begins, from 1
	Inline bool
}

var code = regexp.MustCompile("(?m)^ *```(.*)\n((?s:.*?))^ *```$" + "|^\n((?: {4}.*\n)+)" + "|`([^`\n]+)`")

// Code returns the page's code in order.
func (p Page) Code() []Code {
	var found []Code
	for _, at := range code.FindAllStringSubmatchIndex(p.Text, -1) {
		var c Code
		start, end := max(at[4], at[6], at[8]), max(at[5], at[7], at[9])
		if c.Inline = at[8] >= 0; at[2] >= 0 {
			c.Lang = p.Text[at[2]:at[3]]
		}
		c.Text, c.Line = p.Text[start:end], 1+strings.Count(p.Text[:start], "\n")
		found = append(found, c)
	}
	return found
}

var (
	shellWord = regexp.MustCompile(`(?:"[^"\n]*"|'[^'\n]*'|[^\s;])+|[;\n]`)
	quoted    = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	preamble  = regexp.MustCompile(`^(\$|time|go|run|\w+=.*)$`) // what may stand before a program's name
	ending    = regexp.MustCompile(`^(#|\d?>|<)`)               // a comment or a redirection
)

// CommandLines returns the arguments of each call of a program in a shell script.
func CommandLines(program, script string) [][]string {
	var calls [][]string
	var words []string
	ended := false
	for _, word := range shellWord.FindAllString(strings.ReplaceAll(script, "\\\n", " ")+"\n", -1) {
		switch {
		case word == "\n" || !ended && (word == ";" || word == "|" || word == "&&" || word == "&"):
			if len(words) > 1 && filepath.Base(words[0]) == program {
				calls = append(calls, words[1:])
			}
			words, ended = nil, false
		case ended || ending.MatchString(word):
			ended = true
		case len(words) > 0 || !preamble.MatchString(word):
			words = append(words, quoted.ReplaceAllString(word, "$1$2"))
		}
	}
	return calls
}
