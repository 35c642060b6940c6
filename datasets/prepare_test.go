package datasets_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

func quiz(id, level, question string, correct int, options ...string) example.Choice {
	return example.Choice{Info: info(id, "Level", level), Question: question, Options: options, Correct: []int{correct}}
}

func TestClean(t *testing.T) {
	examples := []example.Choice{
		quiz("a", "2", `\n Rome is in …\n`, 0, "Italy ", "Peru"),
		quiz("b", "1", "Best?", 0, "x", "y"),
		quiz("c", "5", "Rome  is in . . .", 1, "Peru", "Italy"),
		quiz("d", "1", "Best?", 1, "x", "y"),
		quiz("e", "1", "Best?", 1, "x", "Y"),
		quiz("f", "1", `\nu in 1..9?`, 1, "x", "y"),
	}
	got, done, err := datasets.Clean(examples, datasets.CleanOptions{})
	if diff := cmp.Diff([]example.Choice{quiz("a", "3", "Rome is in ...", 0, "Italy", "Peru"), examples[4], examples[5]}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if diff := cmp.Diff(datasets.Cleaning{Edited: []string{"a", "c"}, Merged: [][]string{{"a", "c"}}, Conflicts: [][]string{{"b", "d"}}}, done); diff != "" {
		t.Error(diff)
	}
	if examples[0].Meta["Level"] != "2" || examples[0].Options[0] != "Italy " {
		t.Errorf("the caller's example changed: %+v", examples[0])
	}
}

func TestCleanMergesLevelsByTheirIndexes(t *testing.T) {
	for _, c := range []struct {
		levels, order []string // the first two levels are those of duplicates
		want          string
	}{
		{[]string{"50 €", "1.000.000 €", "500 €", "16.000 €"}, nil, "500 €"},
		{[]string{"hard", "easy"}, []string{"easy", "fair", "hard"}, "fair"},
		{[]string{"hard", "easy"}, nil, "hard"},
	} {
		var examples []example.Choice
		for i, level := range c.levels {
			examples = append(examples, quiz(fmt.Sprint(i), level, fmt.Sprint(max(i, 1), "?"), 0, "x", "y"))
		}
		if got, _, err := datasets.Clean(examples, datasets.CleanOptions{Levels: c.order}); err != nil || got[0].Column("level") != c.want {
			t.Errorf("%q: got %+v, %v; want %q", c.levels, got, err, c.want)
		}
	}
}

func TestCleanKeepsOtherAnswersToAnOpenQuestion(t *testing.T) {
	asked := func(id, answer string) example.FreeText {
		return example.FreeText{Info: info(id), Question: "Who?", Answers: []string{answer}}
	}
	got, _, err := datasets.Clean([]example.FreeText{asked("a", "Ann"), asked("b", "Bo"), asked("c", "Ann")}, datasets.CleanOptions{})
	if err != nil || !slices.Equal(ids(got), []string{"a", "b"}) {
		t.Errorf("got %q, %v", ids(got), err)
	}
}

// levelled returns so many questions for each level, from 0.
func levelled(counts ...int) (examples []example.Choice) {
	for level, n := range counts {
		for range n {
			id := fmt.Sprintf("%04d", len(examples))
			examples = append(examples, quiz(id, fmt.Sprint(level), id+"?", 0, "x", "y"))
		}
	}
	return examples
}

func perLevel(examples []example.Choice) (counts [3]int) {
	for _, e := range examples {
		counts[e.Column("level")[0]-'0']++
	}
	return counts
}

func TestSample(t *testing.T) {
	draw := func(count int, seed int64) []example.Choice {
		drawn, err := datasets.Sample(levelled(100, 4, 50), datasets.SampleOptions{Count: count, By: "level", Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		return drawn
	}
	if got := perLevel(draw(30, 1)); got != [3]int{13, 4, 13} {
		t.Errorf("got %v", got)
	}
	got := ids(draw(30, 1))
	if !slices.IsSorted(got) || !slices.Equal(got, ids(draw(30, 1))) || slices.Equal(got, ids(draw(30, 2))) {
		t.Errorf("the sample does not follow the order and the seed: %q", got)
	}
	if slices.ContainsFunc(ids(draw(9, 1)), func(id string) bool { return !slices.Contains(got, id) }) {
		t.Error("a larger sample lacks some of a smaller one")
	}
	for _, options := range []datasets.SampleOptions{{}, {Count: 4}, {Count: 1, By: "subject"}} {
		if _, err := datasets.Sample(levelled(3), options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func TestSplitIsStratified(t *testing.T) {
	parts, err := datasets.Split(levelled(100, 30, 10), datasets.SplitOptions{StratifyBy: "level", Seed: 3})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][3]int{{80, 24, 8}, {10, 3, 1}, {10, 3, 1}} {
		if got := perLevel(parts[i]); got != want {
			t.Errorf("part %d has %v, want %v", i, got, want)
		}
	}
	for _, options := range []datasets.SplitOptions{{Shares: []float64{1}}, {Shares: []float64{1, -1}}, {GroupBy: "level"}, {StratifyBy: "subject"}} {
		if _, err := datasets.Split(levelled(50, 50), options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func TestSplitKeepsAContextOnOneSide(t *testing.T) {
	var examples []example.Extractive
	for i := range 1000 {
		context := fmt.Sprint("Text ", i%250, strings.Repeat(" ", i%3))
		examples = append(examples, example.Extractive{Info: info(fmt.Sprint(i)), Context: context, Question: "?"})
	}
	firsts := map[string]bool{}
	for seed := range int64(5) {
		parts, err := datasets.Split(examples, datasets.SplitOptions{Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		shared := slices.Concat(datasets.Overlap(parts[0], slices.Concat(parts[1:]...)).Contexts, datasets.Overlap(parts[1], parts[2]).Contexts)
		if len(shared) > 0 || len(parts[0]) != 800 || len(parts[1]) != 100 || len(parts[2]) != 100 {
			t.Errorf("got %d, %d and %d, sharing %q", len(parts[0]), len(parts[1]), len(parts[2]), shared)
		}
		firsts[strings.Join(ids(parts[2]), " ")] = true
	}
	if len(firsts) != 5 {
		t.Errorf("5 seeds gave %d splits", len(firsts))
	}
}

func TestOverlap(t *testing.T) {
	asked := func(id, context, question string) example.FreeText {
		return example.FreeText{Info: info(id), Context: context, Question: question}
	}
	got := datasets.Overlap(
		[]example.FreeText{asked("a", "The  SEA", "who?"), asked("b", "The sea", "When?"), asked("c", "A lake", "Who?"), asked("d", "", "Why?")},
		[]example.FreeText{asked("a", "", "How?"), asked("d", "The sea", "Who?")})
	if diff := cmp.Diff(datasets.Overlaps{Examples: []string{"a"}, Contexts: []string{"a", "b"}, Questions: []string{"a", "c"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestDescribe(t *testing.T) {
	examples := []example.Choice{
		quiz("a", "1", "Rome is in…", 1, "Peru", "central Italy"), quiz("b", "1", "Who?", 0, "x", "y"), quiz("c", "2", "Which is the best one?", 0, "x", "y", "z"),
	}
	examples[2].Correct = nil
	got, err := datasets.Describe(datasets.All(examples), "level")
	if err != nil {
		t.Fatal(err)
	}
	if levels := slices.Sorted(maps.Keys(got.Groups)); len(levels) != 2 || got.Groups["1"].QuestionWords.Mean != 2 {
		t.Errorf("the levels are %q, and the first %+v", levels, got.Groups["1"])
	}
	want := &datasets.Stats{
		Kind: example.KindChoice, Count: 3, Answerable: 2, Unanswerable: 1,
		QuestionWords: datasets.Lengths{Min: 1, Median: 3, Mean: 3, Max: 5}, AnswerWords: datasets.Lengths{Min: 1, Median: 1, Mean: 1.5, Max: 2},
		Endings: map[string]int{"?": 2, "...": 1}, Options: map[int]int{2: 2, 3: 1}, Keys: map[int]int{0: 1, 1: 1}, Columns: []string{"Level"}, Groups: got.Groups,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
