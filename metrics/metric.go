package metrics

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// A counter turns an item into a few numbers that can be summed over items.
// Metrics that need the same work, such as exact match and F1, share one.
type counter struct {
	width int
	// count fills in c, which is zero.
	count func(w *workspace, item *Item, c Counts) error
	// settings returns the part of a signature that says how it counted.
	settings func(o *Options, h header) string
}

// A metric turns a counter's sums into a score.
type metric struct {
	name    string
	counter *counter
	// items is the index of the count of items that the metric applies to.
	items int
	// sum is the index of the sum of their values, if the metric is their mean.
	sum int
	// score is nil for a mean.
	score func(o *Options, c Counts) float64
	// itemScore scores a single item, if score does not suit that.
	itemScore func(o *Options, c Counts) float64
	scale     Scale
	counted   bool // the value is a number of items
}

// A Scale says how to read a metric's values.
type Scale int

const (
	// Share runs from 0 to 1, and higher is better. Tables print it in per cent.
	Share Scale = iota
	// Loss has no upper bound, and lower is better, as with perplexity.
	Loss
	// Amount has no bounds, and higher is taken to be better.
	Amount
)

func (m *metric) value(o *Options, c Counts) float64 {
	if m.score == nil {
		return finite(ratio(c[m.sum], c[m.items]))
	}
	return finite(m.score(o, c))
}

// catalog returns the built-in metrics.
var catalog = sync.OnceValue(func() []metric {
	return slices.Concat(answerMetrics(), bleuMetrics(), chrfMetrics(), rougeMetrics(), groundingMetrics(), positiveMetrics(),
		accuracyMetrics(), perplexityMetrics(), diversityMetrics(), phraseMetrics(), languageMetrics())
})

// Names returns the names of the built-in metrics.
func Names() []string {
	var names []string
	for _, m := range catalog() {
		names = append(names, m.name)
	}
	return names
}

// ScaleOf returns the scale of a built-in metric. Any other name is an [Amount].
func ScaleOf(name string) Scale {
	if m, err := lookUp(name); err == nil {
		return m.scale
	}
	return Amount
}

func lookUp(name string) (metric, error) {
	for _, m := range catalog() {
		if strings.EqualFold(m.name, strings.TrimSpace(name)) {
			return m, nil
		}
	}
	return metric{}, fmt.Errorf("unknown metric %q: the choices are %s", name, summaryOfNames())
}

// summaryOfNames lists the metrics without the many variants of ROUGE.
func summaryOfNames() string {
	names := slices.DeleteFunc(Names(), func(name string) bool { return strings.HasPrefix(name, "rouge") })
	return strings.Join(names, ", ") + ", and rouge1 to rouge9, rougeL and rougeLsum, each also with _precision or _recall"
}

// ratio returns a/b, or 0 if b is.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// harmonicMean returns the F-measure of a precision and a recall.
func harmonicMean(precision, recall float64) float64 {
	return ratio(2*precision*recall, precision+recall)
}

// finite turns an overflow into the largest number, which JSON can hold.
func finite(x float64) float64 { return max(-math.MaxFloat64, min(x, math.MaxFloat64)) }

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
