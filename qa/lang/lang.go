// Package lang holds what differs between languages, as data: which spellings
// count as the same, where words and sentences end, and which words are
// articles. Prompts, metrics, alignment and search all take their rules from it.
//
// [Get] never fails: a language without a data file gets general rules that
// suit most scripts. To add a language or to replace a built-in one, write a
// file like those in the data folder, and [Register] it.
package lang

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"unicode"
	"unicode/utf8"
)

// A Language is the contents of one data file. The zero value has the general
// rules. Its methods are safe for concurrent use; its fields must not change
// once one of them has been called.
type Language struct {
	// Tag is the language's shortest ISO 639 code, such as "uk".
	Tag string `json:"tag"`
	// Name is its English name.
	Name string `json:"name"`
	// Script is its main script, as a key of [unicode.Scripts].
	Script string `json:"script"`
	// Letters is its alphabet in lower case, or empty if that is too large to list.
	Letters string `json:"letters"`

	// Articles are the words that make no difference to an answer.
	Articles []string `json:"articles"`
	// ArticlePrefixes are articles that join the next word, such as French "l'".
	ArticlePrefixes []string `json:"article_prefixes"`

	// Abbreviations lead up to another word, so that their full stop ends no
	// sentence. They are written without that stop.
	Abbreviations []string `json:"abbreviations"`
	// OrdinalDot says that "3." means "third".
	OrdinalDot bool `json:"ordinal_dot"`

	// Equivalents maps a character to what [Language.Fold] reads it as, before
	// case is folded: Turkish "I" is "ı".
	Equivalents map[string]string `json:"equivalents"`
	// OptionalMarks are combining marks that writers may leave out, such as
	// Arabic vowel signs.
	OptionalMarks string `json:"optional_marks"`

	// These serve work with language models. Each may be left out.
	Prompts    Prompts    `json:"prompts"`
	Replies    Replies    `json:"replies"`
	Grammar    Grammar    `json:"grammar"`
	Annotation Annotation `json:"annotation"`

	signature string // empty for a user's file
	folded    foldCache
}

// Signature names the rules by which l compares and splits texts. That is its tag if it
// is built in, the tag and a hash such as "ga#5f3a9c01" for a file of your own, and
// "ga#general" without a file, so that adding one later changes no signature's scores.
func (l *Language) Signature() string {
	if l.signature != "" || l.Tag == "" {
		return l.signature
	}
	hash := fnv.New32a()
	fmt.Fprintf(hash, "%q %t", []any{l.Script, l.Letters, l.Articles, l.ArticlePrefixes, l.Abbreviations, l.Equivalents, l.OptionalMarks}, l.OrdinalDot)
	return fmt.Sprintf("%s#%08x", l.Tag, hash.Sum32())
}

// Parse reads a data file. An unknown key is an error.
func Parse(data []byte) (*Language, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	l := new(Language)
	if err := decoder.Decode(l); err != nil {
		return nil, fmt.Errorf("language file: %w", err)
	}
	if err := l.check(); err != nil {
		return nil, fmt.Errorf("language file: %w", err)
	}
	return l, nil
}

func (l *Language) check() error {
	if baseOf(l.Tag) == "" {
		return errors.New(`"tag" must name the language, as "uk" does`)
	}
	if l.Script != "" && unicode.Scripts[l.Script] == nil {
		return fmt.Errorf(`%q is not the name of a Unicode script, such as "Latin" or "Cyrillic"`, l.Script)
	}
	if err := cmp.Or(l.checkWording(), l.Annotation.check()); err != nil {
		return err
	}
	for from := range l.Equivalents {
		if utf8.RuneCountInString(from) != 1 {
			return fmt.Errorf(`the key %q of "equivalents" is not one character`, from)
		}
	}
	return nil
}
