package batch

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/internal/atomicfile"
)

// SettingsIn returns the settings of the journal in a folder, as JSON. It returns
// nil if there is none that can be read and has a value in it.
func SettingsIn(dir string) (settings json.RawMessage) {
	file, err := os.Open(filepath.Join(dir, JournalFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil
		}
		var e struct{ Key string }
		if !intact(line) || json.Unmarshal(line, &e) != nil {
			continue
		}
		if _, _, isStep := parseStep(e.Key); !isStep && e.Key != settingsKey {
			return settings
		}
		var h header
		if e.Key == settingsKey && json.Unmarshal(line, &entry{Value: &h}) == nil {
			settings = h.Settings
		}
	}
}

// Inherit gives a folder a copy of another's journal, unless its own has a value in it.
func Inherit(dir, from string) error {
	lock, err := Lock(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if SettingsIn(dir) != nil {
		return nil
	}
	return atomicfile.Copy(filepath.Join(dir, JournalFile), filepath.Join(from, JournalFile))
}
