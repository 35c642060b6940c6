package lang

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
)

//go:embed data/*.json
var files embed.FS

var (
	// general serves the empty tag.
	general Language
	// loaded maps a base tag to its *Language, once it has been used or registered.
	loaded sync.Map
)

// Get returns the rules for a language tag, such as "uk", "UK", "uk-UA" or
// "ukr_Cyrl". A language without a data file gets the general rules, with only
// Tag set. For an empty tag, or one that names no language, Tag is empty too.
// The result is shared: do not change it.
func Get(tag string) *Language {
	if tag == "" {
		return &general
	}
	if l, ok := loaded.Load(tag); ok {
		return l.(*Language)
	}
	base := baseOf(tag)
	if l, ok := loaded.Load(base); ok {
		return l.(*Language)
	}
	if _, err := language.ParseBase(base); err != nil {
		return &general
	}
	l, _ := loaded.LoadOrStore(base, builtIn(base))
	return l.(*Language)
}

// Register makes [Get] return l for its tag from now on, in the whole program.
func Register(l *Language) error {
	if err := l.check(); err != nil {
		return fmt.Errorf("language %q: %w", l.Tag, err)
	}
	loaded.Store(baseOf(l.Tag), l)
	return nil
}

// Tags returns the tags of the built-in languages, sorted.
func Tags() []string {
	names, _ := fs.Glob(files, "data/*.json") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".json")
	}
	slices.Sort(names)
	return names
}

// builtIn returns the language in base's data file, or general rules if it has none.
func builtIn(base string) *Language {
	if data, err := files.ReadFile("data/" + base + ".json"); err == nil {
		if l, err := Parse(data); err == nil { // a test parses every file
			l.signature = base
			return l
		}
	}
	return &Language{Tag: base, signature: base + "#general"}
}

// baseOf returns the language that a tag names, without script or region.
func baseOf(tag string) string {
	base := strings.ToLower(strings.TrimSpace(tag))
	if end := strings.IndexAny(base, "-_"); end >= 0 {
		base = base[:end]
	}
	if base == "und" {
		return ""
	}
	if parsed, err := language.All.Parse(base); err == nil {
		shortest, _ := parsed.Base()
		return shortest.String()
	}
	return base
}
