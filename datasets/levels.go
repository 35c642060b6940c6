package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/spanqa/spanqa/datasets/example"
)

// A levelScale puts the values of a column in order.
type levelScale struct {
	column string
	index  map[string]int // empty if they have no order
	names  []string       // by index
}

// smallLevels bounds the numbers that are indexes. The smallest prize is 50.
const smallLevels = 50

func newLevelScale[T example.Example](examples []T, options CleanOptions) (levelScale, error) {
	s := levelScale{column: cmp.Or(options.LevelColumn, "level"), index: map[string]int{}, names: options.Levels}
	for i, name := range s.names {
		s.index[name] = i
	}
	amounts, units := map[string]int{}, map[string]bool{}
	for _, e := range examples {
		level := category(e, s.column)
		if _, listed := s.index[level]; level != "" && !listed && len(options.Levels) > 0 {
			return s, fmt.Errorf("id %q: its %s %q is not among %q", e.About().ID, s.column, level, options.Levels)
		}
		if _, seen := amounts[level]; level != "" && !seen {
			n, unit := amount(level)
			amounts[level], units[unit] = n, true
		}
	}
	ranked := slices.SortedFunc(maps.Keys(amounts), func(a, b string) int { return cmp.Or(amounts[a]-amounts[b], strings.Compare(a, b)) })
	if len(options.Levels) == 0 && len(units) == 1 && amounts[ranked[0]] >= 0 { // A2 and B1, or 500 and 1 Mio, are not on one scale
		s.rank(ranked, amounts)
	}
	return s, checkColumn(examples, options.LevelColumn)
}

// rank gives indexes to levels that are numbers, in rising order.
func (s *levelScale) rank(levels []string, amounts map[string]int) {
	small := amounts[levels[len(levels)-1]] < smallLevels
	for i, level := range levels {
		for small && len(s.names) < amounts[level] { // a level that no question has
			s.names = append(s.names, strconv.Itoa(len(s.names)))
		}
		if i == 0 || amounts[level] != amounts[levels[i-1]] {
			s.names = append(s.names, level)
		}
		s.index[level] = len(s.names) - 1
	}
}

// levelPattern matches a whole number, perhaps with thousands and zero cents, and the text around it.
var levelPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^\d-]*)(\d{1,3}(?:[.,'’\p{Zs}]\d{3})+|\d+)(?:[.,]00?)?(\D*)$`)
})

// amount returns the number in "7", "7.0" or "€ 16.000", or -1, and the letters around it.
func amount(level string) (n int, unit string) {
	parts := levelPattern().FindStringSubmatch(level)
	if parts == nil {
		return -1, ""
	}
	n, err := strconv.Atoi(only(unicode.IsDigit, parts[2]))
	if err != nil {
		return -1, ""
	}
	return n, strings.ToLower(only(unicode.IsLetter, parts[1]+parts[3]))
}

func only(keep func(rune) bool, text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !keep(r) }), "")
}

// mean returns the level at the mean of the indexes, rounded down.
func (s *levelScale) mean(levels []string) (string, bool) {
	sum, n := 0, 0
	for _, level := range levels {
		if i, ok := s.index[level]; ok {
			sum, n = sum+i, n+1
		}
	}
	if n == 0 {
		return "", false
	}
	return s.names[sum/n], true
}
