package eval

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/internal/atomicfile"
)

// knownModels is what a folder's language models said of themselves when a cell was
// last finished. With it, replies can be scored anew without a server or a key.
type knownModels struct {
	Format int                       `json:"format"`
	Models map[string]backends.Model `json:"models"` // by [Spec.key]
}

func (s Spec) key() string { return paragraphs(withoutSecrets(s.Name), s.ChatTemplate) }

// readKnownModels takes a file that cannot be read for an empty one: the models can then be asked.
func readKnownModels(dir string) *knownModels {
	known := new(knownModels)
	content, _ := os.ReadFile(filepath.Join(dir, modelsFile))
	if json.Unmarshal(content, known) != nil || known.Format != format || known.Models == nil {
		return &knownModels{format, map[string]backends.Model{}}
	}
	return known
}

// note adds the holders' models, and writes the file if that has changed it.
func (k *knownModels) note(dir string, holders ...*holder) error {
	changed := false
	for _, h := range holders {
		if h.model != nil && h.model.Client != nil && k.Models[h.spec.key()] != h.model.about {
			k.Models[h.spec.key()], changed = h.model.about, true
		}
	}
	if !changed {
		return nil
	}
	content, err := json.MarshalIndent(k, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(dir, modelsFile), content)
}

// isAbsent reports whether a model lacks only its server or its key.
func isAbsent(err error) bool {
	return errors.Is(err, backends.ErrAuth) || errors.Is(err, backends.ErrUnreachable)
}

// standIn gives a known model that is absent a client whose every call fails as
// describing it did. It returns any other error as it is.
func (k *knownModels) standIn(spec Spec, m *openModel, err error) error {
	if k == nil || !isAbsent(err) || k.Models[spec.key()].Name == "" {
		return err
	}
	m.about, m.absent = k.Models[spec.key()], err
	m.Client = backends.New(&standIn{model: m.about, failure: err}, backends.Options{Attempts: 1})
	return nil
}
