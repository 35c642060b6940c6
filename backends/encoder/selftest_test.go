package encoder

import (
	"testing"

	"github.com/spanqa/spanqa/internal/encodertest"
)

func TestSelfTestWantsBothAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		answers []string
		passes  bool
	}{
		"right":         {[]string{"reyes", "1887"}, true},
		"a wrong name":  {[]string{"dahl", "1887"}, false},
		"English alone": {[]string{"reyes"}, false},
	} {
		m, err := Open(t.Context(), encodertest.Keywords(c.answers...).Write(t), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := m.selfTest(t.Context()); (err == nil) != c.passes {
			t.Errorf("%s: got %v", name, err)
		}
		m.Close()
	}
}
