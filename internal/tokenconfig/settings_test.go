package tokenconfig_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/tokenconfig"
)

func FuzzReadVocabulary(f *testing.F) {
	f.Add(`{"bos_token":{"content":"<s>"},"add_bos_token":true,"chat_template":[{"name":"default","template":"x"}]}`, `{}`)
	f.Add(`{"added_tokens_decoder":{"1":{"content":"<s>","special":true}}}`,
		`{"post_processor":{"type":"Sequence","processors":[{"type":"TemplateProcessing","single":[{"SpecialToken":{"id":"<s>"}}]}]}}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, settings, tokenizer string) {
		for name, content := range map[string]string{"tokenizer_config.json": settings, "tokenizer.json": tokenizer} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		v, err := tokenconfig.ReadVocabulary(dir)
		if err != nil {
			if !strings.Contains(err.Error(), dir) {
				t.Errorf("the error names no file: %v", err)
			}
		} else if prefix := v.Prefix(); slices.Contains(v.Controls, "") {
			t.Errorf("got the prefix %q and the control tokens %q", prefix, v.Controls)
		}
	})
}
