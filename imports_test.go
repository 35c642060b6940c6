package spanqa

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/spanqa/spanqa/"

// floors lists the packages from the bottom up. A package is on the floor of the
// longest entry that holds it, and imports only from that floor and those below.
var floors = [][]string{
	{"datasets/example", "qa/lang", "qa/span", "internal"},
	{"prompt", "metrics", "datasets", "qa/extract", "internal/grammar", "internal/chatparts"},
	{"backends", "internal/llamaserver", "internal/llamatest", "internal/encodertest"},
	{"qa", "internal/calibfile"},
	{"annotate", "qa/eval", "qa/train", "qa/serve", "qa/search", "backends/langchain"},
	{"annotate/distill", "qa/models"},
	{"cmd", "examples", "internal/bench"},
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func floorOf(path string) (floor int) {
	longest := ""
	for i, folders := range floors {
		for _, folder := range folders {
			if within(path, folder) && len(folder) > len(longest) {
				floor, longest = i, folder
			}
		}
	}
	if longest == "" {
		return -1
	}
	return floor
}

// goList returns a field of each package, with this module's prefix left out.
func goList(t *testing.T, field string) map[string][]string {
	t.Helper()
	output, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join ."+field+` " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	lists := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		if rest, ok := strings.CutPrefix(line, module); ok {
			words := strings.Fields(rest)
			lists[words[0]] = words[1:]
		}
	}
	return lists
}

func TestImportsPointDown(t *testing.T) {
	for path, imports := range goList(t, "Imports") {
		if floorOf(path) < 0 {
			t.Errorf("%s is outside the layout", path)
		}
		for _, imported := range imports {
			if imported, ours := strings.CutPrefix(imported, module); ours && floorOf(imported) > floorOf(path) {
				t.Errorf("%s imports %s, which is above it", path, imported)
			}
		}
	}
}

func TestAProgramPaysOnlyForWhatItImports(t *testing.T) {
	linked := goList(t, "Deps")
	light := []string{"golang.org/x/text", "golang.org/x/sync", "github.com/clipperhouse/uax29"}
	for path, allowed := range map[string][]string{
		"metrics": append(light, module+"metrics", module+"qa/lang", module+"qa/span", module+"internal"),
		"qa": append(light, "golang.org/x/time", "golang.org/x/sys", "github.com/gofrs/flock", module+"internal",
			module+"prompt", module+"qa", module+"datasets/example"),
	} {
		for _, dependency := range linked[path] {
			first, _, _ := strings.Cut(dependency, "/")
			standard, client := !strings.Contains(first, "."), path == "qa" && dependency == module+"backends"
			if !standard && !client && !slices.ContainsFunc(allowed, func(folder string) bool { return within(dependency, folder) }) {
				t.Errorf("%s links %s", path, dependency)
			}
		}
	}
}

func TestOnlyModelsLinksEveryDriver(t *testing.T) {
	for path, linked := range goList(t, "Deps") {
		if floorOf(path) < len(floors)-1 && !within(path, "qa/models") && slices.Contains(linked, module+"qa/models") {
			t.Errorf("%s links qa/models", path)
		}
	}
}

func TestHeavyLibrariesStayInTheirPackages(t *testing.T) {
	homes := map[string]string{
		"github.com/tmc/langchaingo":             "backends/langchain",
		"github.com/openai/openai-go":            "backends/openai",
		"github.com/anthropics/anthropic-sdk-go": "backends/anthropic",
		"github.com/blevesearch/bleve":           "qa/search",
		"github.com/pkoukk/tiktoken-go":          "backends/tokenizer/tiktoken",
		"github.com/sugarme/tokenizer":           "backends/tokenizer/sugarme",
	}
	for path, imports := range goList(t, "Imports") {
		for library, home := range homes {
			uses := slices.ContainsFunc(imports, func(imported string) bool { return within(imported, library) })
			if uses && !within(path, home) && !within(path, "examples") && !within(path, "internal/bench") {
				t.Errorf("%s imports %s, which belongs in %s", path, library, home)
			}
		}
	}
}
