package annotate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/internal/progress"
	"github.com/spanqa/spanqa/qa/lang"
)

// TranslateOptions are for [Translate]. Only To is required.
type TranslateOptions struct {
	// To is the tag of the language to translate into, such as "de".
	To string
	// Dir is a folder that keeps the replies, so that a run which was stopped goes
	// on, and asks again only where an example failed. If it is empty, nothing is kept.
	Dir string
	// Concurrency is how many requests are sent at once. The default is 4.
	Concurrency int
	// MaxTokens limits a reply. The default grows with the text.
	MaxTokens int
	// Progress is where to show a bar; nil for nowhere.
	Progress io.Writer
}

// A Translation is a data set in another language.
type Translation struct {
	// Examples keep their order, IDs, columns and keys. They gain the columns
	// "lang" and "translated_by", which names the model.
	Examples []example.Example `json:"-"`
	// Failures are the examples that are left out.
	Failures []Untranslated `json:"failures"`
	Usage    backends.Usage `json:"usage"`
}

// Untranslated says why an example has no translation.
type Untranslated struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	Reply  string `json:"reply,omitempty"`
}

// Translate has a language model translate each example as a whole, together with
// its neighbours on the same context, so that questions and answers still fit that.
// An answer that was in the context must be found in the translated one, and gets
// its span there. Numbers that are answers stay as they are.
func Translate(ctx context.Context, client *backends.Client, examples []example.Example, options TranslateOptions) (_ *Translation, err error) {
	t := translator{client: client, options: options, into: lang.Get(options.To)}
	if t.into.Tag == "" {
		return nil, fmt.Errorf(`cannot translate into %q: give a language's code, such as "uk" or "de"`, options.To)
	}
	if t.model, err = client.Model(ctx); err != nil {
		return nil, err
	}
	bar, done := progress.Items(options.Progress, "translating", int64(len(examples))), 0
	defer bar.Close()
	job := batch.Job[*parcel, rendering]{
		Do:      t.ask,
		Fatal:   backends.Fatal,
		Workers: cmp.Or(options.Concurrency, t.model.Slots, 4),
		Key:     func(p *parcel) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(t.prompt(p).Text()))) },
		Progress: func(r batch.Result[*parcel, rendering]) {
			done += len(r.In.drafts)
			bar.Set(int64(done))
		},
	}
	if options.Dir != "" {
		settings := map[string]any{"to": t.into.Tag, "model": t.model.String(), "revision": t.model.Revision}
		if job.Journal, err = batch.Open(options.Dir, settings); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, job.Journal.Close()) }()
	}
	result := &Translation{Failures: []Untranslated{}}
	for r, err := range job.Run(ctx, batch.Each(parcelsOf(examples))) {
		if err != nil {
			return nil, err
		}
		result.Usage = result.Usage.Add(r.Out.Usage)
		if errors.Is(r.Err, errFlawed) {
			r.Err = nil // each example has its own reason, and some may be sound
		}
		t.unpack(r.In, r.Out.Text, r.Err, result)
	}
	return result, nil
}

type translator struct {
	client  *backends.Client
	model   backends.Model
	into    *lang.Language
	options TranslateOptions
}

// A rendering is the model's reply to a parcel.
type rendering struct {
	Text  string         `json:"text"`
	Usage backends.Usage `json:"usage"`
}

var errFlawed = errors.New("the reply does not translate every example")

// ask fails unless all of the reply is usable, so that the next run asks again.
func (t translator) ask(ctx context.Context, p *parcel) (rendering, error) {
	req := backends.Request{Prompt: t.prompt(p)}
	// A token for every byte leaves room for a script that takes several times as many as English.
	req.MaxTokens = cmp.Or(t.options.MaxTokens, min(256+len(req.Prompt.Text()), 16384))
	if t.model.Free {
		req.Temperature = new(0.0)
	}
	if t.model.Can(backends.Grammar) {
		req.Grammar = p.grammar()
	}
	reply, err := t.client.Generate(ctx, req)
	if err == nil && reply.Finish != backends.Finished {
		err = batch.Anew(fmt.Errorf("the reply was %s", reply.Finish))
	}
	var trial Translation
	if t.unpack(p, reply.Text, err, &trial); err == nil && len(trial.Failures) > 0 {
		err = batch.Anew(errFlawed)
	}
	return rendering{reply.Text, reply.Usage}, err
}

// unpack adds each of a parcel's examples to the result, translated or as a failure.
func (t translator) unpack(p *parcel, reply string, failure error, result *Translation) {
	if p = parcelsOf(p.originals)[0]; failure == nil { // a copy, since filling changes it
		failure = p.fill(reply)
	}
	for _, d := range p.drafts {
		info := d.info
		info.Meta = map[string]string{}
		maps.Copy(info.Meta, d.info.Meta)
		delete(info.Meta, "language")
		info.Meta["lang"], info.Meta["translated_by"] = t.into.Tag, t.model.String()

		var translated example.Example
		err := failure
		if err == nil {
			translated, err = d.finish(info, p.context, t.into.Tag)
		}
		if err == nil && p.isEcho(d) {
			err = errors.New("the model gave the texts back untranslated")
		}
		if err != nil {
			result.Failures = append(result.Failures, Untranslated{info.ID, err.Error(), reply})
		} else {
			result.Examples = append(result.Examples, translated)
		}
	}
}

// parcelsOf puts neighbours with one context together, a few at a time.
func parcelsOf(examples []example.Example) (parcels []*parcel) {
	const most = 12
	for _, e := range examples {
		d := draftOf(e)
		if n := len(parcels); n == 0 || d.context == "" || parcels[n-1].context != d.context || len(parcels[n-1].drafts) == most {
			parcels = append(parcels, &parcel{context: d.context})
		}
		last := parcels[len(parcels)-1]
		last.originals, last.drafts = append(last.originals, e), append(last.drafts, d)
	}
	return parcels
}
