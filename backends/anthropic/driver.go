// Package anthropic is the driver for Anthropic's Messages API, and for servers
// that imitate it. It has the service cache the shared prefix of a run's prompts.
package anthropic

import (
	"context"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

// Options say where the model is. The zero value reads the environment.
type Options struct {
	// URL is the server, without "/v1". The default is $ANTHROPIC_BASE_URL, or
	// else Anthropic's own.
	URL string
	// Key defaults to $ANTHROPIC_API_KEY, which goes only to the default URL.
	Key string
	// HTTPClient, if set, makes the requests. It follows no redirects here.
	HTTPClient *http.Client
}

// A Driver calls one model. It implements [backends.Driver].
type Driver struct {
	model    string
	family   family
	api      *httpapi.Client
	messages sdk.MessageService
}

var vendor = httpapi.Vendor{URL: "https://api.anthropic.com", URLVariable: "ANTHROPIC_BASE_URL", KeyVariables: []string{"ANTHROPIC_API_KEY"}}

// New returns the driver of a model, such as "claude-haiku-4-5". It contacts no server.
func New(model string, options Options) *Driver {
	config := vendor.Config(options.URL, options.Key)
	config.KeyHeader, config.HTTPClient, config.Refine = "X-Api-Key", options.HTTPClient, refine
	api := httpapi.New(config)
	// Unlike the SDK's client, its service reads no variable and no file. It
	// refuses long replies unless it has a time limit; ours is the Client's.
	messages := sdk.NewMessageService(option.WithBaseURL(api.Address()), option.WithHTTPClient(api),
		option.WithMaxRetries(0), option.WithRequestTimeout(24*time.Hour), option.WithoutOpenTelemetry())
	return &Driver{model: model, family: familyOf(model), api: api, messages: messages}
}

// Name implements [backends.Driver].
func (d *Driver) Name() string { return vendor.Name("anthropic:"+d.model, d.api) }

// Describe implements [backends.Driver].
func (d *Driver) Describe(context.Context) (backends.Model, error) {
	if d.model == "" {
		return backends.Model{}, fmt.Errorf("%w: the model has no name", backends.ErrNoModel)
	}
	return backends.Model{
		Provider:     "anthropic",
		Name:         d.model,
		Revision:     vendor.Elsewhere(d.api),
		Features:     backends.Batches,
		Thinks:       d.family.thinks,
		AlwaysThinks: d.family.thinks && d.family.off == sdk.ThinkingConfigParamUnion{},
	}, d.api.Check()
}

// Close closes idle connections.
func (d *Driver) Close() error { return d.api.Close() }
