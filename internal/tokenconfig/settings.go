// Package tokenconfig reads what the tokenizer files of a Hugging Face language
// model say about its control tokens and its chat template.
package tokenconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Settings are those of tokenizer_config.json and the small files beside it.
type Settings struct {
	Template string            // in Jinja; empty if the model has none
	Named    map[string]string // "bos_token" and its like
	Controls []string          // newer files leave these to the [Vocabulary]

	addsBOS *bool
}

// Fetch asks for each file that this package reads. Path returns where one of a
// model's files is, or an error that answers [fs.ErrNotExist].
func Fetch(path func(name string) (string, error)) error {
	for _, name := range []string{"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"} {
		if _, err := path(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// ReadSettings reads the settings in a model's folder.
func ReadSettings(dir string) (Settings, error) {
	var config struct {
		Template json.RawMessage  `json:"chat_template"`
		Added    map[string]Added `json:"added_tokens_decoder"`
		AddsBOS  *bool            `json:"add_bos_token"`
	}
	var fields map[string]any
	if err := ReadJSON(filepath.Join(dir, "tokenizer_config.json"), &config, &fields); err != nil {
		return Settings{}, err
	}
	if config.Added == nil { // the older layout
		if err := ReadJSON(filepath.Join(dir, "special_tokens_map.json"), &fields); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Settings{}, err
		}
	}
	file, err := os.ReadFile(filepath.Join(dir, "chat_template.jinja"))
	s := Settings{Template: string(file), Named: namedTokens(fields), addsBOS: config.AddsBOS}
	if errors.Is(err, fs.ErrNotExist) {
		s.Template = defaultTemplate(config.Template)
	} else if err != nil {
		return Settings{}, err
	}
	for _, token := range config.Added {
		if token.Special && token.Content != "" {
			s.Controls = append(s.Controls, token.Content)
		}
	}
	return s, nil
}

// ReadJSON decodes one of a model's files into each of the values.
func ReadJSON(path string, into ...any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, value := range into {
		if err := json.Unmarshal(data, value); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// defaultTemplate reads a string, or a list of named templates.
func defaultTemplate(field json.RawMessage) (source string) {
	var named []struct{ Name, Template string }
	if json.Unmarshal(field, &source) != nil && json.Unmarshal(field, &named) == nil {
		for _, t := range named {
			if t.Name == "default" {
				return t.Template
			}
		}
	}
	return source
}

// namedTokens returns "bos_token" and its like, each of which is a string or an object around one.
func namedTokens(fields map[string]any) map[string]string {
	tokens := map[string]string{}
	for name, value := range fields {
		if object, ok := value.(map[string]any); ok {
			value = object["content"]
		}
		if token, ok := value.(string); ok && strings.HasSuffix(name, "_token") {
			tokens[name] = token
		}
	}
	return tokens
}
