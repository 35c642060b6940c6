package cli

import (
	"context"
	"strings"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/qa"
)

// writingFlags say what a model writes, and about which passages.
type writingFlags struct {
	Model        string        `placeholder:"M" help:"The model that writes the pairs: llamacpp:URL, gguf:FILE, ollama:NAME, openai:NAME, ..."`
	Lang         string        `placeholder:"L" help:"The documents' language, such as uk. The default is to guess each passage's."`
	Task         annotate.Task `enum:",span,closed_book,key_phrases" default:"" placeholder:"T" help:"span (the default), closed_book or key_phrases."`
	Count        uint16        `placeholder:"N" help:"How many answerable pairs to ask for a passage. The default is 4, or 7 key phrases."`
	Unanswerable *int          `placeholder:"N" help:"How many unanswerable questions. The default is 1."`

	Limit      uint32   `group:"Passages" placeholder:"N" help:"Take only the first N passages."`
	Sample     uint32   `group:"Passages" placeholder:"N" help:"Draw N passages at random."`
	Seed       int64    `group:"Passages" placeholder:"N" help:"The same seed gives the same sample."`
	MinPassage uint32   `group:"Passages" placeholder:"TOKENS" help:"The shortest passage. The default is 120."`
	MaxPassage uint32   `group:"Passages" placeholder:"TOKENS" help:"The longest. The default is 350."`
	Tokenizer  string   `group:"Passages" placeholder:"M" help:"Count their tokens with hf:OWNER/NAME, a folder or openai:NAME. The default is an estimate."`
	Similarity float64  `group:"Passages" placeholder:"P" help:"Drop a passage if earlier ones hold this share of its wording. The default is 0.6."`
	Exclude    []string `group:"Passages" sep:"none" placeholder:"DATA" help:"Leave out what is like the texts of this test set. It may be repeated."`
}

func (f writingFlags) apply(ctx context.Context, o *annotate.Options, llm qa.LLMOptions, term *console) error {
	o.Task, o.Lang, o.Count, o.Unanswerable = f.Task, f.Lang, int(f.Count), f.Unanswerable
	o.Style, o.Decoding, o.Settings = llm.Style, llm.Decoding, llm.Settings
	if llm.Shots.N > len(llm.Shots.Pool) {
		return usagef("--shots-from has only %d examples", len(llm.Shots.Pool))
	}
	o.Shots = llm.Shots.Pool[:llm.Shots.N]
	o.Passages = passage.Options{
		MinTokens: int(f.MinPassage), MaxTokens: int(f.MaxPassage), Similarity: f.Similarity,
		Limit: int(f.Limit), Sample: int(f.Sample), Seed: f.Seed,
	}
	for _, path := range f.Exclude {
		set, err := sourceFlags{}.load(ctx, path, term)
		if err != nil {
			return err
		}
		o.Passages.Exclude = append(o.Passages.Exclude, set.Examples...)
	}
	if f.Tokenizer == "" {
		return nil
	}
	counter, err := openCounter(ctx, f.Tokenizer)
	if err == nil {
		o.Passages.Count = counter.Count
	}
	return err
}

// filterFlags say which pairs are kept.
type filterFlags struct {
	NoFilter []string `group:"Filters" placeholder:"NAME" help:"Turn off not_span, duplicate, wrong_language, off_topic, given_away, needs_text, round_trip or too_long."`
	Reader   string   `group:"Filters" xor:"reader" placeholder:"M" help:"The model for the round trip, such as hf:deepset/roberta-base-squad2. The default is --model."`
	UALLM    bool     `group:"Filters" xor:"reader" help:"As a baseline, do only what the UA-LLM paper did: keep a pair if its answer is in the passage as written."`
}

func (f filterFlags) filtersOff() (off []annotate.Reason) {
	for _, name := range f.NoFilter {
		off = append(off, annotate.Reason(strings.ReplaceAll(strings.ToLower(name), "-", "_")))
	}
	return off
}
