package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spanqa/spanqa/backends"
)

// maxErrorBody is how much of a failed response is read.
const maxErrorBody = 64 << 10

// BrokeOff returns the error for a reply that ended before its last part.
func BrokeOff() error {
	return &backends.Error{Kind: backends.ErrUnavailable, Message: "the reply broke off"}
}

// Errorf returns a failure whose message is one short line without the key.
// Use it for whatever quotes the server.
func (c *Client) Errorf(kind error, format string, args ...any) *backends.Error {
	return &backends.Error{Kind: kind, Message: c.tidy(fmt.Sprintf(format, args...))}
}

// Failure classifies the body of an error. For one that came inside a stream or
// a 200, pass the status that it names, or 0 if it names none.
func (c *Client) Failure(status int, body []byte) *backends.Error {
	failure := &backends.Error{Kind: Kind(status, string(body)), Status: status, Message: messageOf(body)}
	if c.config.Refine != nil {
		c.config.Refine(failure, body)
	}
	refusesSampling := refuses(failure, "temperature") || refuses(failure, "top_p")
	failure.Message = c.tidy(failure.Message)
	if refusesSampling { // leaving them out unasked would pass off a sample as the greedy reply
		failure.Kind = errors.ErrUnsupported
		failure.Message += " (leave the temperature and top-p unset for this model, or turn its thinking off)"
	}
	if errors.Is(failure, backends.ErrAuth) && c.config.KeyVariable != "" {
		advice := "check "
		if c.config.Key == "" {
			advice = "no key was sent: set "
		}
		failure.Message = strings.TrimSpace(failure.Message + " (" + advice + c.config.KeyVariable + ")")
	}
	return failure
}

// Classify returns the failure behind an error of an SDK that sent its request
// with [Client.Do]. Any other error is the SDK's trouble with the reply.
func (c *Client) Classify(err error) error {
	if failure, ok := errors.AsType[*backends.Error](err); ok {
		return failure
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return c.Errorf(backends.ErrBadReply, "%v", err)
}

func (c *Client) statusFailure(req *http.Request, resp *http.Response) *backends.Error {
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		failure := c.Errorf(backends.ErrNoModel, "%s redirects to %s, and redirects are not followed", c.Address(), public(to))
		failure.Status = resp.StatusCode
		return failure
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status is enough to go on
	failure := c.Failure(resp.StatusCode, body)
	failure.RetryAfter = max(failure.RetryAfter, retryAfter(resp.Header))
	if errors.Is(failure, backends.ErrUnavailable) && resp.Header.Get("X-Should-Retry") == "false" {
		failure.Final = true
	}
	if errors.Is(failure, backends.ErrNoModel) {
		failure.Message = strings.TrimSpace(failure.Message + " (at " + public(req.URL) + ")")
	}
	return failure
}

// networkFailure classifies an error of the connection.
func (c *Client) networkFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return c.Errorf(NetworkKind(err), "%s: %v", c.Address(), err)
}

// NetworkKind returns the kind of failure that an error of net/http stands for.
// It is [backends.ErrUnreachable] only if the server cannot have seen the request.
func NetworkKind(err error) error {
	op, isOp := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if isOp && (op.Op == "dial" || op.Op == "proxyconnect") || untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return backends.ErrUnreachable
	}
	return backends.ErrUnavailable
}

// What services say when the status alone misleads. Gemini words its limit a
// minute as others do an empty account, so "quota" and "billing" prove nothing.
var (
	outOfMoney = []string{
		"insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded", // OpenAI
		"enforced_spend_limit_reached", "credit balance is too low", "specified api usage limits", "billing_error", // Anthropic
		"api calls / month", // Cohere's trial keys
		"perdayperproject",  // Gemini's limit a day
	}
	tooLong = []string{
		"context_length_exceeded", "maximum context length", "context window", "context size", "context length",
		"prompt is too long", "too many tokens", "exceeds the maximum number of tokens", "maximum model length",
		"exceed context limit",
	}
	badKey = []string{"api_key_invalid", "api key not valid", "pass a valid api key"} // Gemini
)

// Kind returns the kind of failure that a status and the server's words stand
// for. The status is 0 if there is none.
func Kind(status int, words string) error {
	switch {
	case status == http.StatusNotImplemented:
		return errors.ErrUnsupported
	case status >= 499 || status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooEarly:
		return backends.ErrUnavailable
	case status == http.StatusPaymentRequired || says(words, outOfMoney...):
		return backends.ErrQuota
	case status == http.StatusTooManyRequests && says(words, "request too large"):
		return backends.ErrContextSize // it is more than the account may send in a minute, so waiting is no use
	case status == http.StatusTooManyRequests:
		return backends.ErrRateLimit
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == 498 || says(words, badKey...):
		return backends.ErrAuth // 498 is Cohere's "invalid token"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusGone || status/100 == 3:
		return backends.ErrNoModel
	case says(words, "max tokens must be"): // Cohere's "too many tokens" for the reply, which no shorter prompt mends
		return backends.ErrBadRequest
	case status == http.StatusRequestEntityTooLarge || says(words, tooLong...):
		return backends.ErrContextSize
	case status >= 400:
		return backends.ErrBadRequest
	}
	return backends.ErrUnavailable
}

// messageOf finds the sentence for people in the body of an error.
func messageOf(body []byte) string {
	var value any
	_ = json.Unmarshal(body, &value) // any other body is its own message
	for {
		switch v := value.(type) {
		case string:
			return cmp.Or(v, string(body))
		case map[string]any:
			value = nil
			for _, field := range []string{"detail", "error", "message"} {
				if v[field] != nil {
					value = v[field]
				}
			}
		case []any:
			if value = nil; len(v) > 0 {
				value = v[0]
			}
		default:
			return string(body)
		}
	}
}

// retryAfter returns the delay that a response asks for, or 0.
func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return delay(ms / 1000)
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return delay(seconds)
	}
	until, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return delay(until.Sub(now).Seconds())
}

func delay(seconds float64) time.Duration {
	const year = 365 * 24 * 60 * 60
	if !(seconds > 0) {
		return 0
	}
	return time.Duration(min(seconds, year) * float64(time.Second))
}
