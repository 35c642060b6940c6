package cli

import (
	"fmt"

	"github.com/spanqa/spanqa/internal/charset"
	"github.com/spanqa/spanqa/qa/lang"
)

// registerLanguages carries out --lang-file.
func registerLanguages(paths []string) error {
	for _, path := range paths {
		text, err := charset.ReadFile(path, "")
		if err != nil {
			return err
		}
		language, err := lang.Parse([]byte(text))
		if err == nil {
			err = lang.Register(language)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
