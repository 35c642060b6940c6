package chat

import (
	"fmt"
	"maps"
	"os"

	"github.com/spanqa/spanqa/internal/tokenconfig"
)

// Open returns the template that a user names: a model's folder, for [Load], or else one of [Names].
func Open(name string) (*Template, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return Load(name, nil)
	}
	return Named(name)
}

// Load reads the chat template and the special tokens of the model in a folder
// that transformers saved: chat_template.jinja, or else the one in
// tokenizer_config.json. Vars are as for [Parse], and may be nil.
func Load(dir string, vars map[string]any) (*Template, error) {
	settings, err := tokenconfig.ReadSettings(dir)
	if err != nil {
		return nil, err
	}
	if settings.Template == "" {
		return nil, fmt.Errorf("the model in %s has no chat template: use a built-in format", dir)
	}
	all := map[string]any{}
	for name, token := range settings.Named {
		all[name] = token
	}
	maps.Copy(all, vars)
	t, err := Parse(settings.Template, all)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	t.controls = append(t.controls, settings.Controls...)
	return t, nil
}
