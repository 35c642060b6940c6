package rounds

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/spanqa/spanqa/internal/batch"
)

// A sink takes jobs, and keeps their sizes.
type sink struct {
	Service
	sizes []int
}

func (*sink) Name() string       { return "sink" }
func (*sink) Hold(float64) error { return nil }

func (s *sink) Submit(_ context.Context, name string, entries [][]byte) (string, error) {
	s.sizes = append(s.sizes, len(entries))
	return name, nil
}

func TestAProvidersLimitsSplitAJob(t *testing.T) {
	for _, test := range []struct {
		requests, bytes int
		want            []int
	}{{50_001, 1, []int{50_000, 1}}, {5, 20_000_000, []int{2, 2, 1}}} {
		journal, err := batch.Open(t.TempDir(), nil)
		if err != nil {
			t.Fatal(err)
		}
		service, entry := new(sink), make([]byte, test.bytes)
		_ = Run(t.Context(), Options{Submit: true}, func(ctx context.Context) error {
			for i := range test.requests {
				ctx, _ := journal.Begin(ctx, fmt.Sprint(i))
				step := batch.NextStep(ctx, func() (name [sha256.Size]byte) { return name })
				_, _ = Ask[int](ctx, step, service, Request{Entry: func(string) ([]byte, error) { return entry, nil }})
			}
			err = Flush(ctx)
			return nil
		})
		if journal.Close(); !errors.Is(err, batch.ErrLater) || !slices.Equal(service.sizes, test.want) {
			t.Errorf("got jobs of %v and %v, want %v", service.sizes, err, test.want)
		}
	}
}
