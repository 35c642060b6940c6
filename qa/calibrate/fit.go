package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spanqa/spanqa/qa"
)

// A Result is a calibration, and how it did on the questions that it was fitted on.
type Result struct {
	qa.Calibration
	Target    float64 `json:"target"`    // the share of the shown answers that are to be right
	Questions int     `json:"questions"` // how many were asked
	Coverage  float64 `json:"coverage"`  // the share of them whose answer is shown
	Precision float64 `json:"precision"` // the share of those answers that are right
}

// ErrOutOfReach is wrapped by the error for a target that the trials cannot vouch for.
var ErrOutOfReach = errors.New("the target cannot be reached")

// ErrTooFew is wrapped by the error for trials with too few answers to learn from.
var ErrTooFew = errors.New("too few answers")

// Fit learns the chance of being right from trials, by Platt's method. It then finds
// the lowest threshold at which, with 95% confidence, at least the target share of
// shown answers is right. A target of 0 asks for no threshold.
func Fit(trials []Trial, target float64) (Result, error) {
	const fewest = 20
	var answers []Trial
	for i, t := range trials {
		if !(0 <= t.Confidence && t.Confidence <= 1 && math.Abs(t.Margin) < math.Inf(1)) {
			return Result{}, fmt.Errorf("trial %d: the confidence %v must be from 0 to 1, and the margin %v finite", i+1, t.Confidence, t.Margin)
		} else if t.Answered {
			answers = append(answers, t)
		}
	}
	if !(0 <= target && target < 1) {
		return Result{}, fmt.Errorf("the target is at least 0 and below 1, as 0.9 is, not %v", target)
	}
	if len(answers) < fewest {
		return Result{}, fmt.Errorf("%w: the reader answered %d of %d questions, and a calibration needs at least %d answers", ErrTooFew, len(answers), len(trials), fewest)
	}
	c := platt(answers)
	slices.SortStableFunc(answers, func(a, b Trial) int { return cmp.Compare(b.chance(c), a.chance(c)) })
	result := Result{Calibration: c, Target: target, Questions: len(trials)}

	shown := answers
	if target > 0 {
		steps := stepsOf(answers, c)
		if shown = answers[:mostToShow(steps, target)]; len(shown) == 0 {
			return Result{}, outOfReach(steps, target)
		}
		result.Threshold = shown[len(shown)-1].chance(c)
	}
	result.Coverage, result.Precision = float64(len(shown))/float64(len(trials)), precision(shown)
	return result, nil
}

// FitF1 is [Fit] with the threshold at which the trials' F1 is highest, where an
// unanswerable question scores 1 if no answer is shown. Of equally good thresholds it takes the lowest.
func FitF1(trials []Trial) (Result, error) {
	result, err := Fit(trials, 0)
	if err != nil {
		return Result{}, err
	}
	c := result.Calibration
	answers := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return !t.Answered })
	slices.SortStableFunc(answers, func(a, b Trial) int { return cmp.Compare(b.chance(c), a.chance(c)) })
	shown, best, sum := 0, math.Inf(-1), 0.0
	for i, t := range answers {
		if sum += t.Gain; sum >= best && (i+1 == len(answers) || answers[i+1].chance(c) < t.chance(c)) {
			shown, best = i+1, sum
		}
	}
	if shown < len(answers) {
		result.Threshold = (answers[shown-1].chance(c) + answers[shown].chance(c)) / 2
	}
	result.Coverage, result.Precision = float64(shown)/float64(len(trials)), precision(answers[:shown])
	return result, nil
}

func outOfReach(steps []step, target float64) error {
	answers := steps[len(steps)-1].shown
	err := fmt.Errorf("%w: no threshold on these %d answers vouches for %.4g%% right", ErrOutOfReach, answers, 100*target)
	for percent := math.Ceil(100*target) - 1; percent > 0; percent-- {
		if n := mostToShow(steps, percent/100); n > 0 {
			return fmt.Errorf("%w; the most is %v%%, showing %d of them: lower the target, label more questions, or use a better model", err, percent, n)
		}
	}
	return err
}

func precision(answers []Trial) float64 {
	right := 0.0
	for _, t := range answers {
		right += t.score()
	}
	return right / float64(len(answers))
}

func (t Trial) score() float64 {
	if t.Right {
		return 1
	}
	return 0
}

func (t Trial) chance(c qa.Calibration) float64 { return c.Chance(t.Confidence, t.Margin) }
