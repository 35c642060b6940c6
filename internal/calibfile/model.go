package calibfile

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/internal/fingerprint"
	"github.com/spanqa/spanqa/qa"
)

// A Model is what a calibration is fitted for.
type Model struct {
	name   string
	prefix string // how the path of a file beside its weights begins, if they are here
}

// InFolder returns the encoder whose files are in dir.
func InFolder(dir string) (Model, error) {
	prefix := filepath.Clean(dir) + string(filepath.Separator)
	return byContent(prefix, prefix+"model.safetensors", prefix+"config.json", prefix+"tokenizer.json")
}

// InFile returns the model whose weights are one file.
func InFile(path string) (Model, error) { return byContent(path+".", path) }

// OnServer returns a model that is known only by a name, which may hold an address.
func OnServer(name string) Model {
	return Model{name: fmt.Sprintf("model %.8x", sha256.Sum256([]byte(name)))}
}

// byContent names a model by its files, of which only the first must exist.
func byContent(prefix string, paths ...string) (Model, error) {
	hash := sha256.New()
	for i, path := range paths {
		if err := fingerprint.Add(hash, path); err != nil && (i == 0 || !errors.Is(err, fs.ErrNotExist)) {
			return Model{}, err
		}
	}
	return Model{fmt.Sprintf("weights %.8x", hash.Sum(nil)), prefix}, nil
}

// A Corpus is what a reader answers from. The zero value stands for the passages that it is given.
type Corpus struct {
	Name string
	Hits int
}

// Home returns the path of the model's calibration, which is empty for one on a server, and the name of the reader that it is for.
func (m Model) Home(manner string, corpus Corpus) (path, reader string) {
	file, reading := ForPassages, "given passages"
	if corpus != (Corpus{}) {
		file, reading = forCorpus(corpus.Name), fmt.Sprintf("%d hits", corpus.Hits)
	}
	if m.prefix != "" {
		path = m.prefix + file
	}
	return path, fmt.Sprintf("%s, %s, on %s", m.name, manner, reading)
}

// EncoderManner names the settings that change an encoder's confidence.
func EncoderManner(precision encoder.Precision, pruned bool, asking qa.EncoderOptions) string {
	manner := "in " + string(precision)
	if precision == encoder.BF16 { // the default is either, by the CPU, and they agree closely
		manner = "in " + string(encoder.FP32)
	}
	if pruned {
		manner += ", pruned"
	}
	if asking.TopK, asking.AnyLanguage = 0, false; asking != (qa.EncoderOptions{}) {
		manner += ", with options " + Digest(asking)
	}
	return manner
}

// Digest stands for settings in a manner.
func Digest(settings any) string {
	text, _ := json.Marshal(settings) // only NaN fails, which no reader takes
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}
