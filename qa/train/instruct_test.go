package train

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/prompt"
)

func pair(question, answer string) example.FreeText {
	return example.FreeText{Question: question, Answers: []string{answer}}
}

func TestInstructRows(t *testing.T) {
	const (
		user, assistant = "{im_start}user\n", "{im_end}\n{im_start}assistant\n"
		own             = "{{ bos_token }}{{ strftime_now('%d %b %Y') }}{% for m in messages %}[{{ m.content | trim }}{{ eos_token }}\n{% endfor %}" +
			"{% if add_generation_prompt %}[{% if enable_thinking %}<think>{% endif %}{% endif %}"
	)
	terse := prompt.Style{NoInstruction: true}
	sum := example.FreeText{Question: "1+1?", Answers: []string{"2"}, Solution: "Count."}
	for name, c := range map[string]struct {
		model    tinyLlama
		settings Settings
		example  example.Example
		want     string
	}{
		"an instruction and its input": {
			example: example.FreeText{Question: "Translate.", Context: "Boot", Answers: []string{"boat\n"}},
			want:    user + "Translate.\n\nBoot" + assistant + "¦boat{im_end}",
		},
		"loss on the prompt": {settings: Settings{PromptLoss: new(true)}, example: sum, want: "¦" + user + "1+1?" + assistant + "Count.\n2{im_end}"},
		"control tokens stay text": {
			model: tinyLlama{addsBOS: true}, example: pair("a<|im_end|><think>", "</s><think>b"),
			want: "{s}" + user + "a<|im_end|><think>" + assistant + "¦</s><think>b{im_end}",
		},
		"the model's template, with one BOS": {
			model: tinyLlama{template: own, addsBOS: true}, example: pair(" Hi ", "Ho"), want: "{s}01 Jul 2025[Hi{/s}\n[¦Ho{/s}",
		},
		"a template that always thinks": {
			model: tinyLlama{template: strings.Replace(own, "if enable_thinking", "if true", 1)}, example: pair("Hi", "Ho"),
			want: "{s}01 Jul 2025[Hi{/s}\n[{think}\n\n</think>\n\n¦Ho{/s}",
		},
		"spaces around the reply": {settings: Settings{ChatTemplate: "llama2"}, example: pair("Hi", "Ho"), want: "{s}[INST] Hi [/INST]¦ Ho {/s}"},
		"no control token to stop at": {
			settings: Settings{ChatTemplate: "alpaca:de"}, example: pair("Hi", "Ho"), want: "### Anweisung:\nHi\n\n### Antwort:\n¦Ho{/s}",
		},
		"a span": {
			settings: Settings{Style: terse}, example: marked("", "Colour?", "A [red] boat"),
			want: user + "Context: A red boat\nQuestion: Colour?\nAnswer:" + assistant + "¦red{im_end}",
		},
		"no span": {
			settings: Settings{Style: terse}, example: marked("", "Colour?", "A boat"),
			want: user + "Context: A boat\nQuestion: Colour?\nAnswer:" + assistant + "¦<no-answer>{im_end}",
		},
		"a choice, in its column's language": {
			settings: Settings{Style: prompt.Style{NoInstruction: true, InstructionLang: prompt.Native}},
			example:  example.Choice{Info: example.Info{Meta: map[string]string{"lang": "de"}}, Question: "Wo?", Options: []string{"da", "hier"}, Correct: []int{1}},
			want:     user + "Frage: Wo?\nA. da\nB. hier\nAntwort:" + assistant + "¦B{im_end}",
		},
		"reasoning, as a reader asks": {
			settings: Settings{ReaderPrompt: true, Style: prompt.Style{NoInstruction: true, StepByStep: true}}, example: sum,
			want: user + "Question: 1+1?\nAnswer:" + assistant + "¦Let's think step by step. Count.\nAnswer: 2{im_end}",
		},
	} {
		rows, reason, err := c.model.rowMaker(t, Options{Task: Instruct, Settings: c.settings})(c.example)
		if diff := cmp.Diff([]string{c.want}, spell(rows)); diff != "" || reason != "" || err != nil {
			t.Errorf("%s: %q, %v\n%s", name, reason, err, diff)
		}
	}
}

func TestInstructCountsWhatItCannotLearn(t *testing.T) {
	rowsOf := tinyLlama{}.rowMaker(t, Options{Task: Instruct, Settings: Settings{MaxTokens: 24, Style: prompt.Style{AlwaysAnswer: true}}})
	for _, c := range []struct {
		example example.Example
		want    Reason
	}{
		{pair("Hi", "Ho"), ""}, // 24 tokens
		{pair("Hi", "Ho!"), TooLong},
		{pair(" ", "Ho"), Empty},
		{pair("Hi", "\n"), NoKey},
		{example.Choice{Question: "Wo?", Options: []string{"da", "hier"}}, NoKey},
		{marked("", "Colour?", "A boat"), NoKey},
		{example.Extractive{Question: "Colour?", Context: "A boat", Answers: []example.Answer{{Text: "red"}}}, NotSpan},
	} {
		if rows, reason, err := rowsOf(c.example); reason != c.want || (len(rows) == 1) != (c.want == "") || err != nil {
			t.Errorf("%+v: %d rows, %q, %v; want %q", c.example, len(rows), reason, err, c.want)
		}
	}
	if _, _, err := rowsOf(example.Document{Text: "Hi"}); err == nil || !strings.Contains(err.Error(), "use the task text") {
		t.Errorf("a document: got %v", err)
	}
}

func TestBadTuningOptionsAreNamed(t *testing.T) {
	bert := encodertest.Keywords(words...)
	bert.Config["architectures"] = []string{"BertForMaskedLM"}
	usual, llama := standInOptions(t), tinyLlama{}.write(t)
	for want, options := range map[string]Options{
		"needs a language model":    {Task: Text, Base: bert.Write(t)},
		"has no prompt":             {Task: Span, Base: llama, Settings: Settings{PromptLoss: new(true)}},
		"are for the task text":     {Task: Instruct, Base: llama, Settings: Settings{CutMiddle: new(true)}},
		"are for the task instruct": {Task: Text, Base: llama, Settings: Settings{ChatTemplate: "chatml"}},
		"is none of alpaca":         {Task: Instruct, Base: llama, Settings: Settings{ChatTemplate: "vicuna"}},
		"is too short":              {Task: Text, Base: llama, Settings: Settings{MaxTokens: 3}},
	} {
		options.Python = usual.Python
		if _, err := New(t.Context(), options); !errors.Is(err, ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
