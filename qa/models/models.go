// Package models opens a model by the name that a user types, its spec:
//
//	hf:OWNER/NAME[@REVISION]  an encoder from the Hugging Face hub, run in this process
//	FOLDER                    an encoder on disk
//	llamacpp:URL              a running llama-server
//	vllm:NAME@URL             a running vLLM
//	gguf:FILE, FILE.gguf      a llama-server that is started on the file
//	ollama:NAME               a model of the Ollama at $OLLAMA_HOST
//	openai:NAME               OpenAI, or the compatible server at $OPENAI_BASE_URL
//	anthropic:NAME            Anthropic
//	cohere:NAME               Cohere
//	replicate:OWNER/NAME      Replicate
//
// Several URLs, with commas between them, are a pool of servers with one model.
//
// It links every driver. A program that needs one can import that instead.
package models

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/anthropic"
	"github.com/spanqa/spanqa/backends/cohere"
	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/backends/ollama"
	"github.com/spanqa/spanqa/backends/openai"
	"github.com/spanqa/spanqa/backends/pool"
	"github.com/spanqa/spanqa/backends/replicate"
	"github.com/spanqa/spanqa/backends/tokenizer/tiktoken"
	"github.com/spanqa/spanqa/internal/calibfile"
	"github.com/spanqa/spanqa/qa"
)

// Options set up a model. Each applies only to its own kind, and the zero value works.
type Options struct {
	Encoder       encoder.Options
	EncoderReader qa.EncoderOptions // how an encoder is asked, for [OpenReader]

	Client    backends.Options // retries, limits and cache of any language model
	LlamaCpp  llamacpp.Options
	Pool      pool.Options
	Ollama    ollama.Options
	OpenAI    openai.Options
	Anthropic anthropic.Options
	Cohere    cohere.Options
	Replicate replicate.Options
	LLM       qa.LLMOptions // how a language model is asked, for [OpenReader]
}

// OpenClient returns a client of a language model. It contacts no server. Close
// the client when you are done with it.
func OpenClient(spec string, options Options) (*backends.Client, error) {
	open, name, err := parse(spec)
	if err != nil {
		return nil, err
	}
	if open == nil {
		shown, _, _ := strings.Cut(spec, "://") // an address may hold a password
		return nil, fmt.Errorf("%w: %s names an encoder, and this needs a language model (%s)", ErrBadSpec, shown, llmForms())
	}
	driver := open(name, options)
	if !isLlamaCpp(driver) && options.LlamaCpp.Template != nil {
		return nil, fmt.Errorf("%w: %s applies its own chat template, and only llama.cpp can be given another", errors.ErrUnsupported, driver.Name())
	}
	if _, isOpenAI := driver.(*openai.Driver); isOpenAI && options.Client.Counter == nil {
		if counter, err := tiktoken.New(name); err == nil { // other makers' models have other tokens
			options.Client.Counter = counter
		}
	}
	return backends.New(driver, options.Client), nil
}

// A Reader is a [qa.Reader] that holds its model until it is closed.
type Reader struct {
	qa.Reader
	io.Closer
	// Name says which model reads, down to its revision.
	Name string

	spec   string
	manner string // how the model is run and asked, for its calibration
}

// OpenReader returns a reader over any kind of model, which is then ready to answer.
// Its confidence is raw: unlike the command, it loads no calibration. See [Reader.CalibrationHome].
func OpenReader(ctx context.Context, spec string, options Options) (*Reader, error) {
	if open, _, err := parse(spec); err == nil && open == nil {
		return openEncoder(ctx, spec, options)
	}
	client, err := OpenClient(spec, options)
	if err != nil {
		return nil, err
	}
	reader, err := qa.NewLLMReader(ctx, client, options.LLM)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	model, _ := client.Model(ctx) // the reader has asked already
	return &Reader{reader, client, strings.TrimSuffix(model.String()+"@"+model.Revision, "@"), spec, llmManner(options)}, nil
}

func openEncoder(ctx context.Context, spec string, options Options) (*Reader, error) {
	model, err := encoder.Open(ctx, spec, options.Encoder)
	if err != nil {
		return nil, err
	}
	if model.Task() != encoder.Span {
		return nil, errors.Join(fmt.Errorf("%w: %s chooses among options, and cannot find a span", ErrBadSpec, spec), model.Close())
	}
	name := fmt.Sprintf("%s@%s %s", model.Name(), model.Revision(), model.Precision())
	manner := calibfile.EncoderManner(model.Precision(), options.Encoder.Prune, options.EncoderReader)
	return &Reader{qa.NewEncoderReader(model, options.EncoderReader), model, name, spec, manner}, nil
}
