package backends

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// driverModel returns the driver's first description of its model. Callers that
// come together share one request for it.
func (c *Client) driverModel(ctx context.Context) (Model, error) {
	for c.model.Load() == nil {
		shared := c.describing.DoChan("", func() (any, error) {
			model, err := c.describe(ctx)
			if err == nil {
				c.model.CompareAndSwap(nil, &model)
			} else if ctx.Err() != nil {
				err = nil // this caller has left; one of the others asks again
			}
			return nil, err
		})
		select {
		case result := <-shared:
			if err := cmp.Or(ctx.Err(), result.Err); err != nil {
				return Model{}, err
			}
		case <-ctx.Done():
			return Model{}, ctx.Err()
		}
	}
	return *c.model.Load(), nil
}

// describe asks the driver about its model. The answer is kept in the cache,
// since a replay has no server to ask.
func (c *Client) describe(ctx context.Context) (Model, error) {
	if err := c.options.check(); err != nil {
		return Model{}, err
	}
	key := keyOf(c.driver.Name())
	if c.options.ReplayOnly {
		model, err := load[Model](c.cache, key)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w: %s has no reply of this model", ErrNotCached, c.cache.dir)
		}
		return model, err
	}
	model, err := retry(ctx, c, func() (Model, error) {
		return inTime(ctx, c.options.Timeout, c.driver.Describe)
	})
	if err != nil {
		return Model{}, err
	}
	model.Features &^= unimplemented(c.driver)
	if err := c.checkPrice(model); err != nil {
		return Model{}, err
	}
	if c.cache != nil {
		// Failing here finds a folder that cannot be written before a reply is paid for.
		if err := store(c.cache, key, model); err != nil {
			return Model{}, fmt.Errorf("cannot write the reply cache: %w", err)
		}
	}
	return model, nil
}

// unimplemented returns the features for which a driver has no method.
func unimplemented(driver Driver) Features {
	var features Features
	if _, ok := driver.(Scorer); !ok {
		features |= Scoring
	}
	if _, ok := driver.(Chooser); !ok {
		features |= Choosing
	}
	if _, ok := driver.(PromptCounter); !ok {
		features |= Counting
	}
	if _, ok := driver.(Batcher); !ok {
		features |= Batches
	}
	return features
}
