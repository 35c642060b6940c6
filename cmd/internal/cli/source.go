package cli

import (
	"context"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
)

// sourceFlags say how to read a data set that is not recognised as it is.
type sourceFlags struct {
	Field    []string `group:"Reading" placeholder:"ROLE=NAME" sep:"none" help:"Name the field for a role: id, context, question, answer, answer_start, options (A,B,C), or context_dir (the folder of the files that the context names)."`
	Labels   string   `group:"Reading" enum:",letters,cyrillic,text,0-based,1-based" default:"" placeholder:"HOW" help:"How the right option is named, if the file does not tell: letters, cyrillic, text, 0-based or 1-based."`
	Kind     string   `group:"Reading" enum:",extractive,choice,text,document" default:"" placeholder:"KIND" help:"Read the examples as extractive, choice, text or document."`
	Format   string   `group:"Reading" enum:",json,jsonl,csv,tsv,parquet,xlsx,txt" default:"" placeholder:"EXT" help:"The file's format, if its name misleads."`
	Encoding string   `group:"Reading" placeholder:"NAME" help:"The encoding, such as windows-1251, if it is not UTF-8."`
	Sheet    string   `group:"Reading" placeholder:"NAME" help:"The sheet of a workbook."`
	SkipBad  bool     `group:"Reading" help:"Skip and count the rows that cannot be read."`
}

// source returns the data set at path, or on standard input for "-".
func (f sourceFlags) source(path string, term *console) (datasets.Source, error) {
	s := datasets.Source{
		Path: path, Format: datasets.Format(f.Format), Encoding: f.Encoding, Sheet: f.Sheet,
		Kind: example.Kind(f.Kind), Labels: datasets.Labels(f.Labels), SkipBad: f.SkipBad,
	}
	if path == "-" {
		s.Path, s.Reader = "standard input", term.in
	}
	single := map[string]*string{
		"id": &s.Fields.ID, "context": &s.Fields.Context, "text": &s.Fields.Context, "question": &s.Fields.Question,
		"answer": &s.Fields.Answer, "answer_start": &s.Fields.AnswerStart, "context_dir": &s.Fields.ContextDir,
	}
	for _, field := range f.Field {
		switch role, name, _ := strings.Cut(field, "="); {
		case name != "" && role == "options":
			s.Fields.Options = append(s.Fields.Options, strings.Split(name, ",")...)
		case name != "" && single[role] != nil:
			*single[role] = name
		default:
			return s, usagef("--field %q: give ROLE=NAME, where the role is id, context, question, answer, answer_start, options or context_dir", field)
		}
	}
	return s, nil
}

// load reads the data set at path, and tells the user what was wrong with it.
func (f sourceFlags) load(ctx context.Context, path string, term *console) (*datasets.Set, error) {
	source, err := f.source(path, term)
	if err != nil {
		return nil, err
	}
	set, err := source.Load(ctx)
	if err != nil {
		return nil, err
	}
	term.noteProblems(&set.Report)
	return set, nil
}

// noteProblems tells the user what was wrong with a data set.
func (c *console) noteProblems(report *datasets.Report) {
	for _, line := range report.Summary() {
		c.note("%s", line)
	}
}
