package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/charset"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/search"
)

type askCommand struct {
	Question string   `arg:"" help:"What to ask."`
	Context  []string `sep:"none" placeholder:"TEXT" help:"A text to answer from. It may be repeated."`
	File     []string `sep:"none" placeholder:"F" help:"A text file to answer from, or - for standard input. It may be repeated."`
	Encoding string   `placeholder:"NAME" help:"The files' encoding, if it is not UTF-8, such as windows-1251."`
	Model    string   `placeholder:"M" help:"hf:OWNER/NAME, a folder, llamacpp:URL, gguf:FILE, openai:NAME, ... The default is an encoder for the text's language."`

	corpusFlags
	Filter map[string]string `group:"Searching" mapsep:"none" placeholder:"KEY=VALUE" help:"Search only documents with this metadata, such as folder=guides or type=md. It may be repeated."`

	MaxWindows uint32        `group:"Long text" placeholder:"N" help:"Read only the N windows that best match the question."`
	Deadline   time.Duration `group:"Long text" placeholder:"TIME" help:"Read the best windows first, and stop after this long, such as 300ms."`

	answerFlags
	readerFlags
}

func (*askCommand) Help() string {
	return "Examples:\n\n\tspanqa ask \"Where is the key?\" --file notes.txt\n\tspanqa ask \"Who signs expense claims?\" --docs handbook"
}

func (c *askCommand) check() error {
	switch {
	case strings.TrimSpace(c.Question) == "":
		return usagef("the question is empty")
	case len(c.Context)+len(c.File)+c.hits() == 0:
		return usagef("give the text to answer from with --context, --file or --docs")
	case !utf8.ValidString(c.Question + " " + strings.Join(c.Context, " ")): // before it is taken for a foreign language
		return errors.New("the question or --context is not valid UTF-8")
	case len(c.Filter) > 0 && c.hits() == 0:
		return usagef("--filter needs --docs or --index")
	case c.Deadline < 0:
		return usagef("--deadline cannot be negative")
	}
	return c.answerFlags.check()
}

func (c *askCommand) Run(ctx context.Context, term *console) error {
	if err := c.check(); err != nil {
		return err
	}
	question, err := c.question(term)
	if err != nil {
		return err
	}
	hits, skipped, err := c.search(ctx, term)
	if err != nil {
		return err
	}
	answer, err := c.answer(ctx, term, question, hits)
	if err != nil {
		return err
	}
	if err := c.print(answer, skipped, term); err != nil {
		return err
	}
	return shortfall(answer, term)
}

// search comes before a model is chosen, so that the hits can tell their language.
func (c *askCommand) search(ctx context.Context, term *console) ([]qa.Hit, []search.Skipped, error) {
	if c.hits() == 0 {
		return nil, nil, nil
	}
	index, err := c.openIndex(ctx, term, c.Lang, c.Encoding)
	if err != nil {
		return nil, nil, err
	}
	defer index.Close()
	hits, err := index.Retrieve(ctx, qa.Query{Text: c.Question, Hits: c.hits(), Filter: c.Filter})
	if err == nil && len(hits) == 0 {
		term.note("No document matches the question.")
	}
	for i := 0; i < len(hits) && c.Docs != ""; i++ {
		hits[i].ID = filepath.Join(c.Docs, hits[i].ID)
	}
	return hits, index.skipped, err
}

func (c *askCommand) answer(ctx context.Context, term *console, q qa.Question, hits []qa.Hit) (qa.Answer, error) {
	spec := c.Model
	if sample := q; spec == "" {
		for _, hit := range hits {
			sample.Passages = append(sample.Passages, hit.Excerpt())
		}
		spec = models.Default(sample)
	}
	model, err := c.open(ctx, term, spec, []string{c.Fallback}, c.reading())
	if err != nil && ctx.Err() == nil && c.Model+c.Lang == "" && spec != encoder.English {
		err = fmt.Errorf("the text does not seem English (--lang en says that it is, --model names another model): %w", err)
	}
	if err != nil {
		return qa.Answer{}, err
	}
	defer model.Close()
	var fallback *openModel
	if c.Fallback != "" {
		if fallback, err = c.open(ctx, term, c.Fallback, []string{spec}, c.fallbackReading()); err != nil {
			return qa.Answer{}, err
		}
		defer fallback.Close()
	}
	reader, err := c.reader(ctx, term, model, fallback, c.corpus())
	if err != nil {
		return qa.Answer{}, err
	}
	found := qa.RetrieverFunc(func(context.Context, qa.Query) ([]qa.Hit, error) { return hits, nil })
	if c.Deadline > 0 {
		q.Limit.Deadline = time.Now().Add(c.Deadline)
	}
	return qa.NewRetrievalReader(found, reader, qa.RetrievalOptions{Hits: c.hits()}).Answer(ctx, q)
}

func (c *askCommand) question(term *console) (qa.Question, error) {
	q := qa.About(c.Question, c.Context...)
	q.Lang, q.Limit.Windows = c.Lang, int(c.MaxWindows)
	for i := range q.Passages {
		if q.Passages[i].ID = "context"; len(c.Context) > 1 {
			q.Passages[i].ID = fmt.Sprint("context ", i+1)
		}
	}
	for _, path := range c.File {
		var text string
		var err error
		if path == "-" {
			text, err = charset.ReadAll(term.in, c.Encoding)
		} else {
			text, err = charset.ReadFile(path, c.Encoding)
		}
		if err != nil {
			return q, err
		}
		q.Passages = append(q.Passages, qa.Passage{ID: path, Text: text})
	}
	return q, nil
}

// shortfall returns an error for a result that is not the whole story.
// Text that was left out on request gets only a note.
func shortfall(a qa.Answer, term *console) error {
	switch {
	case len(a.Read.Errors) > 0:
		return fmt.Errorf("some of the text was not read: %w", errors.Join(a.Read.Errors...))
	case a.Status != qa.Answered && a.Status != qa.NoAnswer:
		return fmt.Errorf("the model failed to answer: its reply is %s", a.Status)
	case !a.Read.Complete():
		term.note("Read %d of %d windows.", a.Read.Done, a.Read.Windows)
	}
	return nil
}
