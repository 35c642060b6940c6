package annotate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/span"
)

// A case is a pair as written, what the round trip reads, and the answer that is kept or the reason why none is.
type filterCase struct{ question, answer, reading, want string }

func checkFilters(t *testing.T, tag, text string, off []annotate.Reason, cases []filterCase) {
	t.Helper()
	var texts, want []string
	reader := key{}
	for _, c := range cases {
		texts, want = append(texts, c.question, c.answer), append(want, c.question+" "+c.want)
		if c.reading != "" {
			reader[c.question] = c.reading
		}
	}
	dir, options := t.TempDir(), annotate.Options{Lang: tag, Filters: annotate.Filters{Reader: reader, Off: off}}
	must(run(t, teacher(map[string]string{text: written(texts...)}).Client(), options, dir, text))
	var got []string
	for _, e := range keptIn(t, dir) {
		got = append(got, e.Question+" "+append(e.References(), "unanswerable")[0])
	}
	for _, r := range rejectsIn(dir) {
		got = append(got, r.Question+" "+r.Reason)
	}
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
		t.Error(diff)
	}
}

func TestFiltersInEnglish(t *testing.T) {
	checkFilters(t, "en", lighthouse, nil, []filterCase{
		{"Who was the last keeper?", "Ingrid Holm", "Ingrid Holm", "Ingrid Holm"},
		{"WHO was the last keeper", "Holm", "", "duplicate"},
		{"Who was its very last keeper?", "Ingrid Holm", "Ingrid Holm", "duplicate"},
		{"Who left in 1969?", "Ingrid Holm", "Its last keeper, Ingrid Holm", "Ingrid Holm"},
		{"Who kept the light last of all?", "Ingrid Holm", "Holm", "Ingrid Holm"},
		{"When was the lighthouse built?", "The lighthouse on Skarv Island was built in 1874.", "1874", "1874"},
		{"How long is the ferry ride?", "The ferry ride is forty minutes long.", "forty minutes", "forty minutes"},
		{"Why are the cliffs closed?", "Since puffins nest", "puffins nest there", "puffins nest"},
		{"Why are the cliffs open?", "No puffins nest there", "", "not_span"},
		{"How tall is the lighthouse?", "31 metres", "", "not_span"},
		{"Wann wurde der Leuchtturm auf Skarv gebaut?", "1874", "", "wrong_language"},
		{"Коли збудували маяк на Skarv Island?", "1874", "", "wrong_language"},
		{"When did the museum of river trade open?", "<no-answer>", "", "off_topic"},
		{"Why do puffins nest on the cliffs?", "puffins nest", "", "given_away"},
		{"When did the keeper leave?", "1874", "1969", "round_trip"},
		{"When did the keeper first sail?", "1969", "", "round_trip"},
		{"When did the keeper first leave?", "1969", "1969", "1969"},
		{"Who built the lighthouse?", "<no-answer>", "", "unanswerable"},
		{"Where does the ferry start?", "<no-answer>", "Norrvik", "round_trip"},
		{"What does the ferry cost?", "<no-answer>", "an invention", "round_trip"},
	})
}

func TestAReadingInTheReadersOwnWords(t *testing.T) {
	checkFilters(t, "en", lighthouse, nil, []filterCase{
		{"How long is the ferry ride?", "forty minutes", "The ride lasts forty minutes.", "forty minutes"},
		{"Why are the cliffs closed?", "puffins nest there", "They close for the puffins' nests there.", "puffins nest there"},
		{"When did the keeper leave?", "1874", "She went away in 1969.", "round_trip"},
		{"Who was the last keeper?", "Ingrid Holm", "It was Ingrid Berg.", "round_trip"},
		{"Who built the lighthouse?", "Ingrid Holm", "Ingrid Holm did not build it.", "round_trip"},
		{"Where does the ferry start?", "<no-answer>", "It sets out at Norrvik.", "round_trip"},
	})
}

func TestASureReadingAnswersAnUnanswerableQuestion(t *testing.T) {
	checkFilters(t, "en", lighthouse, nil, []filterCase{
		{"Where does the ferry start?", "<no-answer>", "Norrvik!", "Norrvik"},
		{"Who owns the ferry?", "<no-answer>", "ferry!", "round_trip"},
		{"When did the keeper leave?", "1874", "1969!", "round_trip"},
	})
}

func TestTheReadingChoosesAmongRepeats(t *testing.T) {
	const text, question = "Ida was the last of five children. She lost her brother at the age of five.", "How young was Ida then?"
	dir, options := t.TempDir(), annotate.Options{Lang: "en", Filters: annotate.Filters{Reader: key{question: "age of five"}}}
	must(run(t, teacher(map[string]string{text: written(question, "five")}).Client(), options, dir, text))
	if got := keptIn(t, dir)[0].Answers[0]; text[got.Span.Start:] != "five." {
		t.Errorf("got %+v", got)
	}
}

func TestAnAnswerThatIsNoSpan(t *testing.T) {
	checkFilters(t, "en", lighthouse, nil, []filterCase{
		{"Who was the last keeper?", "a woman whom they knew as Holm", "Ingrid Holm", "Ingrid Holm"},
		{"When did the keeper leave?", "at the end of the sixties", "1969", "not_span"},
		{"Who nests on the cliffs?", "no puffins or other birds", "puffins", "not_span"},
		{"How long does the ferry take?", "40 minutes or so", "", "not_span"},
	})
	const rules = "The No Dogs rule holds on the beach from May, and wardens check it."
	checkFilters(t, "en", rules, nil, []filterCase{
		{"Are dogs let on the beach?", "No", "", "not_span"},
		{"Who checks the rule?", "wardens", "wardens", "wardens"},
	})
}

func TestAnAnswerThatRunsOn(t *testing.T) {
	const long = "because the herring had left the bay, and most of the young people had gone with them"
	const text = "The cannery closed in 1958 " + long + ". Its chimney still stands."
	checkFilters(t, "en", text, nil, []filterCase{
		{"Why did the cannery close?", long, long, "too_long"},
		{"What brought the cannery to its end?", long, "the herring had left the bay", "the herring had left the bay"},
	})
	checkFilters(t, "en", text, []annotate.Reason{annotate.TooLong}, []filterCase{{"Why did the cannery close?", long, long, long}})
}

func TestFiltersInUkrainian(t *testing.T) {
	checkFilters(t, "uk", train, nil, []filterCase{
		{"Куди прибуває потяг?", "Львів", "Львова", "Львова"},
		{"Хто автор проєкту?", "Владислав Садловський", "Владислава Садловського", "Владислава Садловського"},
		{"When was the station built?", "1904 року", "", "wrong_language"},
		{"Когда был построен этот вокзал?", "1904 року", "", "wrong_language"},
		{"Где збудували вокзал за проєктом?", "Львова", "", "wrong_language"},
		{"Звідки їде потяг Київ — Львів?", "Києва", "", "given_away"},
	})
}

func TestAFilterThatIsOffDropsNothing(t *testing.T) {
	checkFilters(t, "en", lighthouse, []annotate.Reason{annotate.Duplicate, annotate.WrongLanguage, annotate.OffTopic, annotate.GivenAway, annotate.RoundTrip}, []filterCase{
		{"Who is Ingrid Holm?", "Ingrid Holm", "", "Ingrid Holm"},
		{"Who is Ingrid Holm?", "last keeper", "", "last keeper"},
		{"Коли збудували маяк?", "1874", "", "1874"},
	})
}

func TestAPairOfAnEarlierPassageIsADuplicate(t *testing.T) {
	same := written("What was built in the town?", "<no-answer>")
	other := "A school was built in Brod, the town on the lake."
	if report := must(run(t, teacher(map[string]string{lighthouse: same, other: same}).Client(), noRoundTrip(), t.TempDir(), lighthouse, other)); report.Dropped[annotate.Duplicate] != 1 {
		t.Errorf("got %v", report)
	}
}

func TestSpread(t *testing.T) {
	var got annotate.Spread
	for start, question := range []string{"How many went?", "In what year, and why?", "How?", "Name the man.", "The man who ran where?"} {
		got.Add(example.Extractive{Context: "0123456789", Question: question, Answers: []example.Answer{{Text: "x", Span: span.Span{Start: start, End: start + 1}}}}, "en")
	}
	want := annotate.Spread{Positions: [5]int{2, 2, 1}, Types: map[string]int{"how_many": 1, "when": 1, "how": 1, "other": 1, "who": 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
