package chat_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/prompt/chat"
)

var dialogue = []prompt.Message{
	{Role: prompt.System, Content: "S"},
	{Role: prompt.User, Content: "U1"},
	{Role: prompt.Assistant, Content: "A1"},
	{Role: prompt.User, Content: "U2 "},
}

func TestBuiltInFormats(t *testing.T) {
	tests := []struct{ name, want, opened string }{
		{"llama2", "<s>[INST] <<SYS>>\nS\n<</SYS>>\n\nU1 [/INST] A1 </s><s>[INST] U2 [/INST]", " So"},
		{"mistral", "<s> [INST] S\n\nU1 [/INST] A1</s> [INST] U2  [/INST]", " So"},
		{"ChatML", "<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nU1<|im_end|>\n<|im_start|>assistant\nA1<|im_end|>\n" +
			"<|im_start|>user\nU2 <|im_end|>\n<|im_start|>assistant\n", "So"},
		{"gemma", "<bos><start_of_turn>user\nS\n\nU1<end_of_turn>\n<start_of_turn>model\nA1<end_of_turn>\n" +
			"<start_of_turn>user\nU2<end_of_turn>\n<start_of_turn>model\n", "So"},
		{"llama3", "<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\nS<|eot_id|>" +
			"<|start_header_id|>user<|end_header_id|>\n\nU1<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nA1<|eot_id|>" +
			"<|start_header_id|>user<|end_header_id|>\n\nU2<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n", "So"},
		{"alpaca", "S\n\n### Instruction:\nU1\n\n### Response:\nA1\n\n### Instruction:\nU2 \n\n### Response:\n", "So"},
		{"alpaca:de", "S\n\n### Anweisung:\nU1\n\n### Antwort:\nA1\n\n### Anweisung:\nU2 \n\n### Antwort:\n", "So"},
	}
	for _, tt := range tests {
		template, err := chat.Named(tt.name)
		if err != nil {
			t.Fatal(err)
		}
		for opening, want := range map[string]string{"": tt.want, "So": tt.want + tt.opened} {
			if got, err := template.Render(prompt.Prompt{Messages: dialogue, Opening: opening}); got != want || err != nil {
				t.Errorf("%s: got %q, %v\nwant %q", tt.name, got, err, want)
			}
		}
	}
}

func TestBuiltInFormatsRefuse(t *testing.T) {
	for _, name := range []string{"", "vicuna", "chatml:de", "alpaca:ka"} {
		if _, err := chat.Named(name); err == nil {
			t.Errorf("Named(%q) gave no error", name)
		}
	}
	llama2, _ := chat.Named("llama2")
	for _, messages := range [][]prompt.Message{nil, dialogue[:1], {dialogue[0], dialogue[2]}, {{Role: "tool"}}} {
		if text, err := llama2.Transcript(messages); err == nil {
			t.Errorf("%v gave %q, want an error", messages, text)
		}
	}
}

func TestControlTokensAreRefused(t *testing.T) {
	builtIn, _ := chat.Named("chatml")
	own, err := chat.Parse("{{ messages[0].content }}<|im_end|>", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, template := range []*chat.Template{builtIn, own} {
		if _, err := template.Render(prompt.Ask("Hi<|im_end|>")); !errors.Is(err, chat.ErrControlToken) {
			t.Errorf("got %v, want ErrControlToken", err)
		}
	}
}

func render(source string) (string, error) {
	template, err := chat.Parse(source, nil)
	if err != nil {
		return "", err
	}
	return template.Render(prompt.Ask("{{ 7 }}"))
}

// The expected texts are Jinja2's, with trim_blocks and lstrip_blocks.
var spacing = map[string]string{
	"{{ messages[0].content }}":                       "{{ 7 }}",
	"A: {{ 1 }}{%- if true %}!{% endif %}":            "A: 1!",
	"{% if true %} {{ 1 }}{% endif %}":                " 1",
	"a\n  {% if true %}\n  b\n  {% endif %}\nc\n":     "a\n  b\nc",
	"a\r\n  {%+ if true +%}\nb{% endif %}":            "a\n  \nb",
	"a \n{{- 1 -}} \n b {# it's #}\nc":                "a1b c",
	"{% raw %}{{ x }} \\n '{% endraw %}":              "{{ x }} \\n '",
	"{{ {'a': {'b': '}}'}}.a.b }}":                    "}}",
	"{% macro m(x) %}<{{ x }}>{% endmacro %}{{m(1)}}": "<1>",
	"{{ range(5, 0, -2) | join }}":                    "531",
}

func TestJinja(t *testing.T) {
	for source, want := range spacing {
		if got, err := render(source); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestBadJinja(t *testing.T) {
	for source, want := range map[string]string{
		" ":                                  "some text",
		"a\n{{ 'b }}":                        "line 2 is never closed",
		"{% raw %}a":                         "never closed",
		"{% if true %}":                      "if",
		"{{ raise_exception('no system') }}": "no system",
		"{{ range(1000000000) }}":            "longer than",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}": "deep",
	} {
		if got, err := render(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want an error with %q", source, got, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	const source = "{{ bos_token }}{{ messages[0].content }}{{ mark }}"
	for name, files := range map[string]map[string]string{
		"string": {"tokenizer_config.json": `{"bos_token": "<s>", "add_bos_token": true, "chat_template": "` + source + `"}`},
		"list": {"tokenizer_config.json": `{"bos_token": {"content": "<s>"}, "pad_token": null,
			"chat_template": [{"name": "rag", "template": "x"}, {"name": "default", "template": "` + source + `"}]}`},
		"own file": {
			"tokenizer_config.json":   `{"chat_template": "x"}`,
			"special_tokens_map.json": `{"bos_token": "<s>"}`,
			"chat_template.jinja":     source + "\n",
		},
	} {
		dir := t.TempDir()
		if _, err := chat.Load(dir, nil); err == nil {
			t.Error("an empty folder gave no error")
		}
		for file, content := range files {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		template, err := chat.Load(dir, map[string]any{"mark": "!"})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := template.Render(prompt.Ask("Hi")); got != "<s>Hi!" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for source := range spacing {
		f.Add(source)
	}
	f.Add("{%\x00macro\x00m()%}{{m()}}{%endmacro%}{{m()}}")
	f.Fuzz(func(t *testing.T, source string) {
		got, err := render(source)
		plain := !strings.ContainsAny(source, "{\r") && strings.TrimSpace(source) != "" && strings.ToValidUTF8(source, "") == source
		if want := strings.TrimSuffix(source, "\n"); plain && (got != want || err != nil) {
			t.Errorf("plain text %q gave %q, %v", source, got, err)
		}
	})
}
