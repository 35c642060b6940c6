package train

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/encodertest"
)

// Token ids: [CLS] is 2 and [SEP] is 3, and then come the words.
const the, old, boat, red = 4, 5, 6, 7

func tinyBase(t *testing.T) *encoder.Base {
	t.Helper()
	model, err := encoder.OpenBase(t.Context(), encodertest.Keywords("the", "old", "boat", "red").Write(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestSpanRows(t *testing.T) {
	model, long := tinyBase(t), strings.Repeat("old ", 400)
	absent := example.Extractive{Question: "boat", Context: "the boat", Answers: []example.Answer{{Text: "red"}}}
	second := marked("", "boat", "the [red] boat")
	second.Answers = slices.Concat(absent.Answers, second.Answers)
	for name, c := range map[string]struct {
		example example.Extractive
		labels  [][]int32
		reason  Reason
	}{
		"one word":             {example: marked("", "boat", "the [red] boat"), labels: [][]int32{{4, 4}}},
		"padded, on two lines": {example: marked("", "boat", "\uFEFF the\n\n[ red\n  boat ]the"), labels: [][]int32{{4, 5}}},
		"unanswerable":         {example: marked("", "boat", "the boat"), labels: [][]int32{{0, 0}}},
		"the second reference": {example: second, labels: [][]int32{{4, 4}}},
		"in the second window": {example: marked("", "boat", long+"[red]"), labels: [][]int32{{0, 0}, {151, 151}}},
		"cut by the first":     {example: marked("", "boat", long[:4*379]+"[red boat] the"), labels: [][]int32{{130, 131}}},
		"longer than a window": {example: marked("", "boat", "the ["+long+"red]"), reason: FitsNoWindow},
		"not in the context":   {example: absent, reason: NotSpan},
		"a very long question": {example: marked("", long, "[red]"), reason: TooLong},
		"no question":          {example: marked("", " ", "[red]"), reason: Empty},
		"another script":       {example: marked("", "Якого кольору човен?", "Човен [червоний]."), reason: UnknownScript},
	} {
		rows, reason := spanRows(model, c.example)
		var labels [][]int32
		for _, r := range rows {
			labels = append(labels, r.Labels)
		}
		if diff := cmp.Diff(c.labels, labels); diff != "" || reason != c.reason {
			t.Errorf("%s: the reason is %q, want %q; labels:\n%s", name, reason, c.reason, diff)
		}
	}
}

func TestALabelIsTheWholeAnswerOrNoneOfIt(t *testing.T) {
	model := tinyBase(t)
	rapid.Check(t, func(t *rapid.T) {
		before, length, after := rapid.IntRange(0, 900).Draw(t, "before"), rapid.IntRange(1, 300).Draw(t, "length"), rapid.IntRange(0, 400).Draw(t, "after")
		context := strings.Repeat("the  ", before) + "[" + strings.Repeat("red\n", length) + "]" + strings.Repeat("old ", after)
		rows, reason := spanRows(model, marked("", "boat", context))
		if reason != "" && (reason != FitsNoWindow || length <= 128) {
			t.Fatalf("dropped as %s", reason)
		}
		for _, r := range rows {
			ids, first, last := r.IDs[0], r.Labels[0], r.Labels[1]
			if first == 0 && slices.Contains(ids, red) || first > 0 && !slices.Equal(ids[first:last+1], slices.Repeat([]int32{red}, length)) {
				t.Fatalf("tokens %d to %d of %v", first, last, ids)
			}
		}
	})
}

func TestChoiceRows(t *testing.T) {
	model := tinyBase(t)
	e := example.Choice{Question: "the _ boat", Form: example.Blank, Options: []string{"old", "red"}, Correct: []int{1}}
	want := []row{{
		IDs:    [][]int32{{2, the, 3, old, boat, 3}, {2, the, 3, red, boat, 3}},
		Types:  [][]int32{{0, 0, 0, 1, 1, 1}, {0, 0, 0, 1, 1, 1}},
		Labels: []int32{0, 1},
	}}
	rows, _ := choiceRows(model, e)
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Error(diff)
	}
	e.Context = strings.Repeat("old ", 400)
	if rows, _ = choiceRows(model, e); !slices.Equal(rows[0].Labels, []int32{0, 1, 0, 1}) {
		t.Errorf("two windows have the labels %v", rows[0].Labels)
	}
	e.Correct = nil
	if _, reason := choiceRows(model, e); reason != NoKey {
		t.Errorf("without a key: %q", reason)
	}
}
