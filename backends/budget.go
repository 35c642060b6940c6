package backends

import (
	"context"
	"fmt"
	"sync"
)

// A budget holds back the highest possible cost of each call under way, so that
// calls cannot overshoot it together. A nil budget allows everything.
type budget struct {
	mu       sync.Mutex
	limit    float64
	spent    float64
	reserved float64
	underWay int
	settled  chan struct{} // closed and replaced whenever a call ends
}

func newBudget(limit float64) *budget {
	return &budget{limit: limit, settled: make(chan struct{})}
}

// reserve holds back an amount. If only the reservations of other calls are in
// the way it waits for them, since most calls cost far less than they might.
func (b *budget) reserve(ctx context.Context, amount float64) error {
	if b == nil {
		return nil
	}
	for {
		wait, err := b.tryReserve(amount)
		if wait == nil {
			return err
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *budget) tryReserve(amount float64) (wait <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.spent+amount > b.limit:
		return nil, b.refusal(amount)
	case b.spent+b.reserved+amount > b.limit:
		return b.settled, nil
	}
	b.reserved += amount
	b.underWay++
	return nil, nil
}

func (b *budget) refusal(amount float64) error {
	return fmt.Errorf("%w: %v of %v is spent, and the next call may cost %v",
		ErrBudget, Cost{Dollars: b.spent}, Cost{Dollars: b.limit}, Cost{Dollars: amount})
}

// hold counts the highest possible cost of a request in a batch job as spent. It is
// no reservation, since other calls would wait for hours for that to be settled.
func (b *budget) hold(amount float64) error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent+b.reserved+amount > b.limit {
		return b.refusal(amount)
	}
	b.spent += amount
	return nil
}

// charge corrects what is spent, when a batch job has ended.
func (b *budget) charge(amount float64) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = max(b.spent+amount, 0)
}

// settle replaces a reservation with what the call cost.
func (b *budget) settle(reserved, cost float64) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += cost
	b.reserved -= reserved
	if b.underWay--; b.underWay == 0 {
		b.reserved = 0 // a rounding error left here could make a caller wait for ever
	}
	close(b.settled)
	b.settled = make(chan struct{})
}

// Allow changes the budget, for every Client that shares it, so that only so many
// dollars more can be spent. It does nothing if there is no budget.
func (c *Client) Allow(dollars float64) {
	if b := c.budget; b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.limit, b.spent = dollars, 0
	}
}

// Spent returns what counts against the budget since the last [Client.Allow]. Unlike
// [Client.Usage], it includes the most that calls which broke off may have cost.
func (c *Client) Spent() float64 {
	if c.budget == nil {
		return 0
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	return c.budget.spent
}

// checkPrice refuses a model whose price is wrong, or missing under a cap.
func (c *Client) checkPrice(model Model) error {
	price, priced := c.options.Prices.Of(model)
	if !priced && c.budget != nil {
		return fmt.Errorf("%w: the price of %s is unknown; add it to Options.Prices", ErrBudget, model)
	}
	if !(min(price.Input, price.CachedInput, price.CacheWrite, price.Output, price.LongInput, price.LongOutput) >= 0) {
		return fmt.Errorf("the price of %s is negative or not a number", model)
	}
	return nil
}
