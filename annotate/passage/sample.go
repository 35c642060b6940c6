package passage

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"
)

// sample gives each passage a lot that depends only on the seed and its text,
// and returns those with the lowest.
func (o Options) sample(passages iter.Seq2[Passage, error], counts *Counts) iter.Seq2[Passage, error] {
	type entry struct {
		Passage
		place int
		lot   uint64
	}
	return func(yield func(Passage, error) bool) {
		var drawn []entry
		keepLowest := func() {
			slices.SortFunc(drawn, func(a, b entry) int { return cmp.Compare(a.lot, b.lot) })
			drawn = drawn[:min(len(drawn), o.Sample)]
		}
		total := 0
		for p, err := range passages {
			if err != nil {
				yield(p, err)
				return
			}
			sum := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(p.ID), uint64(o.Seed)))
			if drawn = append(drawn, entry{p, total, binary.BigEndian.Uint64(sum[:])}); len(drawn)/2 > o.Sample {
				keepLowest()
			}
			total++
		}
		keepLowest()
		counts.drop(NotSampled, total-len(drawn))
		slices.SortFunc(drawn, func(a, b entry) int { return a.place - b.place })
		for _, e := range drawn {
			if !yield(e.Passage, nil) {
				return
			}
		}
	}
}
