// Package calibfile names the files in which calibrations are kept beside a model's weights, and the readers that they are for.
package calibfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const stem = "spanqa-calibration"

// ForPassages is the name of the calibration for passages that a reader is given.
const ForPassages = stem + ".json"

// forCorpus returns the name of the calibration for the hits of a corpus.
func forCorpus(corpus string) string {
	return fmt.Sprintf("%s-%.4x.json", stem, sha256.Sum256([]byte(corpus)))
}

// Beside returns the paths of all calibrations of the model that has, or would have, one at path.
func Beside(path string) (paths []string) {
	dir, name := filepath.Split(path)
	model, _, ok := strings.Cut(name, stem)
	entries, _ := os.ReadDir(cmp.Or(dir, "."))
	for _, e := range entries {
		if ok && strings.HasPrefix(e.Name(), model+stem) && strings.HasSuffix(e.Name(), ".json") {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}
