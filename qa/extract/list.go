package extract

import (
	"encoding/json"
	"slices"
	"strings"
)

// List returns the entries of a list, such as key phrases, without bullets,
// numbers and Markdown. If some lines are marked as entries, the others are
// taken for remarks. A list on one line is split at semicolons, or else commas.
// A JSON array of strings is taken as it is.
func List(reply string) []string {
	var marked, plain []string
	if listed := []string(nil); json.Unmarshal([]byte(reply), &listed) == nil {
		return slices.DeleteFunc(listed, isBlank)
	}
	for line := range strings.Lines(reply) {
		line = strings.TrimSpace(line)
		if entry, ok := cutListMark(line); ok {
			marked = append(marked, entry)
		} else if line != "" && !strings.HasSuffix(withoutBold(line), ":") {
			plain = append(plain, line)
		}
	}
	entries := marked
	if len(marked) == 0 {
		entries = plain
	}
	if len(marked) == 0 && len(plain) == 1 {
		separators := ",，、،"
		if strings.ContainsAny(plain[0], ";；؛") {
			separators = ";；؛"
		}
		entries = strings.FieldsFunc(plain[0], func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	for i, entry := range entries {
		entries[i] = unwrap(strings.TrimRight(strings.TrimSpace(withoutBold(entry)), finalMarks))
	}
	return slices.DeleteFunc(entries, isBlank)
}

func isBlank(entry string) bool { return strings.TrimSpace(entry) == "" }

// cutListMark takes "- ", "3. " or "3) " from the start of a line.
func cutListMark(line string) (entry string, ok bool) {
	mark, entry, _ := strings.Cut(line, " ")
	afterNumber := strings.TrimLeft(mark, "0123456789")
	numbered := afterNumber != mark && (afterNumber == "." || afterNumber == ")")
	return entry, numbered || slices.Contains([]string{"-", "*", "•", "–", "—"}, mark)
}
