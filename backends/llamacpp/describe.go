package llamacpp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/fingerprint"
	"github.com/spanqa/spanqa/prompt"
)

const features = backends.RawText | backends.Prefill | backends.Grammar | backends.Logprobs |
	backends.Adapters | backends.Scoring | backends.Choosing | backends.Counting

// facts are what does not change while a server runs.
type facts struct {
	model    backends.Model
	adapters []adapter
	prefix   []token // what the model wants before any text, such as its BOS token
	start    string  // the token that stands before a text if there is no prefix
	anchor   token   // any whole token

	room *semaphore.Weighted // the tokens of the context, for when the server is crowded
}

// props is the reply of /props.
type props struct {
	Path     string `json:"model_path"`
	Alias    string `json:"model_alias"`
	Slots    int    `json:"total_slots"`
	Template string `json:"chat_template"`
	BOS      string `json:"bos_token"`
	EOS      string `json:"eos_token"`
	Settings struct {
		ContextSize int `json:"n_ctx"`
	} `json:"default_generation_settings"`
}

// Describe implements [backends.Driver].
func (d *Driver) Describe(ctx context.Context) (backends.Model, error) {
	f, err := d.facts(ctx)
	if err != nil {
		return backends.Model{}, err
	}
	return f.model, nil
}

func (d *Driver) facts(ctx context.Context) (*facts, error) {
	if f := d.known.Load(); f != nil {
		return f, nil
	}
	var p props
	if err := d.get(ctx, "/props", &p); err != nil {
		return nil, err
	}
	if p.Settings.ContextSize <= 0 {
		return nil, failure(backends.ErrNoModel, "what answers there is not a llama-server that was started with one model (--model FILE)")
	}
	f := &facts{start: cmp.Or(p.BOS, p.EOS), room: semaphore.NewWeighted(int64(p.Settings.ContextSize))}
	if err := d.get(ctx, "/lora-adapters", &f.adapters); err != nil {
		return nil, err
	}
	weights, err := d.weights(ctx, p, f.adapters)
	if err != nil {
		return nil, err
	}
	if f.prefix, f.anchor, err = d.landmarks(ctx); err != nil {
		return nil, err
	}
	f.model = backends.Model{
		Provider: "llamacpp", Name: fileTitle(cmp.Or(p.Alias, p.Path)), Revision: sampled(weights, p, f.adapters), Weights: weights,
		ContextSize: p.Settings.ContextSize, Slots: p.Slots, Features: features, Free: true,
	}
	d.known.CompareAndSwap(nil, f)
	return d.known.Load(), nil
}

// weights is a digest of all that the server tells of the weights, and of how prompts are laid out.
func (d *Driver) weights(ctx context.Context, p props, adapters []adapter) (string, error) {
	var models struct {
		Data []struct {
			Meta struct {
				Parameters int64 `json:"n_params"`
				Size       int64 `json:"size"`
			} `json:"meta"`
		} `json:"data"`
	}
	if err := d.get(ctx, "/v1/models", &models); err != nil {
		return "", err
	}
	digest := sha256.New()
	fmt.Fprintln(digest, p.Path, models, p.Template)
	for _, a := range adapters {
		fmt.Fprintln(digest, a)
	}
	if t := d.template; t != nil {
		sample := []prompt.Message{
			{Role: prompt.System, Content: "0"}, {Role: prompt.User, Content: "1"},
			{Role: prompt.Assistant, Content: "2"}, {Role: prompt.User, Content: "3"},
		}
		plain, _ := t.Render(prompt.Prompt{Messages: sample[1:]}) // what it refuses tells it apart too
		system, _ := t.Render(prompt.Prompt{Messages: sample})
		fmt.Fprintln(digest, plain, system)
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8]), nil
}

// sampled returns a digest of the weights and of the server's files, if they are on this
// machine. Nothing else tells a checkpoint from the one that it has replaced. Copies on
// several machines agree.
func sampled(weights string, p props, adapters []adapter) string {
	digest, paths := sha256.New(), []string{p.Path}
	for _, a := range adapters {
		paths = append(paths, a.Path)
	}
	fmt.Fprintln(digest, weights)
	for _, path := range paths {
		if !filepath.IsAbs(path) || len(filepath.VolumeName(path)) > len("C:") { // a share is another machine
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			_ = fingerprint.Add(digest, path) // the server may read what this user cannot
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

// fileTitle returns the name of a GGUF file on any system, without folder or extension.
func fileTitle(path string) string {
	return strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], ".gguf")
}
