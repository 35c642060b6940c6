package main

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The shards here cost what they like, end in any order, and are sometimes lost
// with all their allowance. Each call must first hold back five times its price.
func TestTheBudgetHoldsAndIsUsed(t *testing.T) {
	const shards, price = 40, 0.01
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		callsLeft, needed := make([]int, shards), 0.0
		for i := range callsLeft {
			callsLeft[i] = 1 + random.IntN(20)
			needed += price * float64(callsLeft[i])
		}
		budget, losses := needed*[]float64{0, 0.02, 0.5, 1.1, 100}[seed%5], seed%2 == 1
		p := plan{Tally: tally{Shards: shards}, Purse: newPurse(&budget)}
		var out []task
		var stop error
		paid := 0.0
		for turns := 0; stop == nil && p.Tally.ShardsDone < shards; turns++ {
			for next, ok := p.take(len(out) == 0); ok; next, ok = p.take(false) {
				out = append(out, next)
			}
			if turns > 20*shards {
				t.Fatalf("seed %d: no end in sight: %+v", seed, p.Purse)
			}
			i := random.IntN(len(out))
			ended, r := out[i], receipt{}
			out = slices.Delete(out, i, i+1)
			if losses && random.IntN(30) == 0 {
				r.Spent = *ended.Allowance
			} else {
				for left := &callsLeft[ended.Shard]; *left > 0 && r.Spent+5*price <= *ended.Allowance; *left-- {
					r.Spent += price
				}
				r.Done = callsLeft[ended.Shard] == 0
				r.RanOut = !r.Done
			}
			paid += r.Spent
			stop = p.settle(ended, r)
		}
		if paid > budget+1e-9 || stop != nil && budget-paid > 5*price || stop == nil && slices.Max(callsLeft) > 0 {
			t.Errorf("seed %d: paid %.2f of %.2f for work worth %.2f, and ended with %v", seed, paid, budget, needed, stop)
		}
	}
}
