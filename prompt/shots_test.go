package prompt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
)

var samplers = []prompt.Sampler{prompt.Random, prompt.Similar, prompt.InOrder}

// pool returns n questions, of which every fourth is unanswerable.
func pool(n int) []example.Extractive {
	items := make([]example.Extractive, n)
	for i := range items {
		items[i] = example.Extractive{Context: fmt.Sprintf("It is a%d.", i), Question: fmt.Sprintf("q%d?", i)}
		if i%4 != 3 {
			items[i].Answers = []example.Answer{{Text: fmt.Sprint("a", i)}}
		}
	}
	return items
}

// answersShown returns the answers of the shots in an item's prompt.
func answersShown[T prompt.Item](t *testing.T, shots prompt.Shots[T], item T) (answers []string) {
	t.Helper()
	for _, m := range build(t, prompt.Style{Turns: true}, shots, item).Messages {
		if m.Role == prompt.Assistant {
			answers = append(answers, m.Content)
		}
	}
	return answers
}

func TestAnItemIsNeverItsOwnShot(t *testing.T) {
	items := pool(3)
	for _, sampler := range samplers {
		for seed := range int64(8) {
			shots := prompt.Shots[example.Extractive]{N: 2, Pool: items, Sampler: sampler, Seed: seed, PerItem: seed%2 == 0}
			for i, item := range items {
				item.ID, item.Question, item.Context = "other", " "+strings.ToUpper(item.Question[:2]), item.Context+" More."
				got := slices.Sorted(slices.Values(answersShown(t, shots, item)))
				if want := slices.Delete([]string{"a0", "a1", "a2"}, i, i+1); !slices.Equal(got, want) {
					t.Errorf("%s, seed %d: item %d has the shots %v", sampler, seed, i, got)
				}
			}
			shots.N = 3
			b, err := prompt.New(prompt.Style{}, shots)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := b.Build(items[0]); err == nil {
				t.Errorf("%s: three shots from two other items gave no error", sampler)
			}
		}
	}
}

func TestReorderedOptionsAreTheSameItem(t *testing.T) {
	reordered := example.Choice{Question: river.Question, Options: []string{"Main", "Harz"}}
	sameStem := example.Choice{Question: river.Question, Options: []string{"Ulm", "Bonn", "Inn"}, Correct: []int{2}}
	shots := prompt.Shots[example.Choice]{N: 1, Pool: []example.Choice{river, city, sameStem}, Sampler: prompt.InOrder}
	if got := answersShown(t, shots, reordered); !slices.Equal(got, []string{"C"}) {
		t.Errorf("got %v, want the shot with other options", got)
	}
}

func TestSeedsAndSharedPrefix(t *testing.T) {
	asked, other := example.Extractive{Context: "c", Question: "one?"}, example.Extractive{Context: "d", Question: "two?"}
	shots := prompt.Shots[example.Extractive]{N: 4, Pool: pool(100), Seed: 1}
	a, b := build(t, prompt.Style{}, shots, asked), build(t, prompt.Style{}, shots, other)
	if prefix := a.Text()[:a.Shared.Offset]; a.Shared != b.Shared || !strings.HasPrefix(b.Text(), prefix) || strings.Count(prefix, "Question:") != 4 {
		t.Errorf("the prompts do not share their four shots:\n%s\n%s", show(a), show(b))
	}
	four := answersShown(t, shots, asked)
	if shots.N = 2; !slices.Equal(answersShown(t, shots, asked), four[:2]) {
		t.Error("two shots are not the first of four")
	}
	if shots.N, shots.Seed = 4, 2; slices.Equal(answersShown(t, shots, asked), four) {
		t.Error("another seed gave the same shots")
	}
	shots.PerItem = true
	if own := answersShown(t, shots, asked); slices.Equal(own, answersShown(t, shots, other)) || !slices.Equal(own, answersShown(t, shots, asked)) {
		t.Error("shots for each item must differ between items, and not between calls")
	}
	if p := build(t, prompt.Style{}, shots, asked); strings.Contains(p.Text()[:p.Shared.Offset], "Question:") {
		t.Errorf("an item's own shots are marked as shared: %s", show(p))
	}
}

func TestBalanced(t *testing.T) {
	got := answersShown(t, prompt.Shots[example.Extractive]{N: 5, Pool: pool(40), Sampler: prompt.Balanced}, pool(1)[0])
	for i, answer := range got {
		if len(got) != 5 || (answer == "<no-answer>") != (i%2 == 1) {
			t.Fatalf("got %v, want five, with and without an answer in turn", got)
		}
	}
}

func TestSimilar(t *testing.T) {
	var items []example.FreeText
	for i, question := range []string{"Хто написав роман?", "Коли відкрили школу?", "Де тече річка?", "Коли збудували вокзал?"} {
		items = append(items, example.FreeText{Question: question, Answers: []string{fmt.Sprint(i)}})
	}
	got := answersShown(t, prompt.Shots[example.FreeText]{N: 2, Pool: items, Sampler: prompt.Similar}, example.FreeText{Question: "Коли збудувала рада міст?"})
	if want := []string{"3", "1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadShots(t *testing.T) {
	unusable := []example.Extractive{{Context: "c", Question: "q", Answers: []example.Answer{{Text: "elsewhere"}}}}
	for want, shots := range map[string]prompt.Shots[example.Extractive]{
		"4 shots from a pool of 3": {N: 4, Pool: pool(3)},
		"-1 shots":                 {N: -1},
		`"best"`:                   {Sampler: "best"},
		"unanswerable":             {N: 2, Pool: pool(3), Sampler: prompt.Balanced},
		"the pool has 1":           {N: 2, Pool: append(pool(1), pool(1)...)},
		"the pool has 0":           {N: 1, Pool: unusable},
	} {
		if _, err := prompt.New(prompt.Style{}, shots); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	items := pool(100_000)
	for i := range items {
		items[i].Question = fmt.Sprintf("When was the w%d of w%d built?", i%997, i%89) + items[i].Question
	}
	for _, sampler := range samplers[:2] {
		builder, err := prompt.New(prompt.Style{}, prompt.Shots[example.Extractive]{N: 4, Pool: items, Sampler: sampler})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(string(sampler), func(b *testing.B) {
			for b.Loop() {
				if _, err := builder.Build(items[7]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
