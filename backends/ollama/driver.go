// Package ollama is the driver for Ollama's own API. Left to itself, Ollama cuts
// a long prompt in silence. This driver sets the size of the context and
// forbids that, so a prompt that does not fit is a [backends.ErrContextSize].
package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
)

const (
	defaultContextSize = 8192
	// Older versions may not know the options against truncation, and would ignore them.
	oldestMajor, oldestMinor = 0, 13
)

// Options say where the model is, and how much it may read.
type Options struct {
	// URL is the server. The default is $OLLAMA_HOST, or else http://127.0.0.1:11434.
	URL string
	// Key is a bearer token, for a server behind a proxy.
	Key string
	// ContextSize is the tokens of prompt and reply together. The default is the
	// Modelfile's num_ctx, or else 8,192. It is never more than the model has.
	ContextSize int
	// HTTPClient, if set, makes the requests. It follows no redirects here.
	HTTPClient *http.Client
}

// A Driver calls one model. It implements [backends.Driver].
type Driver struct {
	name        string
	contextSize int
	api         *httpapi.Client
	described   atomic.Pointer[backends.Model]
}

// New returns the driver of a model, such as "gemma3:4b". It contacts no server.
func New(model string, options Options) *Driver {
	config := httpapi.Config{URL: cmp.Or(options.URL, hostURL(os.Getenv("OLLAMA_HOST"))), Key: options.Key, HTTPClient: options.HTTPClient, Refine: refine}
	return &Driver{name: model, contextSize: options.ContextSize, api: httpapi.New(config)}
}

// refine finds what a model cannot do, such as thinking or chat, since every request would fail.
func refine(failure *backends.Error, _ []byte) {
	if failure.Status == http.StatusBadRequest && strings.Contains(failure.Message, "does not support") {
		failure.Kind = errors.ErrUnsupported
	}
}

// hostURL reads $OLLAMA_HOST as Ollama does: the scheme, host and port are each optional.
func hostURL(value string) string {
	value = strings.Trim(value, `"' `)
	if strings.Contains(value, "://") {
		return value
	}
	address, path, _ := strings.Cut(value, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1" // the variable also says where the server listens
	}
	return "http://" + net.JoinHostPort(host, port) + "/" + path
}

// Name implements [backends.Driver].
func (d *Driver) Name() string {
	if d.contextSize != 0 {
		return fmt.Sprintf("ollama:%s with a context of %d", d.name, d.contextSize)
	}
	return "ollama:" + d.name
}

// Describe implements [backends.Driver].
func (d *Driver) Describe(ctx context.Context) (backends.Model, error) {
	if model := d.described.Load(); model != nil {
		return *model, nil
	}
	if d.name == "" {
		return backends.Model{}, fmt.Errorf("%w: the model has no name", backends.ErrNoModel)
	}
	if d.contextSize < 0 {
		return backends.Model{}, fmt.Errorf("the context size is %d", d.contextSize)
	}
	if err := d.checkVersion(ctx); err != nil {
		return backends.Model{}, err
	}
	var card card
	if err := d.api.Post(ctx, "/api/show", map[string]string{"model": d.name}, &card); err != nil {
		if errors.Is(err, backends.ErrNoModel) {
			err = fmt.Errorf("%w; get it with `ollama pull %s`", err, d.name)
		}
		return backends.Model{}, err
	}
	digest, err := d.digest(ctx)
	if err != nil {
		return backends.Model{}, err
	}
	size := card.contextSize(d.contextSize)
	model := backends.Model{
		Provider:     "ollama",
		Name:         d.name,
		Revision:     fmt.Sprintf("%s num_ctx=%d", cmp.Or(digest, card.ModifiedAt), size),
		ContextSize:  size,
		AlwaysThinks: card.Details.Family == "gptoss",
	}
	if card.RemoteHost == "" { // the others are Ollama's paid, hosted models
		model.Features, model.Free = backends.RawText|backends.Logprobs, true
	}
	d.described.Store(&model)
	return model, nil
}

func (d *Driver) checkVersion(ctx context.Context) error {
	var server struct{ Version string }
	if err := d.api.Get(ctx, "/api/version", &server); err != nil {
		return err
	}
	version := make([]int, 2)
	_, _ = fmt.Sscanf(server.Version, "%d.%d", &version[0], &version[1])
	fromSource := strings.HasPrefix(server.Version, "0.0.0")
	if slices.Compare(version, []int{oldestMajor, oldestMinor}) < 0 && !fromSource {
		return d.api.Errorf(errors.ErrUnsupported, "Ollama %s may cut long prompts in silence; update it to %d.%d or later",
			server.Version, oldestMajor, oldestMinor)
	}
	return nil
}

// digest returns what stands for the model's weights, template and parameters.
func (d *Driver) digest(ctx context.Context) (string, error) {
	var tags struct {
		Models []struct{ Name, Digest string }
	}
	err := d.api.Get(ctx, "/api/tags", &tags)
	for _, model := range tags.Models {
		if strings.EqualFold(model.Name, d.name) || strings.EqualFold(model.Name, d.name+":latest") {
			return model.Digest, nil
		}
	}
	return "", err
}

// Close closes idle connections.
func (d *Driver) Close() error { return d.api.Close() }

// A card is what Ollama shows of a model.
type card struct {
	Parameters string         // of the Modelfile, one a line
	Info       map[string]any `json:"model_info"`
	ModifiedAt string         `json:"modified_at"`
	RemoteHost string         `json:"remote_host"`
	Details    struct{ Family string }
}

func (c card) contextSize(wanted int) int {
	for line := range strings.Lines(c.Parameters) {
		if value, ok := strings.CutPrefix(line, "num_ctx "); ok && wanted == 0 {
			wanted, _ = strconv.Atoi(strings.TrimSpace(value))
		}
	}
	size := cmp.Or(max(wanted, 0), defaultContextSize)
	if trained, ok := c.Info[fmt.Sprint(c.Info["general.architecture"], ".context_length")].(float64); ok && trained > 0 {
		return min(size, int(trained))
	}
	return size
}
