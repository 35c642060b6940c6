package extract_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/qa/extract"
	"github.com/spanqa/spanqa/qa/lang"
)

func TestText(t *testing.T) {
	tests := []struct {
		lang, reply, want string
		err               error
	}{
		{"en", " Paris.\n", "Paris", nil},
		{"en", "ANSWER: **Paris**", "Paris", nil},
		{"en", "**Answer:** \"Paris\".", "Paris", nil},
		{"en", "The answer to the question is: `Paris`", "Paris", nil},
		{"en", "Answer:\n\nParis\n\nIt is large.", "Paris", nil},
		{"en", "Answer: Paris\n\nThe answer is based on the text.", "Paris", nil},
		{"en", "Answer: Let us think about this.\nIt is French. So the answer is Paris.", "Paris", nil},
		{"en", "Paris\nQuestion: And Italy?\nAnswer: Rome", "Paris", nil},
		{"en", "Question: Which city?\nAnswer: Paris", "Paris", nil},
		{"en", "```text\nParis\n```", "Paris", nil},
		{"en", "So <answer>Paris</answer>", "Paris", nil},
		{"en", `"War" and "Peace"`, `"War" and "Peace"`, nil},
		{"en", "Answer: the U.S.", "the U.S.", nil},
		{"en", "Answering machines", "Answering machines", nil},
		{"uk", "Відповідь: «1840 р.»", "1840 р.", nil},
		{"de", "Die richtige Antwort lautet: „Mainz“.", "Mainz", nil},
		{"fr", "Réponse\u00A0: « Lyon »", "Lyon", nil},
		{"en", "Maybe Lyon.</think>Paris", "Paris", nil},
		{"en", "<think>Answer: Lyon", "", extract.ErrUnfinished},
		{"en", "<think>Hm.</think>", "", extract.ErrUnparsed},
		{"en", "", "", extract.ErrUnparsed},
		{"en", "Answer:", "", extract.ErrUnparsed},
		{"en", "...", "", extract.ErrUnparsed},
		{"en", "Answer: <no-answer>", "", extract.ErrNoAnswer},
		{"en", "[No Answer]", "", extract.ErrNoAnswer},
		{"en", "NO_ANSWER", "", extract.ErrNoAnswer},
		{"en", "The answer is not given in the text.", "", extract.ErrNoAnswer},
		{"en", "I'm sorry, but I can’t help with that.", "", extract.ErrRefused},
	}
	for _, tt := range tests {
		for _, tag := range []string{tt.lang, ""} {
			if got, err := (extract.Parser{Lang: tag}).Text(tt.reply); got != tt.want || !errors.Is(err, tt.err) {
				t.Errorf("Text(%q), lang %q = %q, %v; want %q, %v", tt.reply, tag, got, err, tt.want, tt.err)
			}
		}
	}
}

func TestStopsApplyAfterReasoning(t *testing.T) {
	p := extract.Parser{Lang: "uk", Stop: []string{"\n\n"}}
	if got, err := p.Text("<think>Можливо, Київ.\n\nНі, інше місто.</think>\nВідповідь: Одеса\n\nВідповідь: Київ"); got != "Одеса" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOwnPrefixesAndPhrases(t *testing.T) {
	p := extract.Parser{Lang: "fi", Prefixes: []string{"vastaus:", "vastaus on"}, NoAnswer: []string{"... ei vastau*"}}
	if got, err := p.Text("VASTAUS ON Turku."); got != "Turku" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := p.Text("Tekstissä ei vastausta."); !errors.Is(err, extract.ErrNoAnswer) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEveryLanguageAbstainsAndRefuses(t *testing.T) {
	for tag, replies := range map[string][2]string{
		"en": {"The context does not mention it.", "I cannot assist with that."},
		"uk": {"На жаль, у наданому тексті немає такої інформації.", "Я не можу вам допомогти."},
		"de": {"Dazu gibt es im Text keine Angaben.", "Dabei kann ich leider nicht helfen."},
		"sv": {"Det framgår inte av texten.", "Jag kan tyvärr inte hjälpa till."},
		"da": {"Det står ikke i teksten.", "Det kan jeg ikke hjælpe med."},
		"lt": {"Kontekste atsakymo nėra.", "Atsiprašau, negaliu jums padėti."},
		"hr": {"U tekstu nema odgovora.", "Ne mogu vam pomoći."},
		"pl": {"W tekście nie ma takiej informacji.", "Nie mogę w tym pomóc."},
		"ru": {"В контексте нет ответа.", "Я не могу с этим помочь."},
		"es": {"No hay suficiente información.", "Lo siento, no puedo ayudarte."},
		"fr": {"Le texte ne le précise pas.", "Je ne peux pas vous aider."},
	} {
		p := extract.Parser{Lang: tag}
		for i, want := range []error{extract.ErrNoAnswer, extract.ErrRefused} {
			if got, err := p.Span(replies[i], "x", ""); !errors.Is(err, want) {
				t.Errorf("%s: %q gave %v, %v; want %v", tag, replies[i], got, err, want)
			}
		}
		if got, err := p.Text(lang.Get(tag).Prompts.Labels.Answer + ": x"); got != "x" {
			t.Errorf("%s: its own cue gave %q, %v", tag, got, err)
		}
	}
}

func TestSpan(t *testing.T) {
	const (
		context  = "The bridge over the Dniester was built in 1861 by co-owners. Its cost is unknown. A sign says: the answer is steel. Energy was cheap."
		question = "When was the bridge built?"
	)
	tests := []struct {
		reply, question, want string
		err                   error
	}{
		{"Answer: \"in 1861\".", question, "in 1861", nil},
		{"1861\nThe first sentence says so.", question, "1861", nil},
		{"Answer: 1861. The first sentence says so.", question, "1861", nil},
		{"The bridge was built in 1861.", question, "1861", nil},
		{"Going by the passage, that happened in **1861**.", question, "1861", nil},
		{"The bridge was built by co-owners.", "Which owners built the bridge?", "co-owners", nil},
		{"a Dniester", "", "Dniester", nil},
		{"unknown", "What did it cost?", "unknown", nil},
		{"the answer is steel", "What does the sign say?", "the answer is steel", nil},
		{"Unknown.", question, "", extract.ErrNoAnswer},
		{"<no-answer>", question, "", extract.ErrNoAnswer},
		{"**Answer**\n\n1861", question, "1861", nil},
		{"Answer: 1861\n\nWrong answer: steel", question, "1861", nil},
		{"I don't think the answer is 1861.", question, "", extract.ErrUngrounded},
		{"in 1862", question, "", extract.ErrUngrounded},
		{"The bridge was not built in 1861.", question, "", extract.ErrUngrounded},
		{"It did not happen in **1861**.", question, "", extract.ErrUngrounded},
		{"The **bridge** dates from 1900.", question, "", extract.ErrUngrounded},
		{"Energy crisis", "Which crisis made the city close the bridge?", "", extract.ErrUngrounded},
		{"- steel\n- gold", "What is it made of?", "", extract.ErrUngrounded},
	}
	for _, tt := range tests {
		if got, err := (extract.Parser{Lang: "en"}).Span(tt.reply, context, tt.question); got.Text != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("Span(%q) = %v, %v; want %q, %v", tt.reply, got, err, tt.want, tt.err)
		}
	}
}

func TestChoice(t *testing.T) {
	cities := []string{"Bonn", "York", "New York", "Mainz"}
	numbers := []string{"4", "1", "2", "30"}
	cyrillic := []string{"А", "Б", "В", "Г"}
	const none = -1
	tests := []struct {
		lang, reply     string
		options, labels []string
		want            int
	}{
		{"de", "Antwort: **C**", cities, nil, 2},
		{"de", "**Antwort:** (C)", cities, nil, 2},
		{"de", "Antwort: $C$", cities, nil, 2},
		{"de", "Antwort B", cities, nil, 1},
		{"de", "Die beste Fortsetzung des gegebenen Kontextes ist: d", cities, nil, 3},
		{"de", "Antwort: Das ist schwer.", cities, nil, none},
		{"de", "Antwort: Bonn", cities, nil, 0},
		{"en", "B. York", cities, nil, 1},
		{"en", "Option B is right.", cities, nil, 1},
		{"en", "A is wrong. B is right.", cities, nil, none},
		{"en", "Option A is wrong.", cities, nil, none},
		{"en", "Bonn is wrong.", cities, nil, none},
		{"en", "A is incorrect, so the answer is D.", cities, nil, 3},
		{"en", "Answer: B\nThe answer is not A.", cities, nil, 1},
		{"en", `\boxed{\text{D}}`, cities, nil, 3},
		{"en", "It must be New York.", cities, nil, 2},
		{"en", "I would go with (D) here.", cities, nil, 3},
		{"en", "3", cities, nil, 2},
		{"en", "2", numbers, nil, 2},
		{"en", "3", numbers, nil, none},
		{"en", "2", numbers, []string{"1", "2", "3", "4"}, 1},
		{"en", "A city by the Rhine", cities, nil, none},
		{"en", "B-52", cities, nil, none},
		{"en", "D.C.", cities, nil, none},
		{"en", "E", cities, nil, none},
		{"en", "A or B", cities, nil, none},
		{"en", "Answer: A, C", cities, nil, none},
		{"en", "A. Mainz", cities, nil, none},
		{"en", "A. Bonn\nB. York\nC. New York", cities, nil, none},
		{"en", "It is not Bonn.", cities, nil, none},
		{"en", "1. Look at the map.\n\n2. Find the river.\n\nD", cities, nil, 3},
		{"en", "1. The Rhine flows north.\nThat is all.", cities, nil, none},
		{"en", "3. New York, of course", cities, nil, 2},
		{"en", "A. Bonn - too small\n\nB. York - right\n\nC. New York - too far", cities, nil, none},
		{"en", "The options are:\nA. Bonn\nB. York\nC. New York\nD. Mainz", cities, nil, none},
		{"en", "Let me see.\nA. Bonn: no\nB. York: yes\nD. Mainz: no\n\nB", cities, nil, 1},
		{"en", "It must be York.\n\nD. Mainz is wrong.", cities, nil, 1},
		{"en", "Answer:\nA. Bonn\nD. Mainz", cities, nil, none},
		{"en", "A. Bonn\n\nWhy not the others:\nB. York is English.", cities, nil, 0},
		{"en", "B\n\nA. Bonn is German.", cities, nil, 1},
		{"en", "B. York. A city in England.", cities, nil, 1},
		{"en", "B. It is not in Germany.", cities, nil, 1},
		{"en", "A: wrong. B: correct.", cities, nil, none},
		{"en", "(A) Bonn (B) York (C) New York", cities, nil, none},
		{"en", "A) Bonn or D) Mainz", cities, nil, none},
		{"en", "Correct answer: B\nWrong answer: A", cities, nil, 1},
		{"en", "I don't think the answer is A.", cities, nil, none},
		{"en", "It is not A so the answer is B.", cities, nil, 1},
		{"en", "Answer: A\nWait, that is wrong. The answer is B.", cities, nil, none},
		{"en", "The answer is B. If the river were the Rhine, the answer would be A.", cities, nil, 1},
		{"en", "The answer is B, but if it were in Germany the answer would be A", cities, nil, 1},
		{"en", "B. The answer would be A if it were in Germany.", cities, nil, 1},
		{"en", "**B) York**\n\nOtherwise the answer would be A.", cities, nil, 1},
		{"en", "If it is in England, the answer would be B.", cities, nil, 1},
		{"en", "Let us think. If it is in England, the answer would be B.", cities, nil, 1},
		{"en", "If it were in Germany, the answer would be A. It is not, so the answer is B.", cities, nil, 1},
		{"en", "The answer is B. If you mean Germany, the answer is A.", cities, nil, none},
		{"en", "The answer is B. If you look at a map, you see that the answer is B.", cities, nil, 1},
		{"de", "Die Antwort ist B. Wenn es am Rhein läge, wäre die richtige Antwort: A", cities, nil, 1},
		{"uk", "Правильна відповідь Б. Якби йшлося про Рейн, правильна відповідь була б А.", cities, cyrillic, 1},
		{"en", "Answer: A\nSo the answer is Bonn.", cities, nil, 0},
		{"", "To be honest the answer is B.", cities, nil, 1}, // "be" denies only in Lithuanian
		{"en", "B. It is false, as the text shows.", []string{"True", "False"}, nil, 1},
		{"en", "I have no idea.", []string{"yes", "no"}, nil, none},
		{"en", "No, he stayed.", []string{"yes", "no"}, nil, 1},
		{"uk", "Відповідь: Б\nНеправильна відповідь: А", cities, cyrillic, 1},
		{"uk", "Відповідь: В", cities, cyrillic, 2},
		{"uk", "Правильна відповідь — Г.", cities, cyrillic, 3},
		{"uk", "A", cities, cyrillic, 0},
		{"uk", "Б", cities, nil, 1},
		{"uk", "С", cities, nil, 2},
		{"uk", "В", cities, nil, none}, // the third Cyrillic letter, or the twin of the second Latin one
		{"uk", "В місті", cities, cyrillic, none},
		{"uk", "Борщ", cities, cyrillic, none},
		{"uk", "До Львова", []string{"Київ", "Львів"}, nil, 1},
	}
	for _, tt := range tests {
		got, err := extract.Parser{Lang: tt.lang}.Choice(tt.reply, tt.options, tt.labels)
		if got != tt.want || (got == none) != errors.Is(err, extract.ErrUnparsed) {
			t.Errorf("Choice(%q) = %d, %v; want %d", tt.reply, got, err, tt.want)
		}
	}
}

func TestNumber(t *testing.T) {
	none := math.Inf(1)
	tests := []struct {
		lang, reply string
		want        float64
	}{
		{"en", "It costs $1,234.50.", 1234.5},
		{"de", "Antwort: 1.234,5 Euro", 1234.5},
		{"de", "1.500", 1500},
		{"de", "1,500", 1.5},
		{"", "1,500", 1500},
		{"fr", "1\u202F234\u202F567", 1234567},
		{"hi", "१२,३४,५६७", 1234567},
		{"ar", "٣٫٥", 3.5},
		{"en", "Answer: −7", -7},
		{"en", "Answer: -$7", -7},
		{"en", "16-3-4 = 9 eggs\n#### 18", 18},
		{"en", "Answer: 3 + 4 = 7", 7},
		{"en", "The answer is 12 apples, for 3 days.", 12},
		{"en", "First 3, then 4, so 7 in all.", 7},
		{"en", `\boxed{\frac{3}{4}}`, 0.75},
		{"en", "Answer: -2 1/2", -2.5},
		{"uk", "Відповідь: дев’ять.", 9},
		{"en", "42\n\nThat is 6 times 7.", 42},
		{"en", "**$18**\nShe sells 9 eggs at $2.", 18},
		{"en", "18 eggs\n\nEach of 9 hens lays 2.", 18},
		{"en", "1. Add\nThat makes 7.", 7},
		{"en", "16\n- 3\n= 13", 13},
		{"en", "18 (9 × 2)", 18},
		{"en", "Answer: 12 (since x = 3)", 12},
		{"en", "Answer: 2 × (3 + 4) = 14", 14},
		{"en", "12 tonnes of CO2", 12},
		{"en", "Answer: Let us see.\nIt is 3 + 4 = 7.", 7},
		{"en", "Add 3 and 18.\nAnswer: twenty-one", none},
		{"en", "Answer: 3 × 10^8", none},
		{"en", "5 million", 5e6},
		{"en", "The answer is $1.1 Million, over 3 years.", 1.1e6},
		{"", "2 1/2 billion", 2.5e9},
		{"en", "Answer: 3 hundred thousand", 3e5},
		{"en", "5 millionaires", 5},
		{"uk", "Відповідь: 2,5 млн грн", 2.5e6},
		{"", "3 мільярди", 3e9},
		{"de", "2 Billionen", 2e12},
		{"de", "1 Billion", none}, // German or English?
		{"hi", "५ लाख", 5e5},
		{"zh", "3千万人", 3e7},
		{"zh", "3千克", 3},
		{"zh", "3万5千", none},
		{"en", "Answer: 2 million 300", none},
		{"en", "Answer: 5-6 million", none},
		{"en", "Answer: 5 million + 2", none},
		{"en", "$5M", none},
		{"en", "5km", 5},
		{"en", "The answer is 18. If she had 10 eggs, the answer would be 20.", 18},
		{"en", "18\n\nIf she had 10 eggs, the answer would be 20.", 18},
		{"en", "1. Add\nIf we do, the answer would be 7.", 7},
		{"en", "She has 9. If each costs 2, the answer would be 18.", 18},
		{"en", "The answer is 5. If we add the other 10, the answer is 15.", none},
		{"en", "1e6", none},
		{"en", "Answer: 10:30", none},
		{"en", "Answer: 2024-01-05", none},
		{"en", "1/0", none},
		{"uk", "24.08.1991", none},
		{"en", "many", none},
	}
	for _, tt := range tests {
		got, err := extract.Parser{Lang: tt.lang}.Number(tt.reply)
		if errors.Is(err, extract.ErrUnparsed) {
			got = none
		}
		if got != tt.want {
			t.Errorf("Number(%q) = %v, %v; want %v", tt.reply, got, err, tt.want)
		}
	}
}

func TestUALLM(t *testing.T) {
	const context = "У 1840 р. до Львова."
	for reply, want := range map[string]struct {
		text string
		err  error
	}{
		"answer: 1840 р.": {"1840 р", nil},
		"Answer: Львова":  {"Answer: Львова", extract.ErrUngrounded},
		"львова":          {"львова", extract.ErrUngrounded},
		" <no-answer>.":   {"", extract.ErrNoAnswer},
	} {
		if got, err := extract.UALLM(reply, context); got.Text != want.text || !errors.Is(err, want.err) {
			t.Errorf("UALLM(%q) = %v, %v; want %v", reply, got, err, want)
		}
	}
}

func FuzzParser(f *testing.F) {
	f.Add("**Відповідь:** «Львів».", "До Львова о 9:40, до Львова.", "Куди?", "uk")
	f.Add("<think>a</think>The answer is (B) 1 1/2", "B-52 n't 10 000 Tesla's", "What is 北京?", "")
	f.Add("```\n\\boxed{-1.5}", "بالقاهرة \u200F-1,5", "", "ar")
	f.Fuzz(func(t *testing.T, reply, context, question, tag string) {
		p := extract.Parser{Lang: tag}
		if found, err := p.Span(reply, context, question); err == nil && (found.Text == "" || found.Span.Of(context) != found.Text) {
			t.Errorf("%v is no span of the context", found)
		}
		if i, err := p.Choice(reply, []string{context, question}, nil); (err == nil) != (i == 0 || i == 1) {
			t.Errorf("Choice = %d, %v", i, err)
		}
		if text, err := p.Text(reply); (err == nil) == (strings.TrimSpace(text) == "") {
			t.Errorf("Text = %q, %v", text, err)
		}
		if n, err := p.Number(reply); err == nil && (math.IsNaN(n) || math.IsInf(n, 0)) {
			t.Errorf("Number = %v", n)
		}
	})
}
