package qa_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/qa"
)

func TestCascadeAsksTheSecondOnlyInDoubt(t *testing.T) {
	for _, c := range []struct {
		name, text string
		deadline   time.Time
		replies    []string
		want       string
		calls      int
		complete   bool
	}{
		{name: "sure", text: "X here", want: "X", complete: true},
		{name: "unsure", text: "aX here bX", replies: []string{"here"}, want: "here", calls: 1, complete: true},
		{name: "unreadable", text: "Εδώ", replies: []string{"Εδώ"}, want: "Εδώ", calls: 1, complete: true},
		{name: "out of time", text: "aX here bX", deadline: time.Unix(1, 0), want: "aX", complete: true},
		{name: "the second fails", text: "aX here bX", want: "aX", calls: 1},
		{name: "the second makes it up", text: "aX here bX", replies: []string{"Mull of Kintyre"}, want: "aX", calls: 1},
	} {
		driver := backendtest.Replies(c.replies...)
		second, err := qa.NewLLMReader(t.Context(), driver.Client(), qa.LLMOptions{})
		if err != nil {
			t.Fatal(err)
		}
		q := qa.About("Where?", c.text)
		q.Limit.Deadline = c.deadline
		got, err := qa.NewCascadeReader(letterReader(), second, 0.8).Answer(t.Context(), q)
		if err != nil || got.Text != c.want || len(driver.Requests()) != c.calls || got.Escalated != slices.Contains(c.replies, c.want) || got.Read.Complete() != c.complete {
			t.Errorf("%s: got %+v and %v after %d calls", c.name, got, err, len(driver.Requests()))
		}
	}
}

func TestAThresholdCanTakeOverAnEncodersAbstaining(t *testing.T) {
	shy := qa.NewEncoderReader(&letterModel{logits: map[rune]float32{'X': 0.5}}, qa.EncoderOptions{})
	for c, want := range map[qa.Calibration]qa.Status{
		{Slope: 1}:                     qa.NoAnswer,
		{Slope: 1, AlwaysAnswer: true}: qa.Answered,
		{Slope: 1, AlwaysAnswer: true, Threshold: 0.9}: qa.NoAnswer,
	} {
		if got, err := qa.NewCalibratedReader(shy, c).Answer(t.Context(), qa.About("Which?", "a X b")); err != nil || got.Status != want {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestACalibratedReaderWithholdsWhatIsUnsure(t *testing.T) {
	reader := qa.NewCalibratedReader(letterReader(), qa.Calibration{Slope: 0.5, Threshold: 0.7})
	got, err := reader.Answer(t.Context(), qa.About("Where?", "X", "Y")) // the raw odds are e squared
	if want := math.E / (1 + math.E); err != nil || got.Text != "X" || math.Abs(got.Confidence.Value-want) > 1e-4 || got.Confidence.Kind != qa.CalibratedConfidence {
		t.Errorf("got %+v and %v", got, err)
	}
	got, err = reader.Answer(t.Context(), qa.About("Where?", "aX", "bX"))
	if err != nil || got.Status != qa.NoAnswer || got.Text != "" || got.Confidence != (qa.Confidence{}) || got.Alternatives[0].Text != "aX" {
		t.Errorf("got %+v and %v", got, err)
	}
}
