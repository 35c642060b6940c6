package eval

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// The methods that make the model write, and those that lay out a question for it.
var (
	writing = []Method{Span, Text, Generate, Open}
	asking  = []Method{Span, Text, Generate, Letter}
)

// usedBy lists the keys that only some methods use.
var usedBy = []struct {
	keys    string
	methods []Method
}{
	{"decoding uallm always_answer", []Method{Span}},
	{"direct", []Method{Text}},
	{"per", []Method{Cloze}},
	{"window min_k", []Method{Perplexity}},
	{"task phrases", []Method{Open}},
	{"temperature top_p max_tokens", writing},
	{"prefixes no_answer step_by_step", []Method{Span, Text, Generate}},
	{"prompt_tokens turns", asking},
	{"labels inline_options", []Method{Generate, Letter, Cloze}},
	{"thinking chat_template", append(asking, Open)},
	{"template no_cue shots_from shots_by sampler shots_per_item", append(asking, Cloze)},
	{"instruction_lang system instruction no_instruction", append(asking, Cloze, Open)},
	{"judge", append(asking, Cloze, Open, Head)},
}

// checkKeys refuses a setting that would have no effect. In a grid it need only have
// one in some cell, so that a limit of tokens can hold for several methods at once.
func checkKeys(plans []*plan) error {
	fields := keysOf(reflect.TypeFor[Cell]())
	for _, rule := range usedBy {
		for key := range strings.FieldsSeq(rule.keys) {
			values, used := make([][]byte, len(plans)), map[string]bool{}
			for i, p := range plans {
				if value := reflect.Indirect(reflect.ValueOf(p.Cell).FieldByIndex(fields[key])); value.IsValid() && !value.IsZero() {
					values[i], _ = json.Marshal(value.Interface())
				}
				used[string(values[i])] = used[string(values[i])] || p.objectionTo(key, rule.methods) == ""
			}
			for i, p := range plans {
				if values[i] != nil && !used[string(values[i])] {
					return p.named(badOptions("%s has no effect %s", key, p.objectionTo(key, rule.methods)))
				}
			}
		}
	}
	return nil
}

// objectionTo says why a cell makes no use of a key that the methods use, or is empty.
func (p *plan) objectionTo(key string, methods []Method) string {
	switch {
	case !slices.Contains(methods, p.method):
		return fmt.Sprintf("with the method %s; it is for %s", p.method, strings.ReplaceAll(strings.Trim(fmt.Sprint(methods), "[]"), " ", ", "))
	case key == "phrases" && p.Task != KeyPhrases:
		return fmt.Sprintf("unless the task is %s", KeyPhrases)
	case key == "instruction_lang" && p.method == Open && (p.Task == "" || p.Task == Follow):
		return fmt.Sprintf("with the task %s, which sends each item as it stands", Follow)
	case (key == "labels" || key == "inline_options") && p.method == Cloze && !strings.Contains(p.Template, "{options}"):
		return "in a cloze whose template does not list the options"
	}
	return ""
}
