package datasets

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spanqa/spanqa/datasets/example"
)

// CleanOptions say how [Clean] merges the levels of duplicates.
type CleanOptions struct {
	// LevelColumn holds a question's difficulty. The default is "level", if there is one.
	LevelColumn string

	// Levels lists its values from the lowest. By default numbers below 50 are
	// their own indexes, prizes such as "1.000 €" are ranked, and words are not merged.
	Levels []string
}

// A Cleaning says what [Clean] did, by ID.
type Cleaning struct {
	Edited []string `json:"edited"` // their question or options were tidied

	// Merged lists groups of duplicates, of which the first is kept.
	Merged [][]string `json:"merged"`

	// Conflicts lists groups that share a question and its options, but not the
	// right answer. None of them is kept.
	Conflicts [][]string `json:"conflicts"`
}

// Clean removes duplicates, and for multiple choice does what the wwm-german-18k
// study did to its quiz: it strips stray white space and escapes from the ends of
// questions, spells every ellipsis "...", and deletes questions that contradict
// each other. A merged example gets the mean of the levels, rounded down.
// The order of options makes no difference, and contexts are never changed.
func Clean[T example.Example](examples []T, options CleanOptions) ([]T, Cleaning, error) {
	done := Cleaning{[]string{}, [][]string{}, [][]string{}}
	scale, err := newLevelScale(examples, options)
	if err != nil {
		return nil, done, err
	}
	examples = slices.Clone(examples)
	for i, e := range examples {
		if c, ok := any(e).(example.Choice); ok {
			if tidied := tidyChoice(c); tidied.Question != c.Question || !slices.Equal(tidied.Options, c.Options) {
				examples[i], done.Edited = any(tidied).(T), append(done.Edited, c.ID)
			}
		}
	}
	var kept []int
	for _, group := range duplicates(examples) {
		first := examples[group[0]]
		if len(group) == 1 {
			kept = append(kept, group[0])
			continue
		}
		var ids, levels []string
		agree := true
		for _, i := range group {
			ids, levels = append(ids, examples[i].About().ID), append(levels, category(examples[i], scale.column))
			agree = agree && answersOf(examples[i]) == answersOf(first)
		}
		if !agree {
			done.Conflicts = append(done.Conflicts, ids)
			continue
		}
		if level, ok := scale.mean(levels); ok {
			examples[group[0]] = withColumn(first, scale.column, level).(T)
		}
		kept, done.Merged = append(kept, group[0]), append(done.Merged, ids)
	}
	return pick(examples, kept), done, nil
}

func answersOf(e example.Example) string { return setOf(partsOf(e).answers, tidy) }

// duplicates groups the examples that ask the same. Outside multiple choice two
// different answers may both be right, so there the answers must be the same too.
func duplicates[T example.Example](examples []T) [][]int {
	type key struct {
		task
		answers string
	}
	taskOf := tasks(tidy)
	return groupIndexes(len(examples), func(i int) key {
		p := partsOf(examples[i])
		if examples[i].Kind() == example.KindChoice {
			return key{taskOf(p), strconv.FormatBool(len(p.answers) > 0)} // having no key contradicts none
		}
		return key{taskOf(p), setOf(p.answers, tidy)}
	})
}

var quizPatterns = sync.OnceValues(func() (strayEnds, ellipsis *regexp.Regexp) {
	const space = `[\s\p{Z}\x{200B}\x{FEFF}]`
	// At the start, \n may begin LaTeX's \nu, so no small letter may follow it.
	return regexp.MustCompile(`^(?:` + space + `|\\[nrt])+(\P{Ll})|(?:` + space + `|\\[nrt]?)+$`),
		regexp.MustCompile(`[.…]*…[.…]*|\.(?: ?\.){2,}|\.\.$`)
})

func tidyChoice(c example.Choice) example.Choice {
	strayEnds, ellipsis := quizPatterns()
	unify := func(text string) string {
		if text = strings.TrimSpace(text); !strings.Contains(text, "..") && !strings.Contains(text, ". .") && !strings.Contains(text, "…") {
			return text
		}
		return ellipsis.ReplaceAllString(text, "...")
	}
	if strings.ContainsAny(c.Question, "\\\u200B\uFEFF") {
		c.Question = cmp.Or(strayEnds.ReplaceAllString(c.Question, "$1"), c.Question)
	}
	c.Question, c.Options = unify(c.Question), slices.Clone(c.Options)
	for i, option := range c.Options {
		if option != ".." {
			c.Options[i] = unify(option)
		}
	}
	return c
}

// withColumn returns e with a column changed, under the name that it has for it.
func withColumn(e example.Example, column, value string) example.Example {
	meta := map[string]string{}
	maps.Copy(meta, e.About().Meta)
	for name := range meta {
		if strings.EqualFold(name, column) {
			column = name
		}
	}
	meta[column] = value
	return example.WithMeta(e, meta)
}
