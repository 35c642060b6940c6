package httpapi

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spanqa/spanqa/backends"
)

// Rejections remembers which parameters a model has refused, of those that a
// request can do without. Models come out faster than any table of their rules,
// and a refused request is free. The zero value is ready, and it is safe for
// concurrent use.
type Rejections struct {
	names sync.Map
}

// An Offer reports whether a request should carry an optional parameter.
type Offer func(parameter string) bool

// Negotiate calls send, which asks offer about each optional parameter that it
// would like to include. If the model refuses one, it calls send again without it.
func (r *Rejections) Negotiate(send func(offer Offer) (backends.Reply, error)) (backends.Reply, error) {
	for {
		var sent []string
		reply, err := send(func(parameter string) bool {
			offered := r.Offer(parameter)
			if offered {
				sent = append(sent, parameter)
			}
			return offered
		})
		if !r.Learn(err, sent...) {
			return reply, err
		}
	}
}

// Offer is the [Offer] of every parameter that has not been refused.
func (r *Rejections) Offer(parameter string) bool {
	_, refused := r.names.Load(parameter)
	return !refused
}

// Learn reports whether an error refuses one of the parameters, and remembers that.
func (r *Rejections) Learn(err error, parameters ...string) bool {
	i := slices.IndexFunc(parameters, func(parameter string) bool { return refuses(err, parameter) })
	if i >= 0 {
		r.names.Store(parameters[i], true)
	}
	return i >= 0
}

// refuses reports whether an error says that the model does not take a
// parameter, as opposed to a value being out of its range.
func refuses(err error, parameter string) bool {
	failure, ok := errors.AsType[*backends.Error](err)
	if !ok || !errors.Is(err, backends.ErrBadRequest) {
		return false
	}
	return says(failure.Message, parameter) && says(failure.Message,
		"unsupported", "not support", "deprecated", "unrecognized", "unknown name", "unknown parameter", "not permitted",
		"may only be set", "cannot both be specified")
}

// says reports whether a text has one of the lower-case phrases, in any case.
func says(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
