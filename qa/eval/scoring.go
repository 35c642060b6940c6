package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/metrics/langid"
	"github.com/spanqa/spanqa/qa/lang"
)

// wellFormed is the metric for the share of replies that could be read.
const wellFormed = "well_formed"

// A scoring is a cell's scorer, and the options that make it again for a comparison.
type scoring struct {
	*metrics.Scorer
	options metrics.Options
}

func (p *plan) newScoring(t *task, j *judge) (*scoring, error) {
	o := t.scoring
	if len(p.Metrics) > 0 {
		o.Metrics = p.Metrics
	}
	o.Given = slices.Concat(o.Given, j.metrics())
	if slices.Contains(writing, t.method) {
		o.Given = append(o.Given, wellFormed)
	}
	o.Lang, o.Rules, o.MinK, o.Seed = p.Lang, cmp.Or(p.Rules, o.Rules), p.MinK, p.seed()
	s, err := scorerOf(o)
	if err == nil && len(p.Metrics) > 0 {
		err = p.checkMetrics(t, slices.DeleteFunc(s.Names(), func(name string) bool { return slices.Contains(o.Given, name) }))
	}
	if err == nil && slices.Contains(s.Names(), "language_correctness") {
		err = p.checkLanguages()
	}
	if err != nil {
		return nil, badOptions("%w", err)
	}
	return &scoring{s, o}, nil
}

// checkMetrics refuses a metric that needs more than a reply and its references,
// unless it is one of the method's own, and one that lacks even those.
func (p *plan) checkMetrics(t *task, names []string) error {
	special := []string{"accuracy", "perplexity", "bits_per_byte", "min_k", "tokens_per_word", "phrase_", "any_f1", "partial_f1"}
	for _, name := range names {
		needsMore := slices.ContainsFunc(special, func(part string) bool { return strings.Contains(name, part) })
		lacksReferences := t.keyless && p.data.keyed == 0 && name != "diversity" && name != "language_correctness"
		if (needsMore || lacksReferences || t.method == Perplexity) && !slices.Contains(t.scoring.Metrics, name) {
			return fmt.Errorf("the method %s cannot give the metric %s on this data set", t.method, name)
		}
	}
	return nil
}

func scorerOf(o metrics.Options) (*metrics.Scorer, error) {
	o.Detector = langid.Detector{}
	return metrics.New(o)
}

// score returns an outcome's counts, or nil if the item has no right answer to
// be scored against. An answer that cannot be scored becomes a failure.
func (r *run) score(o *outcome) metrics.Counts {
	if !o.keyed && !r.task.keyless {
		return nil
	}
	graded := metrics.Item{
		Prediction: o.Text, References: o.references, Lang: lang.Get(o.lang).Tag, Failed: !o.wellFormed(),
		Given: map[string]float64{wellFormed: oneIf[float64](o.wellFormed())},
	}
	maps.Copy(graded.Given, o.verdict.Marks)
	r.task.grade(o.item, &o.prediction, &graded)
	counts, err := r.scoring.Count(graded)
	if err != nil {
		o.fail(fmt.Errorf("scoring: %w", err))
		counts, _ = r.scoring.Count(metrics.Item{Lang: graded.Lang, Failed: true})
	}
	return counts
}

// scaleOf is [metrics.ScaleOf], given that every metric this package adds is a share.
func scaleOf(name string) metrics.Scale {
	own := name == wellFormed || name == "mc1" || name == "mc2" || strings.HasPrefix(name, "accuracy_") || strings.HasPrefix(name, judgePrefix)
	if own {
		return metrics.Share
	}
	return metrics.ScaleOf(name)
}
