package manual_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/manual"
)

// scopeFile has what a snippet may use without declaring it, besides the SDK's packages.
const scopeFile = "docs/testdata/scope.go.txt"

func TestGoSnippetsCompile(t *testing.T) {
	scope, err := os.ReadFile(filepath.Join(manual.Root(), scopeFile))
	if err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(string(scope), "import (")
	for _, path := range goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...") {
		if !strings.Contains(path, "/internal") {
			rest = fmt.Sprintf("%q;", path) + rest
		}
	}
	files := token.NewFileSet()
	pages := map[string]*ast.File{}
	for _, page := range manual.Pages(t) {
		source := fmt.Sprintf("//line %s:1\n%simport (%s%s", scopeFile, head, rest, program(page))
		if pages[page.Path], err = parser.ParseFile(files, "", source, 0); err != nil {
			var all strings.Builder
			scanner.PrintError(&all, err)
			t.Fatal(all.String())
		}
	}
	config := types.Config{
		Importer: importerOf(t, files, pages["README.md"].Imports),
		Error: func(err error) {
			if !strings.Contains(err.Error(), "and not used") { // a snippet stops where it has made its point
				t.Error(err)
			}
		},
	}
	for _, page := range manual.Pages(t) {
		checked, _ := config.Check(page.Path, files, []*ast.File{pages[page.Path]}, nil) // each error has been reported
		checkNames(t, page, checked.Imports())
	}
}

// checkNames looks up what a page's sentences mention, such as `qa.Reader` and `eval.Runner.Run`.
func checkNames(t *testing.T, page manual.Page, packages []*types.Package) {
	t.Helper()
	mention := regexp.MustCompile(`^([a-z]+)\.([A-Z]\w*)(?:\.([A-Z]\w*))?`)
	for _, code := range page.Code() {
		m := mention.FindStringSubmatch(code.Text)
		for _, pkg := range packages {
			if !code.Inline || m == nil || pkg.Name() != m[1] {
				continue
			}
			found := pkg.Scope().Lookup(m[2])
			if found != nil && m[3] != "" {
				found, _, _ = types.LookupFieldOrMethod(found.Type(), true, pkg, m[3])
			}
			if found == nil {
				t.Errorf("%s:%d: there is no %s", page.Path, code.Line, m[0])
			}
		}
	}
}

// program makes one function of a page's snippets. Each is nested in the one before,
// and so may use its variables. Snippets that are declarations stand before the function.
func program(page manual.Page) string {
	declares := regexp.MustCompile(`^(//.*\n)*(func|type) `)
	var declarations, body, closing string
	for _, code := range page.Code() {
		text := fmt.Sprintf("\n//line %s:%d\n%s", page.Path, code.Line, code.Text)
		switch {
		case code.Lang != "go":
		case declares.MatchString(code.Text):
			declarations += text
		default:
			body, closing = body+"{"+text, closing+"}"
		}
	}
	return declarations + "\nfunc _() error {" + body + closing + "\nreturn nil }"
}

// importerOf builds the imported packages, all in one run of the go command.
func importerOf(t *testing.T, files *token.FileSet, imports []*ast.ImportSpec) types.Importer {
	t.Helper()
	args := []string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}
	for _, spec := range imports {
		args = append(args, strings.Trim(spec.Path.Value, `"`))
	}
	exports := map[string]string{}
	for _, line := range goList(t, args...) {
		path, export, _ := strings.Cut(line, " ")
		exports[path] = export
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir, list.Stderr = manual.Root(), t.Output()
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}
