package safetensors

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Shards returns the names of the files that an index such as model.safetensors.index.json
// spreads a model over. There is at least one, and all are within the model's folder.
func Shards(indexPath string) ([]string, error) {
	data, err := os.ReadFile(indexPath)
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", indexPath, err)
	}
	names := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	if len(names) == 0 {
		return nil, fmt.Errorf("%s lists no files of weights", indexPath)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !filepath.IsLocal(name) }); i >= 0 {
		return nil, fmt.Errorf("%s: %q is outside the model's folder", indexPath, names[i])
	}
	return names, nil
}
