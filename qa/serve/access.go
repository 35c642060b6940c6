package serve

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// DefaultAddress is where to listen for programs on this machine.
const DefaultAddress = "127.0.0.1:8484"

// ErrNeedsToken is wrapped by the error for an address that other machines can reach, without a token.
var ErrNeedsToken = errors.New("serving other machines needs a token")

// CheckAddress returns an error unless a server with these options may listen on HOST:PORT.
func (o Options) CheckAddress(address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("%w: write HOST:PORT, as in %s", err, DefaultAddress)
	}
	if o.Token == "" && !o.Guarded && !isLoopback(address) {
		return fmt.Errorf("%s is not a loopback address: %w", address, ErrNeedsToken)
	}
	return nil
}

// Serve answers requests until ctx ends. It then takes no more, and returns nil
// once those under way are answered. It closes the listener, and refuses one whose
// address [Options.CheckAddress] would.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	if err := s.options.CheckAddress(listener.Addr().String()); err != nil {
		return err
	}
	const sending = 10 * time.Second // for headers to arrive, and for a reply to leave
	server := &http.Server{
		Handler: s, MaxHeaderBytes: 32 << 10, IdleTimeout: 2 * time.Minute,
		ReadHeaderTimeout: sending, ReadTimeout: s.options.Timeout + sending, WriteTimeout: s.options.Timeout + 2*sending,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(err, server.Close())
	}
	return nil
}

// authorise says whether a request may use the models or see the metrics.
func (s *Server) authorise(r *http.Request) error {
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return refuse(http.StatusForbidden, "pages of other sites cannot call this service")
	}
	switch {
	case s.options.Token != "":
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.options.Token))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return refuse(http.StatusUnauthorized, `send the service's token as "Authorization: Bearer TOKEN"`)
		}
	case s.options.Guarded:
	case !isLoopback(r.RemoteAddr) || !isLoopback(r.Host): // any site can point its own name at this machine
		return refuse(http.StatusForbidden, "without a token, this service answers only its own machine, as localhost or 127.0.0.1")
	case isProxied(r):
		return refuse(http.StatusForbidden, "behind a proxy, this service needs a token")
	case isAnotherUsers(r):
		return refuse(http.StatusForbidden, "to answer a proxy or another user's program, this service needs a token")
	}
	return nil
}

// isAnotherUsers reports whether a request is known to come from a user who may not read what we can.
// That is also the only sign of a proxy which changes nothing, but runs under an account of its own.
func isAnotherUsers(r *http.Request) bool {
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	remote, err := netip.ParseAddrPort(r.RemoteAddr)
	if !isTCP || err != nil {
		return false
	}
	uid, known := ownerOf(remote, local.AddrPort())
	return known && uid != 0 && uid != os.Geteuid()
}

// isProxied reports whether a request shows signs of having been passed on. It may then be from anywhere.
func isProxied(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains([]string{"Forwarded", "Via", "X-Real-Ip", "Cf-Connecting-Ip"}, name) {
			return true
		}
	}
	// By default nginx adds no header and rewrites Host, but its older versions ask in a way that clients do not.
	if !r.ProtoAtLeast(1, 1) && strings.EqualFold(r.Header.Get("Connection"), "close") {
		return true
	}
	page, err := url.Parse(r.Header.Get("Origin")) // a browser tells under which name it has reached us
	return err != nil || page.Host != "" && !isLoopback(page.Host)
}

// isLoopback takes a host, with or without a port. It looks up no name.
func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
