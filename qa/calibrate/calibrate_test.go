package calibrate_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/calibrate"
)

// simulate returns trials whose confidences are uniform, and right with a known chance.
func simulate(seed uint64, n int, truth qa.Calibration) (trials []calibrate.Trial) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range n {
		c, margin := random.Float64(), random.NormFloat64()
		trials = append(trials, calibrate.Trial{Answered: true, Confidence: c, Margin: margin, Right: random.Float64() < truth.Chance(c, margin)})
	}
	return trials
}

func Example() {
	// These come from calibrate.Try: 100 sure answers that were right, and 100 coin tosses.
	var trials []calibrate.Trial
	for i := range 100 {
		trials = append(trials,
			calibrate.Trial{Answered: true, Confidence: 0.95, Right: true},
			calibrate.Trial{Answered: true, Confidence: 0.6, Right: i%2 == 0})
	}
	result, err := calibrate.Fit(trials, 0.9)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a raw 0.6 means %.1f; %.0f%% are shown\n", result.Chance(0.6, 0), 100*result.Coverage)
	// Output: a raw 0.6 means 0.5; 50% are shown
}

func TestFitFindsTheTrueCurve(t *testing.T) {
	for _, want := range []qa.Calibration{{Slope: 0.6, Intercept: -0.8}, {Slope: 3, MarginSlope: 1, Intercept: 2}} {
		got, err := calibrate.Fit(simulate(1, 10000, want), 0)
		if err != nil || math.Abs(got.Slope/want.Slope-1) > 0.1 || math.Abs(got.Intercept/want.Intercept-1) > 0.1 || math.Abs(got.MarginSlope-want.MarginSlope) > 0.1 {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
}

func TestTheThresholdKeepsItsPromise(t *testing.T) {
	// Where the chance is the confidence itself, the true precision is known.
	const runs = 100
	broken, coverage, fresh := 0, 0.0, simulate(runs, 5000, qa.Calibration{})
	for seed := range uint64(runs) {
		trials := simulate(seed, 600, qa.Calibration{Slope: 1})
		result, err := calibrate.Fit(trials, 0.8)
		shown, right := 0.0, 0.0
		for _, t := range fresh {
			if result.Chance(t.Confidence, t.Margin) >= result.Threshold {
				shown, right = shown+1, right+t.Confidence
			}
		}
		if err == nil && right/shown < 0.8 {
			broken++
		}
		coverage += result.Coverage / runs
	}
	if broken > 5 || coverage < 0.2 {
		t.Errorf("the promise was broken %d times in %d, at a coverage of %.2f", broken, runs, coverage)
	}
}

func TestFewOrDependentAnswersVouchForLittle(t *testing.T) {
	right := calibrate.Trial{Answered: true, Confidence: 0.9, Right: true}
	for n, reached := range map[int]bool{43: false, 44: true} { // 0.9 to the 44th is below 1%
		if _, err := calibrate.Fit(slices.Repeat([]calibrate.Trial{right}, n), 0.9); errors.Is(err, calibrate.ErrOutOfReach) == reached {
			t.Errorf("%d right answers: %v", n, err)
		}
	}
	trials := slices.Repeat([]calibrate.Trial{right}, 1000)
	for i := range 50 {
		trials[i].Right = false
	}
	if _, err := calibrate.Fit(trials, 0.9); err != nil {
		t.Error(err)
	}
	for i := range trials {
		trials[i].Group = fmt.Sprint(i / 50) // one article in twenty goes wrong
	}
	if _, err := calibrate.Fit(trials, 0.9); !errors.Is(err, calibrate.ErrOutOfReach) || !strings.Contains(err.Error(), "the most is ") {
		t.Errorf("got %v", err)
	}
}

// echo answers with the question.
type echo struct{ kind qa.ConfidenceKind }

func (e echo) Answer(_ context.Context, q qa.Question) (qa.Answer, error) {
	switch q.Text {
	case "none":
		return qa.Answer{Status: qa.NoAnswer}, nil
	case "fail":
		return qa.Answer{}, errors.New("it broke")
	}
	return qa.Answer{Status: qa.Answered, Text: q.Text, Confidence: qa.Confidence{Value: 0.5, Kind: e.kind}}, nil
}

func TestTryMarksAnswers(t *testing.T) {
	oban := []example.Answer{{Text: "in Oban"}}
	examples := []example.Extractive{{Question: "In Oban.", Answers: oban}, {Question: "in Mull", Answers: oban}, {Question: "the"}, {Question: "none"}}
	got, err := calibrate.Try(t.Context(), echo{qa.RawConfidence}, examples, calibrate.Options{})
	wrong, unanswerable := calibrate.Trial{Answered: true, Confidence: 0.5, Gain: 0.5}, calibrate.Trial{Answered: true, Confidence: 0.5, Gain: -1}
	if diff := cmp.Diff([]calibrate.Trial{{Answered: true, Confidence: 0.5, Right: true, Gain: 1}, wrong, unanswerable, {}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for want, question := range map[string]string{"it broke": "fail", "needs a raw confidence": "x"} {
		if _, err := calibrate.Try(t.Context(), echo{}, []example.Extractive{{Question: question}}, calibrate.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASavedResultIsForOneReader(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "c.json"), calibrate.Result{Calibration: qa.Calibration{Slope: 1.0 / 3, Threshold: 0.8}, Target: 0.9}
	if err := calibrate.Save(path, "a", want); err != nil {
		t.Fatal(err)
	}
	if got, err := calibrate.Load(path, "a"); got != want || err != nil {
		t.Errorf("got %+v and %v", got, err)
	}
	if _, err := calibrate.Load(path, "b"); err == nil {
		t.Error("another reader took it")
	}
}

func TestFitF1WithholdsOnlyWhatCostsMoreThanItGains(t *testing.T) {
	sure := calibrate.Trial{Answered: true, Confidence: 0.9, Right: true, Gain: 1}
	partly, none := calibrate.Trial{Answered: true, Confidence: 0.5, Gain: 0.5}, calibrate.Trial{Answered: true, Confidence: 0.1, Gain: -1}
	result, err := calibrate.FitF1(slices.Repeat([]calibrate.Trial{none, sure, partly, {}}, 10))
	if err != nil || result.Coverage != 0.5 || result.Precision != 0.5 || result.Chance(0.1, 0) >= result.Threshold || result.Chance(0.5, 0) < result.Threshold {
		t.Errorf("got %+v, %v", result, err)
	}
}
