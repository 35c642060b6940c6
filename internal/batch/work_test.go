package batch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"testing"
)

// attempt makes the value of one key in three steps, two of them alike, and then
// ends with an error. A step that is done gets the next number.
func attempt(t *testing.T, dir string, done *int, steps int, end func(*Step) error) (string, error) {
	t.Helper()
	j, err := Open(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	values, _, err := Once(t.Context(), j, "item", func(ctx context.Context) (values []int, _ error) {
		var step *Step
		for _, name := range []string{"a", "a", "b"}[:steps] {
			var value int
			step = NextStep(ctx, func() [sha256.Size]byte { return sha256.Sum256([]byte(name)) })
			if found, _ := step.Get(&value); !found {
				*done++
				value = *done
				step.Put(value)
			}
			values = append(values, value)
		}
		return values, end(step)
	})
	if err == nil && len(j.steps) > 0 {
		t.Error("the steps of finished work are still in memory")
	}
	return fmt.Sprint(values), err
}

func TestStepsOutliveAFailureUnlessTheyAreAtFault(t *testing.T) {
	dir, done, failure := t.TempDir(), 0, errors.New("failed")
	for i, test := range []struct {
		steps   int
		end     func(*Step) error
		want    string
		wantErr error
	}{
		{2, func(*Step) error { return failure }, "[1 2]", failure},
		{3, func(s *Step) error { _ = s.PutOff(); return nil }, "[1 2 3]", ErrLater},
		{3, func(*Step) error { return Anew(failure) }, "[1 2 3]", failure},
		{3, func(*Step) error { return nil }, "[4 5 6]", nil},
		{3, func(*Step) error { return failure }, "[4 5 6]", nil},
	} {
		if got, err := attempt(t, dir, &done, test.steps, test.end); got != test.want || !errors.Is(err, test.wantErr) {
			t.Errorf("attempt %d: got %s, %v; want %s, %v", i+1, got, err, test.want, test.wantErr)
		}
	}
}
