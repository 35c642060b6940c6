package metrics

import (
	"fmt"
	"math"
	"slices"
)

// A Comparison says how a metric differs between two systems on the same items.
type Comparison struct {
	// Difference is the first system's score minus the second's, and Low and High bound its 95% interval.
	Difference float64 `json:"difference"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	// NoInterval is as in an [Estimate].
	NoInterval bool `json:"no_interval,omitempty"`
	// P is the two-sided p-value of the hypothesis that the systems are equally good.
	P float64 `json:"p"`
	// Test is where P comes from: "mcnemar" or "bootstrap".
	Test string `json:"test"`
}

// Compare compares two systems by each metric that applies to both. The tables
// must hold the same items in the same order; clusters and the seed are a's.
// Intervals come from a paired bootstrap over clusters, and so do p-values,
// except that right-or-wrong scores get [McNemar]'s exact test.
func Compare(a, b *Table) (map[string]Comparison, error) {
	switch {
	case a.Len() != b.Len():
		return nil, fmt.Errorf("cannot pair %d items with %d", a.Len(), b.Len())
	case a.Len() == 0:
		return nil, ErrNoItems
	}
	clusterOf, clusters := a.clusterNumbers()
	sumA, sumB := a.Sum(), b.Sum()
	seed := uint64(a.scorer.options.Seed)
	resamplesA, resamplesB := a.resample(seed, clusterOf, clusters), b.resample(seed, clusterOf, clusters)
	comparisons := map[string]Comparison{}
	for i := range a.scorer.metrics {
		ma := &a.scorer.metrics[i]
		mb := b.scorer.metric(ma.name)
		if mb == nil || ma.own(sumA)[ma.items] == 0 || mb.own(sumB)[mb.items] == 0 {
			continue
		}
		observed := finite(ma.value(&a.scorer.options, ma.own(sumA)) - mb.value(&b.scorer.options, mb.own(sumB)))
		differences := a.scorer.valuesOver(ma, resamplesA)
		for j, value := range b.scorer.valuesOver(mb, resamplesB) {
			differences[j] -= value
		}
		spread := newSpread(observed, clusters, differences)
		c := Comparison{Difference: observed, NoInterval: clusters < 2, Test: "bootstrap"}
		c.Low, c.High = spread.interval()
		if ma.scale == Share {
			c.Low, c.High = max(c.Low, -1), min(c.High, 1)
		}
		changes := changesBetween(a, b, ma, mb, clusterOf)
		if a.isBinary(ma) && b.isBinary(mb) && !changes.inCoverage {
			c.P, c.Test = McNemar(changes.higher, changes.lower), "mcnemar"
		} else {
			// However the clusters that differ had fallen, they could show no more than a sign test does.
			c.P = max(spread.pOfZero(), McNemar(changes.clusters, 0))
		}
		comparisons[ma.name] = c
	}
	return comparisons, nil
}

// changes count where two tables differ in a metric.
type changes struct {
	higher, lower int // items whose value is higher or lower in the first, if the metric is a mean
	clusters      int
	inCoverage    bool // whether the metric applies to different items
}

func changesBetween(a, b *Table, ma, mb *placedMetric, clusterOf []int) changes {
	var found changes
	changed := map[int]bool{}
	for i, cluster := range clusterOf {
		ca, cb := ma.own(a.Row(i)), mb.own(b.Row(i))
		switch {
		case ca[ma.items] != cb[mb.items]:
			found.inCoverage = true
		case ma.score != nil && !slices.Equal(ca, cb):
		case ca[ma.sum] > cb[mb.sum]:
			found.higher++
		case ca[ma.sum] < cb[mb.sum]:
			found.lower++
		default:
			continue
		}
		changed[cluster] = true
	}
	found.clusters = len(changed)
	return found
}

// McNemar returns the exact two-sided p-value of McNemar's test, given the
// numbers of items that only the first and only the second system got right.
func McNemar(onlyFirst, onlySecond int) float64 {
	n, k := float64(onlyFirst+onlySecond), float64(min(onlyFirst, onlySecond))
	if k < 0 {
		return 1
	}
	logFactorial := func(x float64) float64 {
		value, _ := math.Lgamma(x + 1)
		return value
	}
	// The binomial tail, from its largest term down.
	term := math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - n*math.Ln2)
	tail := 0.0
	for ; k >= 0 && term > 0; k-- {
		tail += term
		term *= k / (n - k + 1)
	}
	return min(1, 2*tail)
}
