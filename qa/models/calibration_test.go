package models_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/spanqa/spanqa/qa/models"
)

func TestACalibrationIsNotForAServersNextModel(t *testing.T) {
	var size atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data": [{"id": "chat", "meta": {"size": %d, "n_params": %[1]d}}]}`, size.Load())
	}))
	defer server.Close()
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "none")
	identity := func(weights int64) string {
		size.Store(weights)
		reader, err := models.OpenReader(t.Context(), "openai:chat", models.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		home, err := reader.CalibrationHome(t.Context(), models.Corpus{})
		if err != nil {
			t.Fatal(err)
		}
		return home.Reader
	}
	if first, same, other := identity(1), identity(1), identity(2); first != same || first == other {
		t.Errorf("got %q, %q and %q", first, same, other)
	}
}
