package encoder

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// A probe is a question to try a model on, with a right and a wrong option.
type probe struct {
	question, passage string
	options           []string
}

var probes = []probe{
	{
		"Who repaired the organ?",
		"The organ of St Olaf's was built in 1894 by Henrik Dahl. After the flood of 1953 it stood silent for eleven years, until Marta Reyes, a clockmaker from the next village, repaired it at her own expense.",
		[]string{"Marta Reyes", "Henrik Dahl"},
	},
	{
		"Why do the leaves turn red?",
		"Maples shed their leaves in October. Shorter days stop the making of chlorophyll, and the leaves turn red because sugar trapped in them becomes a pigment. Oaks, by contrast, often keep their brown leaves until spring.",
		[]string{"trapped sugar", "longer days"},
	},
	{
		"How much does a return ticket cost?",
		"Ferries leave every 40 minutes from pier 3. A single ticket costs $4.50, and bicycles travel free. Children under 12 must be accompanied. There is no service on public holidays.",
		[]string{"it does not say", "$4.50"},
	},
	{
		"Коли збудували міст?",
		"Дерев'яний міст через річку збудували 1887 року. Після повені його замінили кам'яним, який стоїть досі й має сім арок.",
		[]string{"1887 року", "після повені"},
	},
}

// maxDrift is the most that int8 may move the logits, as a share of their spread.
// Trained readers move by 0.02 to 0.03. One that was made to move by 0.09 lost a
// point of F1 on SQuAD, and at 0.56 it lost eighteen.
const maxDrift = 0.12

// loadChecked loads m in int8, if that leaves its logits close to those in the
// next higher precision, whose run also shows which inputs need balancing. The two
// networks are never in memory together.
func (m *Model) loadChecked(ctx context.Context, formats precisions) error {
	m.peaks = peaks{}
	defer func() { m.peaks = nil }()
	higher := formats
	higher.layers = formats.attention
	want, err := m.tryOut(ctx, higher)
	if err != nil {
		return err
	}
	m.network.arena.Free()
	got, err := m.tryOut(ctx, formats)
	if err != nil {
		return err
	}
	if moved := drift(want, got); moved > maxDrift {
		return fmt.Errorf("int8 ruins it: its logits move by %.0f%% of their spread, and %.0f%% is the limit; use %s",
			100*moved, 100*maxDrift, higher.layers.Precision)
	}
	return nil
}

// tryOut loads m, and returns its logits for the probes in scripts that it knows,
// or for all of them if it knows none.
func (m *Model) tryOut(ctx context.Context, formats precisions) (all []float32, err error) {
	if err := m.load(ctx, formats); err != nil {
		return nil, err
	}
	suited := slices.DeleteFunc(slices.Clone(probes), func(p probe) bool { return m.CheckScript(p.passage) != nil })
	if len(suited) == 0 {
		suited = probes
	}
	tokens := func(text string) []int32 {
		ids, _ := m.Tokenize(text)
		return ids[:min(len(ids), m.Room(m.config.maxTokens())/2)]
	}
	for _, p := range suited {
		if m.task == Span {
			start, end, err := m.SpanLogits(ctx, tokens(p.question), tokens(p.passage))
			if err != nil {
				return nil, err
			}
			all = slices.Concat(all, start, end)
			continue
		}
		for _, option := range p.options {
			logit, err := m.ChoiceLogit(ctx, tokens(p.passage), tokens(p.question+" "+option))
			if err != nil {
				return nil, err
			}
			all = append(all, logit)
		}
	}
	return all, nil
}

// drift returns the standard deviation of got - want over that of want. A shift of
// all logits changes no answer, and so does not count.
func drift(want, got []float32) float64 {
	deviation := func(value func(i int) float32) float64 {
		var sum, squares float64
		for i := range want {
			sum, squares = sum+float64(value(i)), squares+float64(value(i))*float64(value(i))
		}
		return math.Sqrt(max(squares-sum*sum/float64(len(want)), 1e-12))
	}
	return deviation(func(i int) float32 { return got[i] - want[i] }) / deviation(func(i int) float32 { return want[i] })
}
