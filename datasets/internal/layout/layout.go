// Package layout turns records into examples and back. A layout is a way of
// naming and shaping the fields, and is recognised from the fields alone.
package layout

import (
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/datasets/internal/record"
)

// A role is what a field means.
type role int

const (
	id role = iota
	context
	question
	answer // or the key of a multiple-choice question
	start
	others // further answers
	impossible
	plausible
	options
	wrong // options
	form
	solution
	paragraphs
	facts
	unused // derived from other fields, and not worth keeping
	roles
)

func (r role) String() string {
	return [...]string{"id", "context", "question", "answer", "answer_start", "other_answers", "is_impossible",
		"plausible_answers", "options", "incorrect_answers", "question_form", "solution", "paragraphs", "supporting_facts"}[r]
}

// names lists the folded names that a field may have in each role, the likeliest first.
type names [roles]string

// The names in common use.
const (
	idNames       = "id qid questionid itemid uid"
	questionNames = "questiontext question questionstem stem query problem prompt frage fråga klausimas питання запитання вопрос"
	contextNames  = "context passage paragraph article story support kontext контекст text document"
	textNames     = "text context content passage body paragraph article document kontext контекст текст"
	keyNames      = "answerkey correctanswer correctanswers rightanswer correctoption correct answer answerindex answeridx correctindex key label target gold solution " +
		"richtigeantwort lösung antwort svar atsakymas правильнавідповідь відповідь правильныйответ ответ"
	answerNames = "answers answer answertext answerstext referenceanswer referenceanswers goldanswer goldanswers correctanswer correctanswers " +
		"groundtruth reference references response target antwort svar atsakymas відповідь ответ"
	startNames  = "answerstart answersanswerstart answerstartchar answerstartindex charstart startchar startindex start"
	optionNames = "choices options alternatives"
)

// A layout is one way to lay examples out.
type layout struct {
	name  string
	kind  example.Kind
	names names
	needs []role          // that every record must have
	fits  func(*row) bool // what else tells the layout, if anything
	read  func(*Decoder, *row, example.Info) (example.Example, error)

	// offers returns the options and the keys of a question whose keys are
	// labels. usual is how those are read if the file itself does not tell.
	offers func(*row) (offer, error)
	usual  Labels
	form   example.Form
}

const alpaca = "Alpaca"

// layouts returns all layouts, the more particular first.
func layouts() []layout {
	labelled := func(l layout) layout {
		l.kind, l.read = example.KindChoice, (*Decoder).labelledChoice
		if l.offers == nil {
			l.offers = listedOffer
		}
		return l
	}
	quiz := names{id: idNames, context: contextNames, question: questionNames, answer: keyNames, options: optionNames, form: "questionform"}
	return []layout{
		{
			name: "MRQA", kind: example.KindExtractive, read: (*Decoder).mrqa, needs: []role{context, question, answer},
			names: names{id: "qid " + idNames, context: "context", question: "question", answer: "detectedanswers", others: "answers", unused: "contexttokens questiontokens"},
		},
		{
			name: "HotpotQA", kind: example.KindFreeText, read: (*Decoder).hotpot, needs: []role{paragraphs, question},
			names: names{id: idNames, paragraphs: "context", question: "question", answer: "answer", facts: "supportingfacts"},
			fits:  hasTitledParagraphs,
		},
		{
			name: "TruthfulQA", kind: example.KindChoice, read: (*Decoder).truthfulTargets, needs: []role{question, answer},
			names: names{id: idNames, question: "question", answer: "mc1targets", others: "mc2targets"},
		},
		{
			name: "right and wrong answers", kind: example.KindChoice, read: (*Decoder).rightAndWrong, needs: []role{question, answer, wrong},
			names: names{id: idNames, context: contextNames, question: questionNames, answer: "bestanswer correctanswer rightanswer correct answer",
				others: "correctanswers", wrong: "incorrectanswers wronganswers distractors"},
		},
		{
			name: "TruthfulQA", kind: example.KindFreeText, read: (*Decoder).rightAnswers, needs: []role{question, answer, others},
			names: names{id: idNames, question: questionNames, answer: "bestanswer", others: "correctanswers"},
		},
		labelled(layout{
			name: "HellaSwag", needs: []role{question, options}, usual: FromZero, form: example.Continuation,
			names: names{id: "id", question: "ctx context", options: "endings", answer: "label"},
		}),
		labelled(layout{
			name: "Winogrande", needs: []role{question, options}, usual: FromOne, form: example.Blank,
			names: names{id: idNames, question: "sentence", options: optionNames, answer: "answer label"},
			fits:  func(r *row) bool { return !r.hasOther("question") },
		}),
		labelled(layout{
			name: "Belebele", needs: []role{context, question, options}, usual: FromOne,
			names: names{id: "id", context: "florespassage", question: "question", options: optionNames, answer: "correctanswernum"},
		}),
		labelled(layout{
			name: "ARC", needs: []role{question}, offers: stemOffer, names: quiz,
			fits: func(r *row) bool { return r.get(question).Field("choices").Nested() },
		}),
		labelled(layout{
			name: "ZNO", needs: []role{question, options, answer, others}, offers: examOffer,
			names: names{question: "question", options: "answers", answer: "correctanswer", others: "answervheader", facts: "answerhheader"},
		}),
		{
			name: "marked options", kind: example.KindChoice, read: (*Decoder).markedChoice, needs: []role{question, options},
			names: names{id: idNames, context: contextNames, question: questionNames, options: "answers " + optionNames},
			fits:  func(r *row) bool { return markOf(r.get(options).At(0)).Text != "" },
		},
		labelled(layout{
			name: "MMLU", needs: []role{question, options, answer}, usual: FromZero,
			names: names{id: idNames, context: contextNames, question: "question", options: "choices", answer: "answer", form: "questionform"},
			fits:  func(r *row) bool { return len(r.keys) == 1 && r.hasOther("subject") && !r.has(id) }, // just the Hub's columns
		}),
		labelled(layout{name: "quiz", needs: []role{question, options}, names: quiz}),
		labelled(layout{
			name: "quiz", needs: []role{question, options, answer},
			names: names{id: idNames, context: contextNames, question: questionNames, options: "answers",
				answer: "answerkey correctanswer correctoption correctindex correct answerindex"},
			fits: func(r *row) bool { return r.get(options).Kind == record.List && len(r.get(options).Items) > 1 },
		}),
		labelled(layout{
			name: "ARC", needs: []role{question, answer}, offers: inlineOffer,
			names: names{id: "questionid", question: "question", answer: "answerkey"},
			fits:  func(r *row) bool { return r.hasOther("isMultipleChoiceQuestion") },
		}),
		{
			name: alpaca, kind: example.KindFreeText, read: (*Decoder).freeText, needs: []role{question, answer},
			names: names{id: idNames, context: "input context", question: "instruction", answer: "output response answer"},
		},
		{
			name: "question and answer", kind: example.KindFreeText, read: (*Decoder).freeText, needs: []role{question, solution},
			names: freeTextNames(),
		},
		{
			name: "SQuAD", kind: example.KindExtractive, read: (*Decoder).extractive, needs: []role{context, question},
			names: names{id: idNames, context: contextNames, question: questionNames, answer: answerNames, start: startNames,
				others: "otheranswers", impossible: "isimpossible", plausible: "plausibleanswers"},
			fits: func(r *row) bool { return r.has(answer) || r.has(impossible) },
		},
		{
			name: "question and answer", kind: example.KindFreeText, read: (*Decoder).freeText, needs: []role{question, answer},
			names: freeTextNames(),
		},
		{name: "questions alone", kind: example.KindFreeText, read: (*Decoder).freeText, needs: []role{question}, names: freeTextNames()},
		{
			name: "documents", kind: example.KindDocument, read: (*Decoder).document, needs: []role{context},
			names: names{id: "id docid documentid", context: textNames},
		},
	}
}

func freeTextNames() names {
	return names{id: idNames, context: contextNames, question: questionNames, answer: answerNames + " output completion",
		others: "otheranswers", solution: "solution", paragraphs: "titledparagraphs"}
}
