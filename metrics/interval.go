package metrics

import "math"

// An Estimate is a score with its 95% confidence interval.
type Estimate struct {
	Score
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// NoInterval says that a bootstrap had only one cluster, which shows nothing
	// of how the score varies. Low and High then only repeat it.
	NoInterval bool `json:"no_interval,omitempty"`
}

// Estimates returns the score and interval of each metric that applies to at
// least one item. A mean of shares, such as F1 or accuracy, has Wilson's
// interval for the effective number of items, which stays honest for few items
// and for scores of 0 or 1. Other metrics have a bootstrap interval over clusters.
func (t *Table) Estimates() (map[string]Estimate, error) {
	s := t.scorer
	report, err := s.Report(t.Sum())
	if err != nil {
		return nil, err
	}
	clusterOf, clusters := t.clusterNumbers()
	var resamples []Counts
	estimates := make(map[string]Estimate, len(report.Metrics))
	for i := range s.metrics {
		m := &s.metrics[i]
		score, ok := report.Metrics[m.name]
		if !ok {
			continue
		}
		e := Estimate{Score: score}
		if m.score == nil && m.scale == Share || t.isBinary(m) {
			e.Low, e.High = wilson(score.Value, t.effectiveItems(m, score, clusterOf, clusters))
		} else {
			if resamples == nil {
				resamples = t.resample(uint64(s.options.Seed), clusterOf, clusters)
			}
			e.Low, e.High = m.scale.clamp(newSpread(score.Value, clusters, s.valuesOver(m, resamples)).interval())
			e.NoInterval = clusters < 2
			if m.counted {
				e.Low, e.High = max(e.Low, 0), min(e.High, float64(t.Len()))
			}
		}
		estimates[m.name] = e
	}
	return estimates, nil
}

// isBinary reports whether m is the mean of values that are all 0 or 1.
func (t *Table) isBinary(m *placedMetric) bool {
	if m.score != nil || m.scale == Loss {
		return false
	}
	for i := range t.Len() {
		if c := m.own(t.Row(i)); c[m.items] > 1 || c[m.sum] != 0 && c[m.sum] != 1 {
			return false
		}
	}
	return true
}

// effectiveItems returns how many independent right-or-wrong items would pin
// down a mean of shares as well as the table's do (Korn and Graubard, 1998).
func (t *Table) effectiveItems(m *placedMetric, score Score, clusterOf []int, clusters int) float64 {
	residuals, used := make([]float64, clusters), make([]bool, clusters)
	var amongItems, amongClusters, groups float64
	for i, cluster := range clusterOf {
		if c := m.own(t.Row(i)); c[m.items] > 0 {
			residual := c[m.sum] - score.Value
			amongItems += residual * residual
			residuals[cluster] += residual
			groups += oneIf(!used[cluster])
			used[cluster] = true
		}
	}
	for _, residual := range residuals {
		amongClusters += residual * residual
	}
	n := float64(score.Count)
	if amongItems < 1e-18 {
		return groups // nothing shows that items in a cluster are independent
	}
	if groups > 1 {
		amongClusters *= square(smallSampleFactor(int(groups)) / smallSampleFactor(score.Count))
	}
	// One more item at either end keeps a few similar values from passing for certainty.
	bernoulli := score.Value * (1 - score.Value)
	observed := max(amongItems, amongClusters)
	return n * (n + 2) * bernoulli / (observed + 2*bernoulli*observed/amongItems)
}

// normalQuantile is the 97.5th percentile of the normal distribution.
const normalQuantile = 1.959963984540054

// wilson returns Wilson's score interval for a share p of n trials.
func wilson(p, n float64) (low, high float64) {
	const z = normalQuantile
	centre := (p + z*z/(2*n)) / (1 + z*z/n)
	half := z * math.Sqrt(max(0, p*(1-p))/n+z*z/(4*n*n)) / (1 + z*z/n)
	return max(0, min(centre-half, p)), min(1, max(centre+half, p))
}

// smallSampleFactor returns how much wider than the normal approximation an
// interval from n observations must be: Student's t, with Bessel's correction.
func smallSampleFactor(n int) float64 {
	if n < 2 {
		return 1
	}
	const z = normalQuantile
	df := float64(n - 1)
	t := z + (z*z*z+z)/(4*df) + (5*math.Pow(z, 5)+16*z*z*z+3*z)/(96*df*df) // Cornish and Fisher's series
	if exact := [...]float64{12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912}; n-2 < len(exact) {
		t = exact[n-2]
	}
	return t / z * math.Sqrt(float64(n)/df)
}

// clamp limits an interval to the values of the scale.
func (scale Scale) clamp(low, high float64) (float64, float64) {
	switch scale {
	case Share:
		return max(low, 0), min(high, 1)
	case Loss:
		return max(low, 0), high
	}
	return low, high
}

func square(x float64) float64 { return x * x }
