package qa

import (
	"context"
	"fmt"
	"math"
)

// A Calibration turns one reader's raw confidence into the chance that its answer
// is right, and says which answers to show. Package calibrate fits and saves one.
type Calibration struct {
	// The log-odds of being right are Slope times those of the raw confidence, plus
	// MarginSlope times the answer's margin, plus Intercept.
	Slope       float64 `json:"slope"`
	MarginSlope float64 `json:"margin_slope"`
	Intercept   float64 `json:"intercept"`
	// Threshold is the least chance at which an answer is shown.
	Threshold float64 `json:"threshold"`
	// AlwaysAnswer says that it was fitted on an encoder's best span for every question, as
	// [EncoderOptions].AlwaysAnswer gives it. The threshold alone then decides on "no answer".
	AlwaysAnswer bool `json:"always_answer,omitempty"`
}

// Chance returns the chance that an answer with a raw confidence and an [Answer.Margin] is right.
func (c Calibration) Chance(raw, margin float64) float64 {
	const edge = 1e-9 // keeps the odds finite
	raw = min(max(raw, edge), 1-edge)
	return 1 / (1 + math.Exp(-c.Intercept-c.MarginSlope*margin-c.Slope*math.Log(raw/(1-raw))))
}

// A CalibratedReader is a [Reader] whose answers have a [CalibratedConfidence].
// One below the threshold becomes a [NoAnswer] without a confidence, and is kept as
// its first alternative.
type CalibratedReader struct {
	reader      Reader
	calibration Calibration
}

// NewCalibratedReader applies a calibration to the reader that it was fitted for.
func NewCalibratedReader(reader Reader, calibration Calibration) *CalibratedReader {
	return &CalibratedReader{reader, calibration}
}

// Answer implements [Reader].
func (r *CalibratedReader) Answer(ctx context.Context, q Question) (Answer, error) {
	q.AlwaysAnswer = q.AlwaysAnswer || r.calibration.AlwaysAnswer
	answer, err := r.reader.Answer(ctx, q)
	if err != nil {
		return answer, err
	}
	if answer.Status == Answered && answer.Confidence.Kind != RawConfidence {
		return Answer{Read: answer.Read, Usage: answer.Usage}, fmt.Errorf("a calibration needs raw confidences, and the reader's are %q", answer.Confidence.Kind)
	}
	answer = answer.each(func(a *Answer) {
		if a.Status == Answered {
			a.Confidence = Confidence{r.calibration.Chance(a.Confidence.Value, a.Margin), CalibratedConfidence}
		}
	})
	shown, err := answer.withholdBelow(r.calibration.Threshold)
	if shown.Status != answer.Status {
		shown.Confidence = Confidence{} // a doubtful answer does not show that the text has none
	}
	return shown, err
}
