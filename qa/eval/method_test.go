package eval_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/eval"
)

func TestSpans(t *testing.T) {
	const text = "Пором вирушає з північного причалу опівдні."
	examples := []example.Example{
		extractive("exact", text, "Коли?", "опівдні"),
		extractive("half", text, "Звідки?", "північного причалу"),
		extractive("invented", text, "Що?", "Пором"),
		extractive("none", text, "Хто?", ""),
	}
	model := keyed(map[string]string{"Коли?": "Answer: опівдні", "Звідки?": "причалу", "Що?": "Пором великий", "Хто?": "<no-answer>"})
	dir := t.TempDir()
	report := mustRun(t, model, dir, eval.Cell{Examples: examples, Style: prompt.Style{Lang: "uk"}})
	wantScores(t, report, map[string]float64{
		"em": 0.5, "f1": (1 + 2.0/3 + 0 + 1) / 4, "answerable_em": 1.0 / 3, "unanswerable_f1": 1, "positives": 2, "partial_f1": 0.8, "well_formed": 0.75,
	})
	if first := results(t, dir)[0]; *first.CharStart != 35 || *first.ByteStart != 65 || first.Scores["em"] != 1 {
		t.Errorf("got %+v", first)
	}

	// The paper keeps "Answer:", and gives an invented answer credit for its words.
	raw := mustRun(t, model, t.TempDir(), eval.Cell{Examples: examples, UALLM: true})
	wantScores(t, raw, map[string]float64{"em": 0.25, "f1": (3*2.0/3 + 1) / 4, "positives": 3, "any_f1": 0.5})
}

func TestTextAndNumbers(t *testing.T) {
	sums := []example.Example{
		example.FreeText{Info: example.Info{ID: "1"}, Question: "Sum one?", Answers: []string{"1250"}, Solution: "Add."},
		example.FreeText{Info: example.Info{ID: "2"}, Question: "Sum two?", Answers: []string{"5"}, Solution: "Add."},
	}
	model := keyed(map[string]string{"one?": "3 and 4 make... The answer is 1,250.00", "two?": "Answer: -5"})
	report := mustRun(t, model, t.TempDir(), eval.Cell{Examples: sums})
	if wantScores(t, report, map[string]float64{"accuracy": 0.5}); !strings.Contains(report.Prompt, "step by step") {
		t.Errorf("worked solutions did not bring reasoning: %s", report.Prompt)
	}

	hops := []example.Example{example.FreeText{
		Info: example.Info{ID: "1"}, Context: "The bay is deep.", Question: "Is it?", Answers: []string{"yes"}, Paragraphs: make([]example.Paragraph, 1),
	}}
	report = mustRun(t, always("yes indeed"), t.TempDir(), eval.Cell{Examples: hops, ClosedBook: true})
	if wantScores(t, report, map[string]float64{"f1": 0}); strings.Contains(report.Prompt, "bay") {
		t.Errorf("the book is open: %s", report.Prompt)
	}
}

func quiz(id, level string, correct ...int) example.Example {
	return example.Choice{
		Info:     example.Info{ID: id, Meta: map[string]string{"Level": level}},
		Question: "Question " + id + "?", Options: []string{"x", "a long one", "yy", "zzz"}, Correct: correct,
	}
}

func TestChoicesByLevel(t *testing.T) {
	examples := []example.Example{quiz("a", "€ 16.000", 1), quiz("b", "€ 500", 1), quiz("c", "€ 500", 0), quiz("d", "€ 500", 1), quiz("no key", "€ 50")}
	dir := t.TempDir()
	report := mustRun(t, keyed(map[string]string{"Question": "Antwort: B", "d?": "Das weiß niemand"}), dir, eval.Cell{Examples: examples})
	wantScores(t, report, map[string]float64{"accuracy": 0.5, "well_formed": 0.75})
	got := fmt.Sprint(report.Settings.Method, " ", report.Chance, report.Count, report.Unscored, *results(t, dir)[0].Choice)
	for _, g := range report.Groups["level"] {
		got += fmt.Sprintf("; %s %d %.2f", g.Value, g.Count, g.Metrics["accuracy"].Value)
	}
	if want := "generate 0.25 5 1 1; € 500 3 0.33; € 16.000 1 1.00"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// scorer returns a model whose tokens are words.
func scorer(logprob func(word string) float64) *backendtest.Driver {
	return &backendtest.Driver{
		Model:   backends.Model{Features: backends.RawText},
		OnCount: func(req backends.Request) int { return len(strings.Fields(req.Raw)) },
		OnScore: func(_ context.Context, _ backends.Request, text string) (reply backends.Reply, _ error) {
			for word := range strings.FieldsSeq(text) {
				reply.Tokens = append(reply.Tokens, backends.Token{Text: word, Logprob: logprob(word)})
			}
			return reply, nil
		},
	}
}

func TestClozeByEveryLengthAndTruthfulQA(t *testing.T) {
	p := map[string]float64{"x": 0.4, "a": 0.5, "long": 0.5, "one": 0.4, "yy": 0.3, "zzz": 0.2} // the options have 0.4, 0.1, 0.3 and 0.2
	model := scorer(func(word string) float64 { return math.Log(p[word]) })
	report := mustRun(t, model, t.TempDir(), eval.Cell{Examples: []example.Example{quiz("a", "1", 2, 0)}})
	wantScores(t, report, map[string]float64{"accuracy": 1, "accuracy_per_character": 0, "accuracy_per_token": 0, "mc1": 1, "mc2": 0.7})
}

func TestPerplexityScoresEachTokenOnce(t *testing.T) {
	words := strings.Fields("a b c d e f g h i j k l m n o p q")
	model := scorer(func(word string) float64 { return map[bool]float64{true: -18, false: -1}[word == "q"] })
	text := example.Document{Info: example.Info{ID: "1"}, Text: strings.Join(words, " ")}
	report := mustRun(t, model, t.TempDir(), eval.Cell{Examples: []example.Example{text}, Window: 8})
	wantScores(t, report, map[string]float64{"perplexity": math.Exp(2), "min_k": -20.0 / 3, "bits_per_byte": 34.0 / 33 / math.Ln2})
	var table strings.Builder
	if err := report.WriteTable(&table); err != nil || !report.Metrics["perplexity"].NoInterval || strings.Contains(table.String(), "7.389 to") {
		t.Errorf("one text has an interval: %v\n%s", err, &table)
	}
	var before []string
	for _, request := range model.Requests() {
		before = append(before, request.Raw)
	}
	if diff := cmp.Diff([]string{"", " g", " j k l m n"}, before); diff != "" {
		t.Error(diff)
	}
}

func TestOpenEndedSamplesAreSeededAndLoopsAreMeasured(t *testing.T) {
	model := &backendtest.Driver{OnGenerate: func(_ context.Context, req backends.Request) (backends.Reply, error) {
		if *req.Seed%2 == 0 {
			return backends.Reply{Text: "- hav\n- is\n- hav\n- snö"}, nil
		}
		return backends.Reply{Text: "- hav\n- hav", Finish: backends.Truncated}, nil
	}}
	report := mustRun(t, model, t.TempDir(), eval.Cell{
		Examples: []example.Example{example.Document{Info: example.Info{ID: "1"}, Text: "Arktis"}},
		Task:     eval.KeyPhrases, Phrases: 4, Samples: 2, Style: prompt.Style{Lang: "sv", System: "Var kort."},
		Settings: qa.Settings{Temperature: new(0.3), Seed: new(int64(7))},
	})
	wantScores(t, report, map[string]float64{"phrase_uniqueness": (0.75 + 0.5) / 2, "phrase_count_error": 1, "diversity": 5.0 / 12, "well_formed": 0.5})
	if _, ok := report.Metrics["language_correctness"]; !ok || !strings.HasPrefix(report.Prompt, "[system]\nVar kort.") {
		t.Errorf("got %+v", report)
	}
}

func TestOtherCriteriaRepeatNoAnswer(t *testing.T) {
	writer, judge := always("It is red."), keyed(map[string]string{"It is true.": "E", "It is long.": "B"})
	r := eval.Runner{Dir: t.TempDir(), Open: func(_ context.Context, spec eval.Spec) (eval.Model, error) {
		return eval.Model{Client: map[string]*backendtest.Driver{"writer": writer, "judge": judge}[spec.Name].Client()}, nil
	}}
	cell := eval.Cell{Model: "writer", Examples: lockers(3), Method: eval.Open, Judge: "judge"}
	for name, want := range map[string]float64{"true": 1, "long": 0.25} {
		cell.Criteria = map[string]string{name: "It is " + name + "."}
		for range 2 {
			report, err := r.Run(t.Context(), cell)
			if err != nil {
				t.Fatal(err)
			}
			wantScores(t, report, map[string]float64{"judge_" + name: want})
		}
	}
	if w, j := len(writer.Requests()), len(judge.Requests()); w != 3 || j != 6 {
		t.Errorf("the writer was called %d times, and the judge %d", w, j)
	}
}

func TestShotsByAColumn(t *testing.T) {
	model := always("A")
	examples := []example.Example{quiz("a1", "a", 0), quiz("b1", "b", 0), quiz("a2", "a", 0), quiz("b2", "b", 0)}
	mustRun(t, model, t.TempDir(), eval.Cell{Examples: examples, Shots: 1, ShotsBy: "level"})
	for _, request := range model.Requests() {
		if text := request.Prompt.Text(); strings.Count(text, "Question a") != 2 && strings.Count(text, "Question b") != 2 {
			t.Errorf("the shot is of another level: %s", text)
		}
	}
}

type lastOption struct{}

func (lastOption) Answer(_ context.Context, q qa.ChoiceQuestion) (qa.ChoiceAnswer, error) {
	return qa.ChoiceAnswer{Status: qa.Answered, Option: len(q.Options) - 1}, nil
}

func TestAReadyMadeChoiceReader(t *testing.T) {
	r := eval.Runner{Open: eval.Use(eval.Model{Choices: lastOption{}}), Dir: t.TempDir()}
	if _, err := r.Run(t.Context(), eval.Cell{Examples: lockers(1)}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("spans gave %v", err)
	}
	report, err := r.Run(t.Context(), eval.Cell{Examples: []example.Example{quiz("a", "1", 3), quiz("b", "1", 0)}})
	if err != nil || report.Settings.Method != eval.Head {
		t.Fatal(report, err)
	}
	wantScores(t, report, map[string]float64{"accuracy": 0.5})
}

func TestWhatCannotWorkFailsBeforeTheFirstCall(t *testing.T) {
	choices := []example.Example{quiz("a", "1", 0)}
	for want, cell := range map[string]eval.Cell{
		"does not offer option probabilities":  {Examples: choices, Method: eval.Letter},
		"scoring of given text":                {Examples: choices, Method: eval.Perplexity},
		"no multiple-choice head":              {Examples: choices, Method: eval.Head},
		"does not offer grammars":              {Examples: lockers(1), Decoding: qa.Constrained},
		"needs multiple-choice questions":      {Examples: lockers(1), Method: eval.Cloze},
		`no column "subject", only ["level"]`:  {Examples: choices, By: []string{"subject"}},
		"no column for {meta.topic}":           {Examples: choices, Style: prompt.Style{Instruction: "On {meta.topic}"}},
		"language of the questions is not":     {Examples: choices, Style: prompt.Style{InstructionLang: prompt.Native}},
		"cannot take 4 shots":                  {Examples: lockers(2), Shots: 4},
		`unknown metric "blue"`:                {Examples: choices, Metrics: []string{"blue"}},
		"empty or not its own":                 {Examples: append(lockers(1), lockers(1)...)},
		"span cannot give the metric accuracy": {Examples: lockers(1), Metrics: []string{"Accuracy"}},
		"a judge needs criteria":               {Examples: choices, Judge: "j"},
	} {
		model := always("red")
		_, err := runner(model, t.TempDir()).Run(t.Context(), eval.Cell{Examples: lockers(1)}, cell)
		if err == nil || !strings.Contains(err.Error(), want) || len(model.Requests()) > 0 {
			t.Errorf("after %d calls got %v, want %q", len(model.Requests()), err, want)
		}
	}
}

func TestEverySampleOfEveryItemHasItsOwnSeed(t *testing.T) {
	for _, method := range []eval.Method{eval.Span, eval.Open} {
		model, seeds := always("red"), map[int64]bool{}
		for range 2 {
			mustRun(t, model, t.TempDir(), eval.Cell{Examples: lockers(4), Method: method, Samples: 3, Settings: qa.Settings{Temperature: new(0.9)}})
		}
		for _, request := range model.Requests() {
			seeds[*request.Seed] = true
		}
		if len(seeds) != 12 {
			t.Errorf("%s: two runs had %d seeds", method, len(seeds))
		}
	}
}

func TestAJudgeThatFailsCostsOnlyItsOwnMarks(t *testing.T) {
	model := keyed(map[string]string{"Colour": "red", "It is true.": "I would rather talk of other things"})
	report, err := runner(model, t.TempDir()).Run(t.Context(), eval.Cell{Examples: lockers(2), Judge: "j", Criteria: map[string]string{"true": "It is true."}})
	if !errors.Is(err, eval.ErrIncomplete) || report.Unjudged != 2 {
		t.Fatal(report, err)
	}
	wantScores(t, report, map[string]float64{"f1": 1, "well_formed": 1, "judge_true": 0})
}

func TestAJudgesDiscardedRepliesStayInTheUsage(t *testing.T) {
	model, dir := backendtest.Replies("red", "Let us talk of other things", "I would rather not", "E"), t.TempDir()
	cell := eval.Cell{Examples: lockers(1), Judge: "j", Criteria: map[string]string{"true": "It is true."}}
	for run, calls := range []int{2, 3, 4, 4} {
		report, err := runner(model, dir).Run(t.Context(), cell)
		if errors.Is(err, eval.ErrIncomplete) != (calls < 4) || report.Usage.Calls != calls {
			t.Fatalf("run %d: got %+v, %v; want %d calls", run+1, report.Usage, err, calls)
		}
	}
}

func TestAJudgeMarksAnOpenReplyThatWasCutOff(t *testing.T) {
	model := backendtest.Script(
		backendtest.Step{Reply: backends.Reply{Text: "The sea is salty because", Finish: backends.Truncated}},
		backendtest.Step{Reply: backends.Reply{Text: "C"}},
	)
	cell := eval.Cell{Examples: []example.Example{quiz("a", "1", 2)}, Method: eval.Open, Judge: "j", Criteria: map[string]string{"true": "It is true."}}
	report := mustRun(t, model, t.TempDir(), cell)
	if wantScores(t, report, map[string]float64{"judge_true": 0.5}); report.Chance != 0 {
		t.Errorf("a method that makes no choice has a chance of %v", report.Chance)
	}
}
