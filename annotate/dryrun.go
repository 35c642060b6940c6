package annotate

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
)

// A Forecast is what a run from the start is likely to ask of the annotator's
// model, and not of another reader. It supposes that every pair reaches the round trip, that no prompt is
// cached, and that the model does not reason first.
type Forecast struct {
	Passages passage.Counts `json:"passages"`
	Pairs    int            `json:"pairs"` // asked for, before any filter
	Usage    backends.Usage `json:"usage"`
	// Counted says that prompts were counted in the model's own tokens, and not guessed from their length.
	Counted bool `json:"counted"`
}

// String returns the forecast as a line for people.
func (e Forecast) String() string {
	how := "guessed from the length of the text"
	if e.Counted {
		how = "by the model's tokenizer"
	}
	return fmt.Sprintf("%d passages of %d documents, for up to %d pairs: about %d requests, %d tokens in and %d out (%s); cost %v",
		e.Passages.Kept, e.Passages.Documents, e.Pairs, e.Usage.Calls, e.Usage.InputTokens, e.Usage.OutputTokens, how, e.Usage.Cost)
}

// The usual lengths of what is written, by [passage.EstimateTokens], labels included.
const (
	questionTokens, spanTokens = 20, 7
	sentenceTokens             = 28
	phraseTokens               = 7
)

// DryRun reads the documents, and says what [Annotator.Run] would take. It asks
// for no reply, writes nothing, and needs no key.
func DryRun(ctx context.Context, client *backends.Client, documents iter.Seq2[example.Example, error], options Options) (Forecast, error) {
	a, err := prepare(client, options)
	if err != nil {
		return Forecast{}, err
	}
	if err := a.connect(ctx); errors.Is(err, backends.ErrAuth) {
		a.model.Provider, a.model.Name, _ = strings.Cut(client.Name(), ":")
	} else if err != nil {
		return Forecast{}, err
	}
	return a.forecast(ctx, documents)
}

func (a *Annotator) forecast(ctx context.Context, documents iter.Seq2[example.Example, error]) (Forecast, error) {
	const measured = 20 // passages; the rest are taken to be like them
	var e Forecast
	var sample rates
	length := 0
	for p, err := range passage.From(documents, a.options.Passages, &e.Passages) {
		if err == nil && sample.passages < measured {
			err = a.measure(ctx, p, &sample)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return e, err
		}
		length += passage.EstimateTokens(a.shown(p.Text))
	}

	o, passages := &a.options, float64(e.Passages.Kept)
	e.Pairs, e.Counted = e.Passages.Kept*(o.Count+*o.Unanswerable), sample.counted
	scale := float64(sample.text) / float64(sample.length) // the model's tokens for one of ours
	text, pairs := scale*float64(length), float64(e.Pairs)
	written := map[Task]float64{Span: questionTokens + spanTokens, ClosedBook: questionTokens + sentenceTokens, KeyPhrases: phraseTokens}
	calls, input, output := passages, text+passages*sample.mean(sample.writing), pairs*scale*written[o.Task]
	if o.Filters.Reader == nil && o.Filters.runs(RoundTrip, o.Task) {
		calls += pairs
		input += pairs * (text/passages + sample.mean(sample.reading) + scale*questionTokens)
		output += pairs * scale * spanTokens
	}
	// The price is that of the mean request, since a very long one may be dearer.
	price, priced := a.client.Price(a.model)
	if o.Batch {
		price = price.InBatch()
	}
	mean := backends.Usage{InputTokens: int(input/calls + 0.5), OutputTokens: int(output/calls + 0.5)}
	e.Usage = backends.Usage{
		Calls: int(calls), InputTokens: int(input), OutputTokens: int(output),
		Cost: backends.Cost{Dollars: calls * price.Of(mean), Unknown: !priced},
	}
	return e, nil
}

// rates are sums over some passages.
type rates struct {
	passages, length int // the latter by [passage.EstimateTokens]
	text             int // in the model's tokens, as are the others
	writing, reading int // the prompts without the passage
	counted          bool
}

func (r *rates) mean(sum int) float64 { return float64(sum) / float64(r.passages) }

func (a *Annotator) measure(ctx context.Context, p passage.Passage, sum *rates) error {
	tag, text := a.recipe.languageOf(p), a.shown(p.Text)
	whole, wholeErr := a.prompt(text, tag)
	writing, writingErr := a.prompt(".", tag)
	reader := a.readerOptions()
	builder, err := prompt.New(reader.Style, reader.Shots)
	if err := errors.Join(wholeErr, writingErr, err); err != nil {
		return err
	}
	reading, err := builder.Build(example.Extractive{Context: ".", Question: "?"})
	tokens := func(p prompt.Prompt) int {
		n, countErr := a.client.CountTokens(ctx, backends.Request{Prompt: p})
		if sum.counted = countErr == nil; errors.Is(countErr, errors.ErrUnsupported) || errors.Is(countErr, backends.ErrAuth) {
			// Large models' tokenizers take about a quarter more for what is not English.
			n, countErr = passage.EstimateTokens(p.Text()), nil
			if tag != "en" {
				n += n / 4
			}
		}
		err = errors.Join(err, countErr)
		return n
	}
	bare := tokens(writing)
	sum.passages++
	sum.length += passage.EstimateTokens(text)
	sum.text += max(tokens(whole)-bare, 1)
	sum.writing += bare
	sum.reading += tokens(reading)
	return err
}
