package metricstest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/internal/atomicfile"
	"github.com/spanqa/spanqa/internal/charset"
	"github.com/spanqa/spanqa/metrics"
)

// updateVariable is the environment variable that makes Baseline store reports.
const updateVariable = "SPANQA_UPDATE_BASELINE"

const format = 1

type baselineFile struct {
	Format int `json:"format"`
	metrics.Report
}

// Baseline checks that no score of report is worse than the one stored at path by
// more than tolerance, and that both were measured the same way on equally many
// items. Scores that have got better pass, and are logged.
// The report may come from [metrics.Corpus], or from eval.Report.Scores.
//
// To store the report instead, run the test with SPANQA_UPDATE_BASELINE=1.
func Baseline(t T, path string, report metrics.Report, tolerance float64) bool {
	t.Helper()
	if update, _ := strconv.ParseBool(os.Getenv(updateVariable)); update {
		if err := store(path, report); err != nil {
			t.Errorf("storing the baseline: %v", err)
			return false
		}
		t.Logf("stored the baseline %s", path)
		return true
	}
	stored, err := load(path)
	if err != nil {
		t.Errorf("reading the baseline: %v\nTo store one, run the test with %s=1.", err, updateVariable)
		return false
	}
	faults, gains := compare(stored, report, tolerance)
	if len(gains) > 0 {
		t.Logf("better than the baseline %s:\n%s", path, strings.Join(gains, "\n"))
	}
	if len(faults) > 0 {
		t.Errorf("not up to the baseline %s:\n%s\nTo accept this, run the test with %s=1.", path, strings.Join(faults, "\n"), updateVariable)
	}
	return len(faults) == 0
}

func compare(stored, report metrics.Report, tolerance float64) (faults, gains []string) {
	if stored.Count != report.Count {
		faults = append(faults, fmt.Sprintf("there are %d items, and were %d", report.Count, stored.Count))
	}
	both := map[string]metrics.Score{}
	maps.Copy(both, stored.Metrics)
	maps.Copy(both, report.Metrics)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		old, wasThere := stored.Metrics[name]
		now, isThere := report.Metrics[name]
		gain := now.Value - old.Value
		change := fmt.Sprintf("%s = %.6g, and was %.6g (%+.3g, tolerance %g)", name, now.Value, old.Value, gain, tolerance)
		if metrics.ScaleOf(name) == metrics.Loss {
			gain = -gain
		}
		switch {
		case !wasThere:
			faults = append(faults, name+" is not in the baseline")
		case !isThere:
			faults = append(faults, name+" is no longer measured")
		case now.Signature != old.Signature:
			faults = append(faults, fmt.Sprintf("%s has the settings %s, and had %s", name, now.Signature, old.Signature))
		case !(gain >= -tolerance-rounding):
			faults = append(faults, change)
		case gain > tolerance+rounding:
			gains = append(gains, change)
		}
	}
	return faults, gains
}

func load(path string) (metrics.Report, error) {
	text, err := charset.ReadFile(path, "")
	if err != nil {
		return metrics.Report{}, err
	}
	var file baselineFile
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return metrics.Report{}, fmt.Errorf("%s: %w", path, err)
	}
	if file.Format != format {
		return metrics.Report{}, fmt.Errorf("%s has format %d, not %d", path, file.Format, format)
	}
	return file.Report, nil
}

func store(path string, report metrics.Report) error {
	if report.Count == 0 || len(report.Metrics) == 0 { // which every later report would be up to
		return metrics.ErrNoItems
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.WriteJSON(path, baselineFile{format, report})
}
