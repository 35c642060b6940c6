package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// ErrChanged is wrapped by the error for a folder whose work was done with other settings.
var ErrChanged = errors.New("the folder holds the results of other settings")

// ErrOptions is the one error for bad options of every kind of run, so that
// a job made of several, as distilling is, has one to check for.
var ErrOptions = errors.New("bad options")

const (
	settingsKey = ""
	format      = 1
)

// A header is the value that says what the others in a journal mean.
type header struct {
	Format   int             `json:"format"`
	Settings json.RawMessage `json:"settings"`
}

// adopt checks the settings against the journal's. One with no work in it takes any.
func (j *Journal) adopt(settings any) error {
	wanted, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	var stored header
	found, err := j.Get(settingsKey, &stored)
	switch {
	case err != nil:
		return err
	case !found && j.end > 0:
		return fmt.Errorf("%s is damaged, or is another program's", JournalFile)
	case found && stored.Format != format:
		return fmt.Errorf("%s has format %d, and this version reads only %d", JournalFile, stored.Format, format)
	case len(j.places) <= 1:
		return j.put(settingsKey, header{format, wanted})
	}
	changes, err := changesBetween(stored.Settings, wanted)
	if changes != "" {
		return fmt.Errorf("%w: %s; use another folder, or delete this one", ErrChanged, changes)
	}
	return err
}

// changesBetween returns "" for equal settings.
func changesBetween(before, after json.RawMessage) (string, error) {
	var was, now any
	if err := errors.Join(json.Unmarshal(before, &was), json.Unmarshal(after, &now)); err != nil {
		return "", err
	}
	return strings.Join(differences("", was, now), "; "), nil
}

// differences says in words where two JSON values differ.
func differences(path string, was, now any) []string {
	if reflect.DeepEqual(was, now) {
		return nil
	}
	before, wasObject := was.(map[string]any)
	after, isObject := now.(map[string]any)
	if !wasObject && !isObject {
		return []string{fmt.Sprintf("%s was %s and is now %s", strings.TrimPrefix(path, "."), brief(was), brief(now))}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var changes []string
	for _, key := range slices.Compact(keys) {
		changes = append(changes, differences(path+"."+key, before[key], after[key])...)
	}
	return changes
}

func brief(value any) string {
	switch value := value.(type) {
	case nil:
		return "unset"
	case string:
		return fmt.Sprintf("%.120q", value)
	}
	return fmt.Sprintf("%.120s", fmt.Sprint(value))
}
