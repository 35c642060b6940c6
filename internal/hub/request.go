package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// send makes a request for what follows the first offset bytes at path. The reply
// is a success or, for HEAD, a redirect to another host. A refusal that may pass
// is tried again, after the pause that the Hub asks for unless that is long.
func (c *Client) send(ctx context.Context, method, path string, offset int64) (*http.Response, error) {
	const retries, longestPause = 4, time.Minute
	for try := 0; ; try++ {
		resp, err := c.sendOnce(ctx, method, path, offset)
		refusal, refused := errors.AsType[*statusError](err)
		if !refused || !refusal.mayPass() || refusal.wait > longestPause || try == retries {
			return resp, err
		}
		select {
		case <-time.After(max(refusal.wait, firstPause<<try)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) sendOnce(ctx context.Context, method, path string, offset int64) (*http.Response, error) {
	if c.Offline {
		return nil, fmt.Errorf("HF_HUB_OFFLINE is set, and in the cache at %s the %w", c.CacheDir, fs.ErrNotExist)
	}
	address, err := url.Parse(strings.TrimRight(c.Endpoint, "/") + path)
	if err != nil || address.Host == "" {
		return nil, errors.New("HF_ENDPOINT is not an address such as https://huggingface.co")
	}
	header := http.Header{"User-Agent": {"spanqa"}, "Accept-Encoding": {"identity"}}
	if c.Token != "" {
		header.Set("Authorization", "Bearer "+c.Token)
	}
	if offset > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	watch := newWatchdog(ctx, cmp.Or(c.StallTimeout, time.Minute))
	req := &http.Request{Method: method, URL: address, Header: header}
	resp, err := (&http.Client{CheckRedirect: checkRedirect}).Do(req.WithContext(watch.ctx))
	if err != nil {
		defer watch.stop()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("cannot reach %s (check the network, or use a local folder): %w",
			address.Host, c.withoutSecrets(watch.explain(err)))
	}
	watch.body, resp.Body = resp.Body, watch
	if resp.StatusCode >= http.StatusBadRequest {
		resp.Body.Close()
		return nil, &statusError{resp.StatusCode, resp.Header.Get("X-Error-Code"), c.Token != "", askedWait(resp.Header)}
	}
	return resp, nil
}

// checkRedirect keeps the token on the Hub's own host. Left alone, net/http would
// pass it to subdomains and other ports.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	if hub := via[0].URL; req.URL.Scheme != hub.Scheme || req.URL.Host != hub.Host {
		if req.Method == http.MethodHead && req.Response.Header.Get("X-Linked-Etag") != "" {
			return http.ErrUseLastResponse // the Hub has told all there is to know
		}
		req.Header.Del("Authorization")
		req.Header.Del("Referer")
	}
	return nil
}

// withoutSecrets drops the address from err, as a redirect's is signed, and the
// token, should a server echo it.
func (c *Client) withoutSecrets(err error) error {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	if c.Token != "" && strings.Contains(err.Error(), c.Token) {
		return errors.New(strings.ReplaceAll(err.Error(), c.Token, "[token]"))
	}
	return err
}

// A statusError is the Hub's refusal.
type statusError struct {
	status   int
	code     string // the X-Error-Code header
	hasToken bool
	wait     time.Duration // that the Hub asks for
}

func (e *statusError) mayPass() bool {
	return slices.Contains([]int{408, 429, 500, 502, 503, 504}, e.status)
}

// askedWait reads Retry-After, or the Hub's own `RateLimit: "api";r=0;t=55` once no request remains.
func askedWait(header http.Header) time.Duration {
	seconds := header.Get("Retry-After")
	if _, reset, spent := strings.Cut(strings.ReplaceAll(header.Get("RateLimit"), " ", ""), ";r=0;t="); spent {
		seconds = reset
	}
	wait, _ := time.ParseDuration(seconds + "s") // zero unless a number
	return wait
}

func (e *statusError) Error() string {
	reason := "the Hub failed: try again later"
	switch {
	case e.code == "RevisionNotFound":
		reason = "no such branch, tag or commit"
	case e.code == "GatedRepo":
		reason = "access is gated: accept the terms on its Hub page, and set HF_TOKEN"
	case e.status == http.StatusUnauthorized && e.hasToken:
		reason = "no such repository, or the token (HF_TOKEN or the saved one) is not valid"
	case e.status == http.StatusUnauthorized:
		reason = "no such repository, or it is private and needs HF_TOKEN"
	case e.status == http.StatusForbidden:
		reason = "access is denied: check that HF_TOKEN may read it"
	case e.status == http.StatusNotFound:
		reason = "not found on the Hub: check the spelling, and HF_TOKEN if it is private"
	case e.status == http.StatusTooManyRequests:
		reason = "too many requests: try again later, or set HF_TOKEN for a higher limit"
	}
	return fmt.Sprintf("%s (HTTP %d)", reason, e.status)
}

var errSilent = errors.New("the server sent nothing")

// A watchdog cancels a request whose server falls silent. It stands in for the reply's body.
type watchdog struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
	body    io.ReadCloser
}

func newWatchdog(ctx context.Context, timeout time.Duration) *watchdog {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("%w for %v", errSilent, timeout)) })
	return &watchdog{ctx: ctx, cancel: cancel, timer: timer, timeout: timeout}
}

func (w *watchdog) Read(p []byte) (int, error) {
	w.timer.Reset(w.timeout)
	n, err := w.body.Read(p)
	w.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = w.explain(err)
	}
	return n, err
}

func (w *watchdog) Close() error {
	defer w.stop()
	return w.body.Close()
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain returns the reason for cancelling, if that is what caused err.
func (w *watchdog) explain(err error) error { return cmp.Or(context.Cause(w.ctx), err) }
