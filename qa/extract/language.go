package extract

import (
	"bytes"
	"strings"
	"sync"

	"github.com/spanqa/spanqa/qa/lang"
)

// A language is a [lang.Language] with its lists made ready for look-up by tokens' keys.
type language struct {
	*lang.Language

	leadIns                      []leadIn
	noAnswer, refusals, verdicts []saying
	scales                       map[string]int // by each form, in lower case

	functionWords, articles, negations, numbers, endings map[string]bool
	longestEnding                                        int                 // in bytes
	forms                                                map[string][]string // all forms of an irregular word
	alternations                                         map[int][][2]string // each in both directions, by the bytes that a word loses

	initials func() *initialTable
}

// prepared maps a *lang.Language to its *language.
var prepared sync.Map

func languageOf(tag string) *language {
	rules := lang.Get(tag)
	l, ok := prepared.Load(rules)
	if !ok {
		l, _ = prepared.LoadOrStore(rules, newLanguage(rules))
	}
	return l.(*language)
}

func newLanguage(rules *lang.Language) *language {
	l := &language{Language: rules, leadIns: parseLeadIns(rules.Replies.Prefixes), forms: map[string][]string{}}
	l.initials = sync.OnceValue(func() *initialTable { return new(initialTable) })
	replies := rules.Replies
	l.noAnswer, l.refusals, l.verdicts = parseSayings(replies.NoAnswer, l), parseSayings(replies.Refusals, l), parseSayings(replies.Verdicts, l)

	key := func(word string) string { return string(l.appendKey(nil, word)) }
	set := func(words []string) map[string]bool {
		keys := make(map[string]bool, len(words))
		for _, word := range words {
			keys[key(word)] = true
		}
		return keys
	}
	l.scales = map[string]int{}
	for forms, power := range rules.Replies.Scales {
		for form := range strings.FieldsSeq(lowerInPlace(forms)) {
			l.scales[form] = power
		}
	}
	grammar := rules.Grammar
	l.functionWords, l.articles = set(grammar.FunctionWords), set(rules.Articles)
	l.negations, l.numbers, l.endings = set(grammar.Negations), set(rules.Replies.Numbers), set(grammar.Endings)
	for ending := range l.endings {
		l.longestEnding = max(l.longestEnding, len(ending))
	}
	for _, group := range grammar.Forms {
		forms := strings.Fields(key(group))
		for _, form := range forms {
			l.forms[form] = append(l.forms[form], forms...)
			l.numbers[form] = l.numbers[form] || l.numbers[forms[0]]
		}
	}
	l.alternations = map[int][][2]string{}
	for _, alternation := range grammar.Alternations {
		from, to, _ := strings.Cut(key(alternation), "/")
		for _, change := range [][2]string{{from, to}, {to, from}} {
			lost := len(change[0]) - len(change[1])
			l.alternations[lost] = append(l.alternations[lost], change)
		}
	}
	return l
}

// appendKey appends a word's key: the word folded, without its apostrophes.
func (l *language) appendKey(keys []byte, word string) []byte {
	start := len(keys)
	keys = l.AppendFold(keys, word)
	if bytes.IndexByte(keys[start:], '\'') < 0 {
		return keys
	}
	return append(keys[:start], bytes.ReplaceAll(keys[start:], []byte("'"), nil)...)
}

var builtInTags = sync.OnceValue(lang.Tags)

// builtIn returns the built-in languages that have wording.
func builtIn() []*language {
	var languages []*language
	for _, tag := range builtInTags() {
		if l := languageOf(tag); len(l.leadIns) > 0 {
			languages = append(languages, l)
		}
	}
	return languages
}

// languageSample is how many of its first tokens tell the language of a text.
const languageSample = 60

// likelyLanguages returns the built-in languages whose function words the texts
// use most. If they use none, it may be any, or one with only the general rules.
func likelyLanguages(texts ...[]token) []*language {
	var likely []*language
	most := 0
	for _, l := range builtIn() {
		count := 0
		for _, tokens := range texts {
			for _, t := range tokens[:min(len(tokens), languageSample)] {
				if l.functionWords[t.key] {
					count++
				}
			}
		}
		if count > most {
			likely, most = nil, count
		}
		if count == most {
			likely = append(likely, l)
		}
	}
	if most == 0 {
		likely = append(likely, languageOf(""))
	}
	return likely
}
