package annotate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa/lang"
)

const (
	labellingColumn = "labelling"
	modelColumn     = "model"
	promptColumn    = "prompt_id"
	phrasesColumn   = "key_phrases"
)

// kinds has the kind of example that each task makes.
var kinds = map[Task]example.Kind{Span: example.KindExtractive, ClosedBook: example.KindFreeText, KeyPhrases: example.KindDocument}

// A labeller turns the outcomes of a run, in their order, into examples that say where they come from.
type labeller struct {
	task  Task
	marks map[string]string
	seen  map[[8]byte]struct{} // the pairs so far; nil if duplicates are kept
}

func newLabeller(r *Report) *labeller {
	messages, _ := json.Marshal(r.Recipe.Prompt) // they are plain text
	l := &labeller{task: r.Recipe.Task, marks: map[string]string{
		labellingColumn: modelLabelled, modelColumn: r.Recipe.Model, promptColumn: fmt.Sprintf("sha256:%.6x", sha256.Sum256(messages)),
	}}
	if slices.Contains(r.Filters, Duplicate) && l.task != KeyPhrases {
		l.seen = map[[8]byte]struct{}{}
	}
	return l
}

// examples drops the pairs that an earlier passage gave too, and returns those that are left.
func (l *labeller) examples(o *outcome) (kept []example.Example) {
	meta := map[string]string{}
	maps.Copy(meta, o.Passage.Meta)
	maps.Copy(meta, l.marks)
	meta["title"], meta["source_document"] = cmp.Or(meta["title"], o.Passage.Source), o.Passage.Source
	var phrases []string
	for i := range o.pairs {
		p := &o.pairs[i]
		if p.Reason == "" && l.repeats(*p, lang.Get(o.lang)) {
			p.drop(Duplicate, "of a pair of an earlier passage")
		}
		info := example.Info{ID: fmt.Sprintf("%s-%d", o.Passage.ID, i+1), Meta: meta}
		switch {
		case p.Reason != "":
		case l.task == KeyPhrases:
			phrases = append(phrases, p.Answer.Text)
		case l.task == ClosedBook:
			kept = append(kept, example.FreeText{Info: info, Question: p.Question, Answers: []string{p.Answer.Text}})
		default:
			e := o.extractive(*p)
			e.Info = info
			kept = append(kept, e)
		}
	}
	if len(phrases) > 0 {
		meta[phrasesColumn] = strings.Join(phrases, "; ")
		kept = append(kept, example.Document{Info: example.Info{ID: o.Passage.ID, Meta: meta}, Text: o.Passage.Text})
	}
	return kept
}

func (l *labeller) repeats(p Pair, language *lang.Language) bool {
	if l.seen == nil {
		return false
	}
	sum := sha256.Sum256([]byte(wordsOf(language, p.Question) + wordsOf(language, p.Answer.Text)))
	_, seen := l.seen[[8]byte(sum[:])]
	l.seen[[8]byte(sum[:])] = struct{}{}
	return seen
}

func (o *outcome) extractive(p Pair) example.Extractive {
	e := example.Extractive{Context: o.Passage.Text, Question: p.Question}
	if p.Answer.Text != "" {
		e.Answers = []example.Answer{p.Answer}
	}
	return e
}
