// Package softmax turns the scores of a question's options into probabilities, and picks the likeliest.
package softmax

import (
	"math"
	"slices"
)

// Of returns probabilities in proportion to the exponentials of the scores, of which there must be at least one.
func Of(scores []float64) []float64 {
	highest, sum := slices.Max(scores), 0.0
	probabilities := make([]float64, len(scores))
	for i, score := range scores {
		probabilities[i] = math.Exp(score - highest)
		sum += probabilities[i]
	}
	for i := range probabilities {
		probabilities[i] /= sum
	}
	return probabilities
}

// Likeliest returns the index of the highest probability, the first of equals.
func Likeliest(probabilities []float64) int {
	return max(slices.Index(probabilities, slices.Max(probabilities)), 0) // Index cannot find NaN
}
