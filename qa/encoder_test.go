package qa_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/span"
)

// letterModel is an encoder whose tokens are characters. Its logits are what a
// table gives each character, 0 for others, and 1 for "no answer".
type letterModel struct {
	logits map[rune]float32
	mu     sync.Mutex
	seen   []string
}

func (*letterModel) Room(input int) int { return min(input, 512) - 3 }

func (*letterModel) Tokenize(text string) (ids []int32, spans []span.Span) {
	for i, r := range text {
		ids, spans = append(ids, r), append(spans, span.Span{Start: i, End: i + len(string(r))})
	}
	return ids, spans
}

func (*letterModel) CheckLanguage(tag, _ string, _ ...string) error {
	if tag == "nl" {
		return errors.New("it is double Dutch")
	}
	return nil
}

func (*letterModel) CheckScript(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Greek, r) }) {
		return errors.New("it is Greek to me")
	}
	return nil
}

func (m *letterModel) SpanLogits(ctx context.Context, question, passage []int32) (start, end []float32, err error) {
	if len(question)+len(passage) > m.Room(512) {
		return nil, nil, errors.New("too long")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen = append(m.seen, string(passage))
	start = []float32{1}
	for _, r := range passage {
		start = append(start, m.logits[r])
	}
	return start, start, ctx.Err()
}

func (m *letterModel) ChoiceLogit(ctx context.Context, first, second []int32) (sum float32, err error) {
	logits, _, err := m.SpanLogits(ctx, nil, slices.Concat(first, []int32{'|'}, second))
	for _, logit := range logits {
		sum += logit
	}
	return sum, err
}

func askLetters(t *testing.T, options qa.EncoderOptions, texts ...string) qa.Answer {
	t.Helper()
	model := &letterModel{logits: map[rune]float32{'X': 9, 'Y': 8, 'Z': 7, 'q': 0.5, '屉': 9, '!': 6}}
	answer, err := qa.NewEncoderReader(model, options).Answer(t.Context(), qa.About("Where?", texts...))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestEncoderAnswersAreWholeWords(t *testing.T) {
	for text, want := range map[string]string{
		"see the boXes here": "boXes", "\uFEFF  a\r\n\r\n\tb\u00a0c  äXä\r\n": "äXä", "钥匙在抽屉里": "屉",
		strings.Repeat("ё ", 5000) + "X": "X",
	} {
		if got := askLetters(t, qa.EncoderOptions{}, text); got.Text != want || got.Span.Of(text) != want || !got.Read.Complete() {
			t.Errorf("%.30q: got %q at %v", text, got.Text, got.Span)
		}
	}
}

func TestEncoderConfidenceIsAShareOfAllSpans(t *testing.T) {
	e := math.Exp
	for _, c := range []struct {
		texts []string
		want  float64
	}{
		{[]string{"qa"}, e(2) / (e(2) + e(1) + e(0.5) + 1)}, // "no answer", against q, qa and a
		{[]string{"Y", "X"}, e(18) / (e(18) + e(16) + e(2))},
		{[]string{"X", "Y", "X"}, 2 * e(18) / (2*e(18) + e(16) + e(2))},
	} {
		if got := askLetters(t, qa.EncoderOptions{}, c.texts...).Confidence; math.Abs(got.Value-c.want) > 1e-6 || got.Kind != qa.RawConfidence {
			t.Errorf("%q: got %v, want %v", c.texts, got, c.want)
		}
	}
	// Where windows overlap, a span counts once.
	text := strings.Repeat("a ", 150) + "X" + strings.Repeat(" a", 150)
	if got, want := askLetters(t, qa.EncoderOptions{MaxAnswerTokens: 1}, text, "Y"), e(18)/(e(18)+e(16)+e(2)+600); math.Abs(got.Confidence.Value-want) > 1e-6 {
		t.Errorf("got %v, want %v", got.Confidence, want)
	}
}

func TestEncoderAbstains(t *testing.T) {
	for _, c := range []struct {
		options qa.EncoderOptions
		texts   []string
		want    string
	}{
		{qa.EncoderOptions{}, []string{"a q"}, ""},
		{qa.EncoderOptions{AlwaysAnswer: true}, []string{"a q"}, "q"},
		{qa.EncoderOptions{AlwaysAnswer: true}, []string{" \n", ""}, ""},
		{qa.EncoderOptions{MinConfidence: 0.9}, []string{"X Y"}, ""},
		{qa.EncoderOptions{}, []string{"nothing", "Z", "none"}, "Z"},
		{qa.EncoderOptions{}, nil, ""},
	} {
		if got := askLetters(t, c.options, c.texts...); got.Text != c.want || (got.Status == qa.NoAnswer) != (c.want == "") {
			t.Errorf("%+v on %q: got %s %q", c.options, c.texts, got.Status, got.Text)
		}
	}
}

func TestEncoderAlternativesDoNotRepeat(t *testing.T) {
	answer := askLetters(t, qa.EncoderOptions{TopK: 3, MaxAnswerTokens: 1}, "aX ! aZ", "aYb", "AX")
	got := []string{strings.ToLower(answer.Text)}
	for _, alternative := range answer.Alternatives {
		got = append(got, alternative.Span.Of(alternative.Passage.Text))
	}
	if diff := cmp.Diff([]string{"ax", "aYb", "aZ"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEncoderRefusesBadQuestions(t *testing.T) {
	reader := qa.NewEncoderReader(&letterModel{logits: map[rune]float32{'X': 9}}, qa.EncoderOptions{})
	for want, q := range map[string]qa.Question{
		"the question is empty":           qa.About(" ", "X"),
		"passage 2 is not valid UTF-8 at": qa.About("Where?", "X", "a\xffb"),
		"the question has 600 tokens":     qa.About(strings.Repeat("?", 600), "X"),
		"the question: it is Greek":       qa.About("Πού;", "X"),
		"passage 1: it is Greek":          qa.About("Where?", "Εδώ X", "nothing"),
	} {
		if got, err := reader.Answer(t.Context(), q); !errors.Is(err, qa.ErrBadQuestion) || !strings.Contains(err.Error(), want) || got.Status != "" {
			t.Errorf("got %q and %v, want %q", got.Status, err, want)
		}
	}
	got, err := reader.Answer(t.Context(), qa.About("Where?", "Εδώ", "X"))
	if err != nil || got.Text != "X" || got.Read.Complete() || len(got.Read.Errors) != 1 {
		t.Errorf("with one passage unread, got %+v and %v", got, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := reader.Answer(cancelled, qa.About("Where?", "X", "X")); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func TestEncoderFindsTheAnswerWhereverItIs(t *testing.T) {
	filler := rapid.StringOfN(rapid.SampledFrom([]rune("aб世 \r\n\t\u00a0.🙂")), 0, 1500, -1)
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		before, after := filler.Draw(t, "before")+" ", " "+filler.Draw(t, "after")
		model := &letterModel{logits: map[rune]float32{'X': 9}}
		question := strings.Repeat("?", rapid.IntRange(1, 380).Draw(t, "question"))
		got, err := qa.NewEncoderReader(model, qa.EncoderOptions{}).Answer(context.Background(), qa.About(question, before+"X"+after))
		if want := (span.Span{Start: len(before), End: len(before) + 1}); err != nil || got.Span != want || got.Read.Done != len(model.seen) {
			t.Fatalf("got %v of %+v and %v, want %v", got.Span, got.Read, err, want)
		}
		if i := slices.IndexFunc(model.seen, regexp.MustCompile(`[\r\n\t]|  `).MatchString); i >= 0 {
			t.Fatalf("the model saw %q", model.seen[i])
		}
	})
}

func TestEncoderChoice(t *testing.T) {
	for _, c := range []struct {
		question qa.ChoiceQuestion
		seen     []string
	}{
		{qa.ChoiceQuestion{Text: "Who?"}, []string{"Who?|X", "Who?|a"}},
		{qa.ChoiceQuestion{Text: "Who?", Context: "Text."}, []string{"Text.|Who? X", "Text.|Who? a"}},
		{qa.ChoiceQuestion{Text: "Then _ left.", Form: example.Blank}, []string{"Then|X left.", "Then|a left."}},
	} {
		model := &letterModel{logits: map[rune]float32{'X': float32(math.Log(3))}}
		c.question.Options = []string{"a", "X"}
		got, err := qa.NewEncoderChoiceReader(model).Answer(t.Context(), c.question)
		if err != nil || got.Option != 1 || got.Text != "X" || math.Abs(got.Confidence.Value-0.75) > 1e-6 {
			t.Errorf("got %+v and %v", got, err)
		}
		if diff := cmp.Diff(c.seen, slices.Sorted(slices.Values(model.seen))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSnippet(t *testing.T) {
	answer := askLetters(t, qa.EncoderOptions{}, "First. Dr. <b> has the boX & more. Last.")
	snippet := answer.Snippet("en")
	got := []string{snippet.String(), snippet.HTML(), snippet.Span.Of(answer.Passage.Text)}
	want := []string{"Dr. <b> has the [boX] & more.", "Dr. &lt;b&gt; has the <mark>boX</mark> &amp; more.", "Dr. <b> has the boX & more."}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	long := askLetters(t, qa.EncoderOptions{}, strings.Repeat("世", 1000)+"X"+strings.Repeat("世", 1000))
	if s := long.Snippet("zh").Span; s.Len() > 1000 || !s.In(long.Passage.Text) {
		t.Errorf("a long sentence gave %v", s)
	}
}

func TestAnEncoderTriesAnUnknownLanguageOnlyOnRequest(t *testing.T) {
	q := qa.About("Waar?", "Hier.")
	q.Lang = "nl"
	for _, anyLanguage := range []bool{false, true} {
		_, err := qa.NewEncoderReader(new(letterModel), qa.EncoderOptions{AnyLanguage: anyLanguage}).Answer(t.Context(), q)
		if errors.Is(err, qa.ErrBadQuestion) == anyLanguage {
			t.Errorf("with AnyLanguage %v: got %v", anyLanguage, err)
		}
	}
}
