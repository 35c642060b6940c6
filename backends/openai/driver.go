// Package openai is the driver for OpenAI's chat completions, and for servers
// that imitate them: vLLM, llama.cpp, Azure, Gemini, Mistral, OpenRouter and
// others. On vLLM it also continues raw text, obeys grammars and scores text.
package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

// Options say where the model is. The zero value reads the environment.
type Options struct {
	// URL is the base of the API, such as "http://localhost:8000/v1". The
	// default is $OPENAI_BASE_URL, or else OpenAI's own.
	URL string
	// Key defaults to the usual variable of the service at URL, such as
	// $MISTRAL_API_KEY. $OPENAI_API_KEY goes only to the default URL.
	Key string
	// Dialect is found from URL's host or by asking the server, unless it is set.
	// Setting VLLM or LlamaCpp also says that calls are free, which is otherwise
	// not assumed of a public https address.
	Dialect Dialect
	// HTTPClient, if set, makes the requests. It follows no redirects here.
	HTTPClient *http.Client
}

// A Driver calls one model. It implements [backends.Driver].
type Driver struct {
	model string
	given Dialect // "" if the server must be asked
	api   *httpapi.Client

	chat    sdk.ChatCompletionService
	files   sdk.FileService
	batches sdk.BatchService

	described  atomic.Pointer[description]
	rejections httpapi.Rejections
}

// A description is what decides how requests are worded.
type description struct {
	dialect
	reasoning
	listed listing // zero for a hosted service
}

var vendor = httpapi.Vendor{URL: "https://api.openai.com/v1", URLVariable: "OPENAI_BASE_URL", KeyVariables: []string{"OPENAI_API_KEY"}}

// New returns the driver of a model, such as "gpt-5-mini". It contacts no server.
func New(model string, options Options) *Driver {
	config := vendor.Config(options.URL, options.Key)
	d := &Driver{model: model, given: options.Dialect}
	if name, service, ok := dialectAt(httpapi.Host(config.URL)); ok {
		d.given, config.KeyHeader = cmp.Or(d.given, name), service.keyHeader
		if service.keyVariable != "" && options.Key == "" {
			config.Key, config.KeyVariable, config.NeedsKey = os.Getenv(service.keyVariable), service.keyVariable, true
		}
	}
	config.HTTPClient, config.Refine = options.HTTPClient, refine
	d.api = httpapi.New(config)

	// Unlike the SDK's client, its service reads nothing from the environment.
	settings := []option.RequestOption{option.WithBaseURL(d.api.Address()), option.WithHTTPClient(d.api), option.WithMaxRetries(0)}
	if id := os.Getenv("OPENAI_ORG_ID"); id != "" && d.given == OpenAI {
		settings = append(settings, option.WithOrganization(id))
	}
	if id := os.Getenv("OPENAI_PROJECT_ID"); id != "" && d.given == OpenAI {
		settings = append(settings, option.WithProject(id))
	}
	d.chat, d.files, d.batches = sdk.NewChatCompletionService(settings...), sdk.NewFileService(settings...), sdk.NewBatchService(settings...)
	return d
}

// Name implements [backends.Driver].
func (d *Driver) Name() string { return vendor.Name("openai:"+d.model, d.api) }

// Describe implements [backends.Driver].
func (d *Driver) Describe(ctx context.Context) (backends.Model, error) {
	about, err := d.describe(ctx)
	if err != nil {
		return backends.Model{}, err
	}
	model := backends.Model{
		Provider:     "openai",
		Name:         d.model,
		Revision:     vendor.Elsewhere(d.api) + about.listed.weights(),
		Weights:      about.listed.weights(),
		ContextSize:  cmp.Or(about.listed.MaxModelLen, about.listed.Meta.ContextSize),
		Features:     about.features,
		Thinks:       about.byDefault,
		AlwaysThinks: about.byDefault && about.least != "none",
		// Some paid services run vLLM too, and their lists say so.
		Free: about.selfHosted && (d.given != "" || !d.api.LooksPublic()),
	}
	if !about.selfHosted && about.least != "" {
		model.Features &^= backends.Logprobs // hosted models refuse them while they reason
	}
	return model, nil
}

func (d *Driver) describe(ctx context.Context) (*description, error) {
	if about := d.described.Load(); about != nil {
		return about, nil
	}
	if err := d.api.Check(); err != nil {
		return nil, err
	}
	if d.model == "" {
		return nil, fmt.Errorf("%w: the model has no name", backends.ErrNoModel)
	}
	name, about := d.given, &description{reasoning: reasoningOf(d.model)}
	if name == "" || dialects[name].selfHosted {
		listed, err := d.lookUp(ctx)
		if err != nil {
			return nil, err
		}
		name, about.listed = cmp.Or(name, listed.dialect()), listed
	}
	var known bool
	if about.dialect, known = dialects[name]; !known {
		return nil, fmt.Errorf("%w: the dialect %q", errors.ErrUnsupported, name)
	}
	d.described.Store(about)
	return about, nil
}

// Close closes idle connections.
func (d *Driver) Close() error { return d.api.Close() }
