package passage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa/lang"
)

// prose returns sentences of ten made-up words each, the same for one seed.
func prose(seed uint64, sentences int) []string {
	random := rand.New(rand.NewPCG(seed, 1))
	all := make([]string, sentences)
	for i := range all {
		all[i] = "The"
		for range 9 {
			all[i] += fmt.Sprintf(" w%d", random.IntN(1000))
		}
		all[i] += "."
	}
	return all
}

func text(sentences ...[]string) string { return strings.Join(slices.Concat(sentences...), " ") }

func words(text string) int { return len(strings.Fields(text)) }

func documents(texts ...string) (all []example.Example) {
	for i, text := range texts {
		all = append(all, example.Document{Info: example.Info{ID: fmt.Sprint("d", i+1)}, Text: text})
	}
	return all
}

func collect(t *testing.T, o Options, texts ...string) (all []Passage, counts Counts) {
	t.Helper()
	for p, err := range From(batch.Each(documents(texts...)), o, &counts) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all, counts
}

func sources(passages []Passage) (all []string) {
	for _, p := range passages {
		all = append(all, p.Source)
	}
	return all
}

func TestClean(t *testing.T) {
	for raw, want := range map[string]string{
		"\ufeffOne  two\u00a0three.\r\n\r\n\r\nFour\u00ad.":                "One two three.\n\nFour.",
		"Перемога ✅ за нами.\nЧитайте також: Інша новина\nКінець.":         "Перемога за нами.\n\nКінець.",
		"Text.\n» Read more...\nFollow us on Telegram\n* * *":              "Text.",
		"Advertisement revenue fell.\nRead more books to learn much more.": "Advertisement revenue fell.\nRead more books to learn much more.",
		"<p>A <a href=\"x\">link</a> &amp; more.</p><script>x()</script>":  "A link & more.",
		"---\ntitle: X\n---\n# Head\nSee [it](http://a/b_(c)), **now**.":   "Head\n\nSee it, now.",
		"If a<b and c>d, 2**3**2 is f[i](x) at 34° in R&D, or B♭.":         "If a<b and c>d, 2**3**2 is f[i](x) at 34° in R&D, or B♭.",
		"می\u200cخواهم": "می\u200cخواهم",
	} {
		if got := newCleaner(lang.Get("")).clean(raw); got != want {
			t.Errorf("%q gave %q, want %q", raw, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	o := Options{MinTokens: 30, MaxTokens: 70, Count: words}
	for name, c := range map[string]struct {
		text  string
		sizes []int
	}{
		"no short tail":           {text(prose(1, 8)), []int{30, 50}},
		"at paragraphs":           {text(prose(1, 4)) + "\n\n" + text(prose(2, 3)), []int{40, 30}},
		"short paragraphs joined": {strings.Join(prose(1, 5), "\n\n"), []int{50}},
		"a heading with its text": {text(prose(1, 4)) + "\n\nOld Times\n\n" + text(prose(2, 4)), []int{40, 42}},
	} {
		passages, counts := collect(t, o, c.text)
		var sizes []int
		var joined []string
		for i, p := range passages {
			sizes, joined = append(sizes, words(p.Text)), append(joined, strings.Fields(p.Text)...)
			if p.Part != i+1 || p.Source != "d1" || !strings.HasSuffix(p.Text, ".") {
				t.Errorf("%s: got %+v", name, p)
			}
		}
		if !slices.Equal(sizes, c.sizes) || !slices.Equal(joined, strings.Fields(c.text)) || len(counts.Dropped) > 0 {
			t.Errorf("%s: got sizes %v and %+v, want %v and every word", name, sizes, counts, c.sizes)
		}
	}
}

func TestTextWithoutStopsOrSpacesIsCutToo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var han []rune
	for range 3000 {
		han = append(han, '一'+random.Int32N(2000))
	}
	passages, _ := collect(t, Options{}, string(han))
	var joined string
	for _, p := range passages {
		if joined += p.Text; EstimateTokens(p.Text) > 350 {
			t.Errorf("a passage has %d tokens", EstimateTokens(p.Text))
		}
	}
	if joined != string(han) {
		t.Error("the passages do not make up the text")
	}
}

func TestNearDuplicatesAndTheTestSet(t *testing.T) {
	first, test := prose(1, 12), prose(2, 12)
	edited := slices.Clone(first)
	edited[3], edited[8] = prose(3, 1)[0], strings.ToUpper(first[8])
	passages, counts := collect(t, Options{MinTokens: 50, Count: words, Exclude: documents(text(test))},
		text(first), text(edited), text(first[2:], prose(4, 2)), // copies
		text(first[:4], prose(5, 8)), // a third is not one
		text(prose(6, 10), test[4:6]), "Short.", text(prose(7, 10), test[:1]))
	want := Counts{Documents: 7, Kept: 3, Dropped: map[Reason]int{NearDuplicate: 2, InTestSet: 1, TooShort: 1}}
	if diff := cmp.Diff(want, counts) + cmp.Diff([]string{"d1", "d4", "d7"}, sources(passages)); diff != "" {
		t.Error(diff)
	}
}

func TestQuestionsOnOneContextAreOneDocument(t *testing.T) {
	var rows []example.Example
	for i, e := range documents(text(prose(1, 12)), text(prose(1, 12)), text(prose(2, 12))) {
		rows = append(rows, example.WithMeta(e, map[string]string{"question": fmt.Sprint("Why ", i)}))
	}
	var counts Counts
	for _, err := range From(batch.Each(rows), Options{}, &counts) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(Counts{Documents: 2, Kept: 2, Dropped: map[Reason]int{}}, counts); diff != "" {
		t.Error(diff)
	}
}

func TestMemoryKeepsItsAccuracyAsItGrows(t *testing.T) {
	var m memory
	runs := func(from, n uint64) (w wording) {
		for i := range n {
			w.runs = append(w.runs, mix(mix(from+i)))
		}
		return w
	}
	m.add(runs(0, 1e6))
	if known, strange := m.share(runs(0, 1e6)), m.share(runs(1e7, 1e5)); known != 1 || strange > 0.04 || len(m.layers) < 3 {
		t.Errorf("%d layers hold %v of their own runs and %v of others", len(m.layers), known, strange)
	}
}

func TestSampleAndLimit(t *testing.T) {
	var texts []string
	for i := range uint64(40) {
		texts = append(texts, text(prose(i, 12)))
	}
	small, counts := collect(t, Options{Sample: 5}, texts...)
	large, _ := collect(t, Options{Sample: 10}, texts...)
	other, _ := collect(t, Options{Sample: 5, Seed: 1}, texts...)
	within := slices.DeleteFunc(sources(large), func(s string) bool { return !slices.Contains(sources(small), s) })
	if len(large) != 10 || !slices.Equal(within, sources(small)) || slices.Equal(sources(small), sources(other)) || counts.Dropped[NotSampled] != 35 {
		t.Errorf("drew %v, %v and %v: %+v", sources(small), sources(large), sources(other), counts)
	}
	if first, counts := collect(t, Options{Limit: 2}, texts...); !slices.Equal(sources(first), []string{"d1", "d2"}) || counts.Documents != 2 {
		t.Errorf("the limit gave %v of %d documents", sources(first), counts.Documents)
	}
}

func TestErrors(t *testing.T) {
	for want, c := range map[string]struct {
		Options
		text string
	}{
		"1 under 120 tokens": {Options{}, "Too short."},
		"1 in the test set":  {Options{Exclude: documents(text(prose(1, 12)))}, text(prose(1, 12))},
		"from 400 to 350":    {Options{MinTokens: 400}, "x"},
		"similarity":         {Options{Similarity: 60}, "x"},
		"not valid UTF-8":    {Options{}, "\xff"},
	} {
		var got error
		for _, err := range From(batch.Each(documents(c.text)), c.Options, nil) {
			got = err
		}
		if got == nil || !strings.Contains(got.Error(), want) || errors.Is(got, ErrNone) != strings.HasPrefix(want, "1 ") {
			t.Errorf("got %v, want an error with %q", got, want)
		}
	}
}

func FuzzFrom(f *testing.F) {
	f.Add("# Title\n\nOne two. <b>Three</b> four &amp; five.\nRead more\n六七八九十。")
	f.Fuzz(func(t *testing.T, text string) {
		for p, err := range From(batch.Each(documents(text)), Options{MinTokens: 2, MaxTokens: 8}, nil) {
			if err == nil && (!utf8.ValidString(p.Text) || EstimateTokens(p.Text) > 8 || strings.TrimSpace(p.Text) == "") {
				t.Errorf("%q gave %q", text, p.Text)
			}
		}
	})
}

func Example() {
	page := example.Document{Info: example.Info{ID: "ferry.md"}, Text: "The ferry leaves at **9:15**. ⛴ It takes an hour.\n\nRead more: Timetables"}
	var counts Counts
	for p, err := range From(batch.Each([]example.Example{page, page}), Options{MinTokens: 5}, &counts) {
		fmt.Println(p.Source, p.Text, err)
	}
	fmt.Println(counts.Dropped)
	// Output:
	// ferry.md The ferry leaves at 9:15. It takes an hour. <nil>
	// map[near_duplicate:1]
}
