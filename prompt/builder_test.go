package prompt_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/lang"
)

var (
	river  = example.Choice{Question: "Fluss?", Options: []string{"Harz", "Main"}, Correct: []int{1}}
	city   = example.Choice{Info: example.Info{Meta: map[string]string{"subject": "Orte"}}, Question: "Stadt?", Options: []string{"Ulm", "Inn"}}
	oneOff = prompt.Shots[example.Choice]{N: 1, Pool: []example.Choice{river}}
)

func build[T prompt.Item](t *testing.T, style prompt.Style, shots prompt.Shots[T], item T) prompt.Prompt {
	t.Helper()
	b, err := prompt.New(style, shots)
	if err != nil {
		t.Fatal(err)
	}
	p, err := b.Build(item)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// show writes a prompt on one line, with a bar where its shared part ends.
func show(p prompt.Prompt) string {
	var text strings.Builder
	for i, m := range p.Messages {
		if i == p.Shared.Message {
			m.Content = m.Content[:p.Shared.Offset] + "|" + m.Content[p.Shared.Offset:]
		}
		fmt.Fprintf(&text, "<%s>%s", m.Role, m.Content)
	}
	return text.String() + p.Opening
}

func TestVariants(t *testing.T) {
	var none prompt.Shots[example.Choice]
	de := lang.Get("de").Prompts
	tests := []struct {
		name  string
		style prompt.Style
		shots prompt.Shots[example.Choice]
		want  string
	}{
		{"native", prompt.Style{Lang: "de", InstructionLang: prompt.Native}, none,
			"<user>" + de.Choice + " " + de.Brief + "|\n\nFrage: Stadt?\nA. Ulm\nB. Inn\nAntwort:"},
		{"step by step", prompt.Style{InstructionLang: "de", StepByStep: true}, none,
			"<user>" + de.Choice + " " + de.Reason + "|\n\nFrage: Stadt?\nA. Ulm\nB. Inn\nAntwort:" + de.StepByStep},
		{"a language without wording", prompt.Style{Lang: "ka", Instruction: "Pick."}, none,
			"<user>Pick.|\n\nQuestion: Stadt?\nA. Ulm\nB. Inn\nAnswer:"},
		{"inline, no cue", prompt.Style{NoInstruction: true, InlineOptions: true, NoCue: true, Labels: prompt.Cyrillic}, none,
			"<user>|Question: Stadt?\nOptions: А) Ulm Б) Inn"},
		{"shots alone", prompt.Style{NoInstruction: true, Labels: prompt.Digits}, oneOff,
			"<user>Question: Fluss?\n1. Harz\n2. Main\nAnswer: 2|\n\nQuestion: Stadt?\n1. Ulm\n2. Inn\nAnswer:"},
		{"turns", prompt.Style{System: "Be kind.", Instruction: "Pick.", Turns: true, NoCue: true}, oneOff,
			"<system>Be kind.<user>Pick.\n\nQuestion: Fluss?\nA. Harz\nB. Main<assistant>B<user>|Question: Stadt?\nA. Ulm\nB. Inn"},
		{"template", prompt.Style{Instruction: `On {meta.subject}, as {"a": 1} or {{x}}.`, Template: "{question}\n{options}\n=>"}, oneOff,
			"<user>On Orte, as {\"a\": 1} or {x}.\n\nFluss?\nA. Harz\nB. Main\n=> B|\n\nStadt?\nA. Ulm\nB. Inn\n=>"},
	}
	for _, tt := range tests {
		if diff := cmp.Diff(tt.want, show(build(t, tt.style, tt.shots, city))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestInstructionFitsTheItem(t *testing.T) {
	en := lang.Get("en").Prompts
	free, spans := prompt.Shots[example.FreeText]{}, prompt.Shots[example.Extractive]{}
	asked := example.Extractive{Context: "c", Question: "q"}
	for want, p := range map[string]prompt.Prompt{
		en.OpenBook:                           build(t, prompt.Style{}, free, example.FreeText{Context: "c", Question: "q"}),
		en.ClosedBook:                         build(t, prompt.Style{}, free, example.FreeText{Question: "q"}),
		en.Extractive + " " + en.Unanswerable: build(t, prompt.Style{}, spans, asked),
		en.Extractive:                         build(t, prompt.Style{AlwaysAnswer: true}, spans, asked),
		en.Blank:                              build(t, prompt.Style{}, oneOff, example.Choice{Question: "_ flows", Form: example.Blank, Options: city.Options}),
	} {
		if !strings.HasPrefix(p.Text(), want+" "+en.Brief) {
			t.Errorf("got %q, want the instruction %q", p.Text(), want)
		}
	}
}

func TestShotsReasonOnlyStepByStep(t *testing.T) {
	shots := prompt.Shots[example.FreeText]{N: 1, Pool: []example.FreeText{{Question: "2+2?", Solution: "Two and two.", Answers: []string{"4"}}}}
	for stepByStep, want := range map[bool]string{
		false: "Question: 2+2?\nAnswer: 4\n\nQuestion: 3+3?\nAnswer:",
		true:  "Question: 2+2?\nAnswer: Let's think step by step. Two and two.\nAnswer: 4\n\nQuestion: 3+3?\nAnswer: Let's think step by step.",
	} {
		if got := build(t, prompt.Style{NoInstruction: true, StepByStep: stepByStep}, shots, example.FreeText{Question: "3+3?"}).Text(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestItemsTextStaysText(t *testing.T) {
	item := example.Extractive{Context: " {question} %s\n", Question: "{context}{{x}}"}
	got := build(t, prompt.Style{NoInstruction: true, Template: "[{context}][{question}]"}, prompt.Shots[example.Extractive]{}, item).Text()
	if want := "[" + item.Context + "][" + item.Question + "]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadStylesAndItems(t *testing.T) {
	tests := []struct {
		style prompt.Style
		item  example.Choice
		want  string
	}{
		{prompt.Style{InstructionLang: "ka"}, city, `no instruction in the language "ka"`},
		{prompt.Style{InstructionLang: prompt.Native}, city, "language of the questions is not given"},
		{prompt.Style{Instruction: "x", NoInstruction: true}, city, "asks for none"},
		{prompt.Style{Labels: "greek"}, city, `"greek"`},
		{prompt.Style{Template: "{qestion}"}, city, "{qestion} is none of"},
		{prompt.Style{Template: "{options}"}, city, "no {question}"},
		{prompt.Style{Template: "{question} {meta.level}"}, city, "no column for {meta.level}"},
		{prompt.Style{Template: "{question}"}, example.Choice{Context: "c", Question: "q", Options: city.Options}, "no {context}"},
		{prompt.Style{}, example.Choice{Info: example.Info{ID: "7"}, Question: " "}, `item "7" has no question`},
		{prompt.Style{}, example.Choice{Question: "q"}, "no options"},
		{prompt.Style{}, example.Choice{Question: "q", Options: make([]string, 27)}, "use digits"},
		{prompt.Style{}, example.Choice{Question: "q", Options: city.Options, Form: example.Blank}, `no "_"`},
	}
	for _, tt := range tests {
		b, err := prompt.New(tt.style, prompt.Shots[example.Choice]{})
		if err == nil {
			_, err = b.Build(tt.item)
		}
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want an error with %q", err, tt.want)
		}
	}
}

func TestCloze(t *testing.T) {
	const shot = "Question: Fluss?\nAnswer: Main\n\n"
	for form, tt := range map[example.Form]struct {
		question string
		want     []prompt.Continuation
	}{
		example.Asked:        {"Stadt?", []prompt.Continuation{{shot + "Question: Stadt?\nAnswer:", " Ulm"}, {shot + "Question: Stadt?\nAnswer:", " Inn"}}},
		example.Continuation: {"Er wohnt in", []prompt.Continuation{{shot + "Er wohnt in", " Ulm"}, {shot + "Er wohnt in", " Inn"}}},
		example.Blank:        {"In _ wohnt er.", []prompt.Continuation{{shot + "In Ulm", " wohnt er."}, {shot + "In Inn", " wohnt er."}}},
	} {
		c, err := prompt.NewCloze(prompt.Style{}, oneOff)
		if err != nil {
			t.Fatal(err)
		}
		got, err := c.Build(example.Choice{Question: tt.question, Form: form, Options: city.Options})
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%q: %v (-want +got):\n%s", form, err, diff)
		}
	}
}

func TestClozeWithALongOrFinalBlank(t *testing.T) {
	c, err := prompt.NewCloze(prompt.Style{}, prompt.Shots[example.Choice]{})
	if err != nil {
		t.Fatal(err)
	}
	for question, want := range map[string]prompt.Continuation{
		"In ____ wohnt er.": {"In Ulm", " wohnt er."},
		"Er wohnt in __":    {"Er wohnt in", " Ulm"},
	} {
		if got, err := c.Build(example.Choice{Question: question, Form: example.Blank, Options: city.Options}); err != nil || got[0] != want {
			t.Errorf("%q: got %q, %v; want %q first", question, got, err, want)
		}
	}
}

func TestClozeInTheQuestionsLanguage(t *testing.T) {
	c, err := prompt.NewCloze(prompt.Style{InstructionLang: prompt.Native}, prompt.Shots[example.Choice]{})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := c.In("de").Build(example.Choice{Question: "Stadt?", Options: city.Options}); err != nil || got[0].Context != "Frage: Stadt?\nAntwort:" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOpenEnded(t *testing.T) {
	style, sv := prompt.Style{InstructionLang: "sv", System: "S"}, lang.Get("sv").Prompts
	check := func(p prompt.Prompt, err error) func(instruction, rest string) {
		return func(instruction, rest string) {
			t.Helper()
			if want := "<system>S<user>" + instruction + "|\n\n" + rest; show(p) != want {
				t.Errorf("got %q, %v; want %q", show(p), err, want)
			}
		}
	}
	check(style.Explain("Varför?"))(sv.Explain, "Fråga: Varför?")
	check(style.Summarise("Lång."))(sv.Summary, "Text: Lång.")
	check(style.KeyPhrases("{count}", 7))(strings.Replace(sv.KeyPhrases, "{count}", "7", 1), "Tema: {count}")
	check(style.Compose("hav", []string{"salt", "vind"}))(sv.Compose, "Tema: hav\nNyckelfraser: salt; vind")
	if _, err := style.Summarise(" "); err == nil {
		t.Error("an empty text gave no error")
	}
}

func TestBuiltInWordingIsWhole(t *testing.T) {
	for tag := range strings.FieldsSeq("en uk de sv lt da hr pl ru es fr") {
		w := lang.Get(tag).Prompts
		for _, fields := range []reflect.Value{reflect.ValueOf(w), reflect.ValueOf(w.Labels)} {
			for field, value := range fields.Fields() {
				if value.IsZero() {
					t.Errorf("%s has no %s", tag, field.Name)
				}
			}
		}
		if w.Source != "model-written" || !strings.Contains(w.Reason, w.Labels.Answer+":") {
			t.Errorf("%s: the source is %q, and %q should name the answer's label", tag, w.Source, w.Reason)
		}
	}
}

func TestOwnLanguage(t *testing.T) {
	finnish, err := lang.Parse([]byte(`{"tag": "fi", "prompts": {
		"labels": {"context": "Teksti", "question": "Kysymys", "answer": "Vastaus"},
		"closed_book": "Vastaa kysymykseen.", "brief": "Kirjoita vain vastaus."}}`))
	if err != nil {
		t.Fatal(err)
	}
	if err := lang.Register(finnish); err != nil {
		t.Fatal(err)
	}
	b, err := prompt.New(prompt.Style{InstructionLang: prompt.Native}, prompt.Shots[example.FreeText]{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := b.In("fi").Build(example.FreeText{Question: "Miksi?"})
	if want := "Vastaa kysymykseen. Kirjoita vain vastaus.\n\nKysymys: Miksi?\nVastaus:"; p.Text() != want {
		t.Errorf("got %q, %v; want %q", p.Text(), err, want)
	}
	if _, err := b.In("fi").Build(example.FreeText{Context: "c", Question: "Miksi?"}); err == nil || !strings.Contains(err.Error(), "open_book") {
		t.Errorf("got %v, want an error that names the missing wording", err)
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{"a": {{b}}} {meta.subject} {`)
	f.Fuzz(func(t *testing.T, text string) {
		b, err := prompt.New(prompt.Style{NoInstruction: true, Template: "{question}\n" + text}, prompt.Shots[example.Choice]{})
		if err != nil {
			return
		}
		if p, err := b.Build(city); !strings.Contains(text, "{") && p.Text() != "Stadt?\n"+text {
			t.Errorf("got %q, %v", p.Text(), err)
		}
	})
}
