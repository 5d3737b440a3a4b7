package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	maxPosts     = 256 // in progress
	maxAddresses = 4096
	bodyTimeout  = time.Minute
	// rateTimeout is how long a request over the rate is delayed, so that a steady client is slowed and not
	// failed.
	rateTimeout = 250 * time.Millisecond
)

// httpAdmission rejects the HTTP requests that may not reach a handler.
type httpAdmission struct {
	token    []byte // its digest, so that a comparison does not show its length; nil for none
	names    []string
	loopback bool
	rate     int
	posts    *semaphore.Weighted

	mu       sync.Mutex
	limiters map[netip.Addr]*rate.Limiter
}

func newHTTPAdmission(o HTTPOptions, loopback bool) (*httpAdmission, error) {
	a := &httpAdmission{names: []string{"localhost"}, loopback: loopback, rate: o.Rate, posts: semaphore.NewWeighted(maxPosts), limiters: map[netip.Addr]*rate.Limiter{}}
	if o.Token != "" {
		a.token = digestOf(o.Token)
	}
	if name, err := os.Hostname(); err == nil && !loopback {
		a.names = append(a.names, strings.ToLower(name))
	}
	for _, given := range o.Names {
		name := strings.TrimSpace(given)
		if !strings.Contains(name, "://") {
			name = "http://" + name
		}
		u, err := url.Parse(name)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Host, "*") {
			return nil, fmt.Errorf("--allow-host %q: want one name, such as mcp.example.com", given)
		}
		a.names = append(a.names, nameIn(u.Host))
	}
	return a, nil
}

func digestOf(token string) []byte {
	digest := sha256.Sum256([]byte(token))
	return digest[:]
}

func nameIn(authority string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: authority}).Hostname()), ".")
}

// checkSite keeps web pages out, whether they come by DNS rebinding or from another origin.
func (a *httpAdmission) checkSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, origin, site := nameIn(r.Host), r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		address, err := netip.ParseAddr(name)
		_, from, _ := strings.Cut(origin, "://")
		switch {
		case !slices.Contains(a.names, name) && (err != nil || a.loopback && !address.IsLoopback()):
			refuse(w, http.StatusForbidden, "the Host %.100q is not this server's; the owner can add it with --allow-host", name)
		case origin != "" && !strings.EqualFold(from, r.Host), site == "cross-site", site == "same-site":
			refuse(w, http.StatusForbidden, "a web page of another Origin may not call this server")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admit applies the rate limit first, so that it also bounds guesses at the token.
func (a *httpAdmission) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !a.awaitRateLimit(r):
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusTooManyRequests, "more than %d requests a second came from this address, which is the limit (--rate-limit)", a.rate)
		case !a.hasToken(r):
			w.Header().Set("WWW-Authenticate", `Bearer realm="webpuppet-mcp"`)
			refuse(w, http.StatusUnauthorized, "the header \"Authorization: Bearer TOKEN\" is missing, or is not the server's --token")
		case r.Method != http.MethodPost:
			next.ServeHTTP(w, r)
		case !a.posts.TryAcquire(1):
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusTooManyRequests, "%d requests are in progress, which is the limit", maxPosts)
		default:
			defer a.posts.Release(1)
			if readBody(w, r) {
				next.ServeHTTP(w, r)
			}
		}
	})
}

// awaitReplies returns when no POST is in progress, or at the timeout.
func (a *httpAdmission) awaitReplies(timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	_ = a.posts.Acquire(ctx, maxPosts)
}

func (a *httpAdmission) hasToken(r *http.Request) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return a.token == nil || subtle.ConstantTimeCompare(digestOf(strings.TrimSpace(given)), a.token) == 1 && strings.EqualFold(scheme, "Bearer")
}

func (a *httpAdmission) awaitRateLimit(r *http.Request) bool {
	if a.rate == 0 {
		return true
	}
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	ctx, cancel := context.WithTimeout(r.Context(), rateTimeout)
	defer cancel()
	limiter := a.limiterOf(from.Addr())
	return limiter != nil && limiter.Wait(ctx) == nil
}

// limiterOf returns nil when too many addresses are calling at once to keep count of one more.
func (a *httpAdmission) limiterOf(address netip.Addr) *rate.Limiter {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.limiters[address] == nil && len(a.limiters) >= maxAddresses {
		maps.DeleteFunc(a.limiters, func(_ netip.Addr, l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) })
	}
	if a.limiters[address] == nil && len(a.limiters) < maxAddresses {
		const handshake = 8 // requests that a client makes as it connects
		a.limiters[address] = rate.NewLimiter(rate.Limit(a.rate), max(2*a.rate, handshake))
	}
	return a.limiters[address]
}

// readBody buffers the body under a deadline, which could not be left on for the reply's stream.
func readBody(w http.ResponseWriter, r *http.Request) bool {
	var (
		body []byte
		err  error = &http.MaxBytesError{}
	)
	if r.ContentLength <= maxRequest {
		connection := http.NewResponseController(w)
		_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout))
		if body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest)); err == nil {
			_ = connection.SetReadDeadline(time.Time{})
		}
	}
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		refuse(w, http.StatusRequestEntityTooLarge, "%s: a request may have at most 16 MB", fault.TooLarge)
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "the request's body did not arrive whole within %s", bodyTimeout)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return err == nil
}

// refuse answers in JSON-RPC, which clients show to their users.
func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf(format, args...)},
	})
}
