package csvtext_test

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/csvtext"
)

func FuzzACellReadsBackAndIsNoFormula(f *testing.F) {
	for _, seed := range []string{"=1+1", "''@x", "-2.5", " a\"b;\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		row, err := csv.NewReader(bytes.NewReader(csvtext.AppendRow(nil, []string{"id", cell}, ','))).Read()
		if err != nil || len(row) != 2 {
			t.Fatalf("got %q, %v", row, err)
		}
		if strings.IndexAny(row[1], "=+@") == 0 {
			t.Errorf("%q is a formula", row[1])
		}
		if got := csvtext.Unguard(row[1]); got != cell && !strings.Contains(cell, "\r\n") { // which encoding/csv changes
			t.Errorf("%q came back as %q", cell, got)
		}
	})
}
