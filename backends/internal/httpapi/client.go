// Package httpapi is the HTTP plumbing of every driver. It bounds the size of
// replies, classifies each failure as a [*backends.Error], and keeps the key
// out of errors and away from other hosts: no redirect is followed.
package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/spanqa/spanqa/backends"
)

// MaxReply is the most bytes that a reply, streamed or not, may have.
const MaxReply = 64 << 20

// Config says where a service is and how to speak to it.
type Config struct {
	// URL is what request paths are added to. Without a scheme it is http on
	// this machine or a private network, and https elsewhere.
	URL string
	// Key is sent as a bearer token, or as it is in the header KeyHeader.
	Key, KeyHeader string
	// KeyVariable is the environment variable that errors about the key name.
	KeyVariable string
	// NeedsKey makes a missing key an error before anything is sent.
	NeedsKey bool
	// HTTPClient is the caller's client, if any. It is not changed.
	HTTPClient *http.Client
	// HangsUp is set for a service that closes the connection after a stream
	// without saying so, which would fail the next request on it.
	HangsUp bool
	// Refine corrects a failure that was classified by its status and its
	// message, given the body that the service sent. It may be nil.
	Refine func(failure *backends.Error, body []byte)
}

// A Client speaks to one service. It is safe for concurrent use.
type Client struct {
	config  Config
	base    *url.URL
	http    http.Client
	secrets *strings.Replacer
	err     error
}

// New returns a Client. What is wrong with the configuration is reported by
// [Client.Check] and by every request.
func New(config Config) *Client {
	config.Key = strings.TrimSpace(config.Key)
	c := &Client{config: config}
	if c.base, c.err = parseURL(config.URL); c.err == nil {
		c.err = config.checkKey()
	}
	c.secrets = hiding(config.Key, c.base)
	if config.HTTPClient != nil {
		c.http = *config.HTTPClient
	} else {
		c.http.Transport = newTransport()
	}
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}

// newTransport keeps a connection for each of many concurrent calls, where the
// standard one keeps two.
func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 30 * time.Second,
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     90 * time.Second,
	}
}

// parseURL never quotes the address in an error, since it may hold a password.
func parseURL(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	schemeless := !strings.Contains(address, "://")
	if schemeless {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return &url.URL{}, &backends.Error{Kind: backends.ErrNoModel, Message: "the server's address is not an http or https URL"}
	}
	if schemeless && isLocal(u.Hostname()) {
		u.Scheme = "http"
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), ""
	return u, nil
}

// isLocal reports whether a host is this machine or on a private network.
func isLocal(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}

func (c Config) checkKey() error {
	switch {
	case c.Key == "" && c.NeedsKey:
		return &backends.Error{Kind: backends.ErrAuth, Message: "there is no API key: set " + c.KeyVariable}
	case strings.ContainsFunc(c.Key, unicode.IsControl):
		return &backends.Error{Kind: backends.ErrAuth, Message: "the API key has a line break or control character: check " + cmp.Or(c.KeyVariable, "it")}
	}
	return nil
}

// Check returns what is wrong with the address or the key, without a request.
func (c *Client) Check() error { return c.err }

// Address returns the service's URL without a password or query, so that it
// may be shown and stored.
func (c *Client) Address() string { return public(c.base) }

// LooksPublic reports whether the service is reached as paid ones are: by https,
// and outside any private network.
func (c *Client) LooksPublic() bool { return c.base.Scheme == "https" && !isLocal(c.base.Hostname()) }

// Parent returns a Client for the paths one level up, such as those beside "/v1".
func (c *Client) Parent() *Client {
	parent, base := *c, *c.base
	base.Path = base.Path[:max(strings.LastIndex(base.Path, "/"), 0)]
	parent.base = &base
	return &parent
}

func public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// Close closes idle connections, unless they are those of the caller's client.
func (c *Client) Close() error {
	if c.config.HTTPClient == nil {
		c.http.CloseIdleConnections()
	}
	return nil
}

// Do adds the key to a request for the service's own host, and sends it. Any
// status but 2xx is an error. Errors of the response's body are classified too.
// A Client can thus stand in for the HTTP client of a vendor's SDK.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	if c.err != nil {
		return nil, c.err
	}
	if req.URL.Scheme != c.base.Scheme || req.URL.Host != c.base.Host {
		return nil, &backends.Error{Kind: backends.ErrNoModel, Message: fmt.Sprintf("%s is not a part of %s", public(req.URL), c.Address())}
	}
	resp, err := c.http.Do(c.authorised(req))
	if err != nil {
		return nil, c.networkFailure(req.Context(), err)
	}
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		return nil, c.statusFailure(req, resp)
	}
	resp.Body = &boundedBody{
		ReadCloser: resp.Body,
		byLine:     req.Context().Value(byLineKey{}) != nil,
		classify:   func(err error) error { return c.networkFailure(req.Context(), err) },
	}
	return resp, nil
}

// authorised returns the request with the key, and with the password and query of the base URL.
func (c *Client) authorised(req *http.Request) *http.Request {
	req = req.Clone(req.Context())
	req.URL.User = c.base.User
	req.URL.RawQuery = strings.Trim(c.base.RawQuery+"&"+req.URL.RawQuery, "&")
	switch {
	case c.config.Key == "":
	case c.config.KeyHeader != "":
		req.Header.Set(c.config.KeyHeader, c.config.Key)
	default:
		req.Header.Set("Authorization", "Bearer "+c.config.Key)
	}
	return req
}

// A boundedBody fails after MaxReply bytes, in all or in one line.
type boundedBody struct {
	io.ReadCloser
	classify func(error) error
	read     int
	byLine   bool
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.byLine && bytes.IndexByte(p[:n], '\n') >= 0 {
		b.read = 0
	}
	if b.read += n; b.read > MaxReply {
		return 0, &backends.Error{Kind: backends.ErrBadReply, Message: fmt.Sprintf("it is larger than %d MiB", MaxReply>>20)}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.classify(err)
	}
	return n, err
}
