package main

// A purse holds a budget across workers. It lends each shard an allowance, which
// the worker's client keeps to, and takes back the change. An allowance that is lost
// with a worker counts as spent, so it is kept near what a shard needs.
type purse struct {
	Budget, Spent, Lent float64

	Share float64 // the next allowance
	Least float64 // what a share has turned out to need
}

func newPurse(budget *float64) *purse {
	if budget == nil {
		return nil
	}
	// Until the cost of a shard is known, few work at once. A small budget then
	// pays for the first shards, and not for a little of each.
	const firstShards, mostShards = 8, 1 << 20
	return &purse{Budget: *budget, Share: *budget / firstShards, Least: *budget / mostShards}
}

// lend returns an allowance, or nil if it is better to wait for other shards' change.
func (p *purse) lend(alone bool) *float64 {
	if alone {
		p.Lent = 0 // but for rounding, it is
	}
	free := max(p.Budget-p.Spent-p.Lent, 0)
	if free < p.Share && !alone {
		return nil
	}
	allowance := min(p.Share, free)
	p.Lent += allowance
	return &allowance
}

// settle takes back an allowance, and reports whether a shard has run out with all that was left.
func (p *purse) settle(allowance float64, r receipt) (empty bool) {
	empty = r.RanOut && allowance >= p.Budget-p.Spent
	p.Lent -= allowance
	p.Spent += r.Spent
	switch {
	case r.Done:
		p.Least = max(p.Least, 2*r.Spent)
		p.Share = p.Least
	case r.RanOut:
		p.Least = max(p.Least, 2*allowance)
		p.Share = max(p.Share, p.Least)
	}
	return empty
}
