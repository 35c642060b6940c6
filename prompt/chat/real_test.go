//go:build real

package chat_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/internal/hub"
	"github.com/spanqa/spanqa/internal/realtest"
	"github.com/spanqa/spanqa/internal/tokenconfig"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/prompt/chat"
)

type renderCase struct {
	name     string
	template *chat.Template

	Source   string           `json:"source"`
	Vars     map[string]any   `json:"vars"`
	Messages []prompt.Message `json:"messages"`
	Open     bool             `json:"open"`
	Opening  string           `json:"opening"`
}

// TestRealTemplatesMatchTransformers renders the models' templates that come
// with the engine's module, two models' own files, and random uses of space control.
func TestRealTemplatesMatchTransformers(t *testing.T) {
	cases := slices.Concat(
		conversations(modelCase(t, "SmolLM2-135M-Instruct", map[string]any{})),
		conversations(modelCase(t, "SmolLM3-3B", map[string]any{})), // it has generation tags, and today's date
		conversations(modelCase(t, "SmolLM3-3B", map[string]any{"enable_thinking": false})),
	)
	for _, path := range publishedTemplates(t) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, vars := range []map[string]any{{}, {"enable_thinking": false}} {
			vars["bos_token"], vars["eos_token"] = "<s>", "</s>"
			cases = append(cases, conversations(renderCase{name: filepath.Base(path), Source: string(source), Vars: vars})...)
		}
	}
	published := len(cases)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		source := randomSpacing(random)
		cases = append(cases, renderCase{name: source, Source: source, Vars: map[string]any{}, Messages: dialogue[1:2]})
	}

	var want []*string
	realtest.Python(t, "testdata/render.py", cases, &want)
	rendered := 0
	for i, c := range cases {
		got, err := c.render()
		switch {
		case (err != nil) != (want[i] == nil):
			t.Errorf("%q, %d messages, opening %q: error %v, but transformers fails: %t", c.name, len(c.Messages), c.Opening, err, want[i] == nil)
		case err == nil && got != *want[i]:
			t.Errorf("%q (-transformers +ours):\n%s", c.name, cmp.Diff(*want[i], got))
		case err == nil:
			rendered++
		}
	}
	t.Logf("%d cases, %d of them from models; %d rendered alike", len(cases), published, rendered)
	if rendered < len(cases)*9/10 {
		t.Errorf("only %d of %d cases rendered", rendered, len(cases))
	}
}

func (c renderCase) render() (text string, err error) {
	if c.template == nil {
		if c.template, err = chat.Parse(c.Source, c.Vars); err != nil {
			return "", err
		}
	}
	if c.Open {
		return c.template.Render(prompt.Prompt{Messages: c.Messages, Opening: c.Opening})
	}
	return c.template.Transcript(c.Messages)
}

func conversations(c renderCase) (cases []renderCase) {
	awkward := []prompt.Message{{Role: prompt.User, Content: " \n{{ 1 }} {% raw %} 'п’ять' \"\\n\" <b>&amp; 北京 🚆\t\r\n"}}
	add := func(messages []prompt.Message, open bool, opening string) {
		c.Messages, c.Open, c.Opening = messages, open, opening
		cases = append(cases, c)
	}
	add(dialogue, true, "")
	add(dialogue[1:], true, "")
	add(dialogue[:3], false, "")
	add(dialogue[:2], true, "Let's see: ")
	add(awkward, true, "")
	return cases
}

func publishedTemplates(t *testing.T) []string {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/ardanlabs/jinja").Output()
	if err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "testdata", "templates", "*.jinja"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no templates in %s: %v", dir, err)
	}
	return paths
}

func modelCase(t *testing.T, name string, vars map[string]any) renderCase {
	files, err := hub.Locate(t.Context(), "hf:HuggingFaceTB/"+name, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"tokenizer_config.json", "chat_template.jinja"} {
		if _, err := files.Path(t.Context(), file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
	}
	template, err := chat.Load(files.Dir(), vars)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := tokenconfig.ReadSettings(files.Dir())
	if err != nil {
		t.Fatal(err)
	}
	return renderCase{name: name, template: template, Source: settings.Template, Vars: vars}
}

func randomSpacing(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func() string {
		return pick("", " ", "\n", "\n  ", "\r\n\t", "a", " it's\\n ", "b\n\n", "\u00A0", "{ }")
	}
	block := func(body string) string {
		return "{%" + pick("", "-", "+") + " " + body + " " + pick("", "-", "+") + "%}"
	}
	source := text() + "."
	for range 4 {
		source = text() + source + text() + pick(
			block("if true")+text()+text()+block("endif"),
			block("for i in range(2)")+text()+"{{ i }}"+text()+block("endfor"),
			"{%"+pick("", "-")+" raw "+pick("", "-")+"%}"+text()+"{{ x }}"+text()+block("endraw"),
			"{{"+pick("", "-", "+")+pick(" '}} %}' ", " {'a': {'b': 1}}.a.b ")+pick("", "-")+"}}",
			"{#"+pick("", "-", "+")+" it's "+pick("", "-", "+")+"#}",
		) + text()
	}
	return source
}
