package lang

import (
	"errors"
	"fmt"
	"strings"
)

// NoAnswerMarker is what a model is asked to write, in every language, when the
// context does not answer the question.
const NoAnswerMarker = "<no-answer>"

// Prompts is the wording of instructions in one language. A language needs it
// only to be the language of the instruction, not that of the question.
type Prompts struct {
	// Source says who wrote the wording. The built-in wording is "model-written".
	Source string `json:"source"`
	Labels Labels `json:"labels"`

	// An instruction opens with one of these, which say what to do.
	Extractive   string `json:"extractive"`
	Choice       string `json:"choice"`
	Continuation string `json:"continuation"` // choose how a text goes on
	Blank        string `json:"blank"`        // choose what fills the "_"
	OpenBook     string `json:"open_book"`    // answer in free text from a context
	ClosedBook   string `json:"closed_book"`  // answer in free text without one

	// Unanswerable asks for [NoAnswerMarker] when the context has no answer.
	Unanswerable string `json:"unanswerable"`
	// Brief asks for the answer alone, and Reason for reasoning before it.
	Brief  string `json:"brief"`
	Reason string `json:"reason"`
	// StepByStep is how a reply that reasons begins.
	StepByStep string `json:"step_by_step"`
	// Examples stands before the worked examples, and YourTurn after them.
	Examples string `json:"examples"`
	YourTurn string `json:"your_turn"`

	// The instructions of the open-ended tasks. KeyPhrases holds "{count}".
	Explain    string `json:"explain"`
	Summary    string `json:"summary"`
	KeyPhrases string `json:"key_phrases"`
	Compose    string `json:"compose"`
}

// Labels name the parts of a prompt. They are written without their colon.
type Labels struct {
	Instruction string `json:"instruction"`
	Context     string `json:"context"`
	Question    string `json:"question"`
	Options     string `json:"options"`
	Answer      string `json:"answer"`
	Text        string `json:"text"`
	Theme       string `json:"theme"`
	KeyPhrases  string `json:"key_phrases"`
}

// Replies is how models word their replies in one language. Case never matters.
type Replies struct {
	// Prefixes lead in to an answer, as "the answer is" does. One that ends in a
	// colon, such as "answer:", needs that colon unless it opens the reply.
	Prefixes []string `json:"prefixes"`

	// NoAnswer and Refusals are phrases. A phrase must be the whole of a reply's
	// first sentence, unless it opens with "...": then it may stand anywhere in
	// it. A later "..." stands for up to three words, and "*" for a word's ending.
	NoAnswer []string `json:"no_answer"`
	Refusals []string `json:"refusals"`

	// OptionWords may stand before an option's label ("option B"), and Verdicts,
	// which are phrases, after it ("B is right", "B because"). Wrong are the words
	// that reject an option.
	OptionWords []string `json:"option_words"`
	Verdicts    []string `json:"verdicts"`
	Wrong       []string `json:"wrong"`

	// Conditions open a supposition, as "if" does. Unreal are the words, such as
	// "would", which show that it does not hold.
	Conditions []string `json:"conditions"`
	Unreal     []string `json:"unreal"`

	// Numbers are the words for 0, 1, 2 and so on. Their only other forms are those in [Grammar.Forms].
	Numbers []string `json:"numbers"`
	// Scales maps the forms of a word, such as "million millions", to the power of ten that it multiplies a number by.
	Scales map[string]int `json:"scales"`
	// DecimalMark is "." or ",".
	DecimalMark string `json:"decimal_mark"`
}

// Grammar is what it takes to tell two forms of one word from two words.
type Grammar struct {
	// FunctionWords are prepositions, conjunctions, pronouns, forms of "to be" and the like.
	FunctionWords []string `json:"function_words"`
	Negations     []string `json:"negations"`
	// Endings are those of inflection, not those that make a new word.
	Endings []string `json:"endings"`
	// Alternations are changes near the end of a stem: "і/о" for "Львів" and
	// "Львова", or "о/" for the letter that "ринок" loses in "ринку".
	Alternations []string `json:"alternations"`
	// Forms are irregular words, each with its forms: "child children".
	Forms []string `json:"forms"`
	// ShortForms are abbreviations that may end an answer and keep their stop, as in "1840 р.".
	ShortForms []string `json:"short_forms"`
}

func (l *Language) checkWording() error {
	switch p := l.Prompts; {
	case p != Prompts{} && (p.Labels.Context == "" || p.Labels.Question == "" || p.Labels.Answer == ""):
		return errors.New(`"prompts" needs "labels" for "context", "question" and "answer"`)
	case p.Unanswerable != "" && !strings.Contains(p.Unanswerable, NoAnswerMarker):
		return fmt.Errorf(`"unanswerable" must ask for %s`, NoAnswerMarker)
	case p.KeyPhrases != "" && !strings.Contains(p.KeyPhrases, "{count}"):
		return errors.New(`"key_phrases" must hold {count}`)
	}
	if mark := l.Replies.DecimalMark; mark != "" && mark != "." && mark != "," {
		return fmt.Errorf(`"decimal_mark" is %q, not "." or ","`, mark)
	}
	for _, alternation := range l.Grammar.Alternations {
		if strings.Count(alternation, "/") != 1 || alternation == "/" {
			return fmt.Errorf(`the alternation %q is not of the form "a/b" or "a/"`, alternation)
		}
	}
	return nil
}
