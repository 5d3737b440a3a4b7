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
	// rateTimeout is how long a request over the rate is held, so that a steady client is slowed and not failed.
	rateTimeout = 250 * time.Millisecond
)

// door turns away the requests that may not reach a handler.
type door struct {
	token    []byte // its digest, so that a comparison does not show its length; nil for none
	names    []string
	loopback bool
	rate     int
	posts    *semaphore.Weighted

	mu       sync.Mutex
	limiters map[netip.Addr]*rate.Limiter
}

func newDoor(o HTTPOptions, loopback bool) (*door, error) {
	d := &door{names: []string{"localhost"}, loopback: loopback, rate: o.Rate, posts: semaphore.NewWeighted(maxPosts), limiters: map[netip.Addr]*rate.Limiter{}}
	if o.Token != "" {
		d.token = digestOf(o.Token)
	}
	if name, err := os.Hostname(); err == nil && !loopback {
		d.names = append(d.names, strings.ToLower(name))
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
		d.names = append(d.names, nameIn(u.Host))
	}
	return d, nil
}

func digestOf(token string) []byte {
	digest := sha256.Sum256([]byte(token))
	return digest[:]
}

func nameIn(authority string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: authority}).Hostname()), ".")
}

// checkSite keeps web pages out: one whose own name has been pointed here, and one that calls from elsewhere.
func (d *door) checkSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, origin, site := nameIn(r.Host), r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		address, err := netip.ParseAddr(name)
		_, from, _ := strings.Cut(origin, "://")
		switch {
		case !slices.Contains(d.names, name) && (err != nil || d.loopback && !address.IsLoopback()):
			refuse(w, http.StatusForbidden, "the Host %.100q is not this server's; the owner can add it with --allow-host", name)
		case origin != "" && !strings.EqualFold(from, r.Host), site == "cross-site", site == "same-site":
			refuse(w, http.StatusForbidden, "a web page of another Origin may not call this server")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admit takes the rate first, so that it also bounds guesses at the token.
func (d *door) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !d.awaitTurn(r):
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusTooManyRequests, "more than %d requests a second came from this address, which is the limit (--rate-limit)", d.rate)
		case !d.hasToken(r):
			w.Header().Set("WWW-Authenticate", `Bearer realm="webpuppet-mcp"`)
			refuse(w, http.StatusUnauthorized, "the header \"Authorization: Bearer TOKEN\" is missing, or is not the server's --token")
		case r.Method != http.MethodPost:
			next.ServeHTTP(w, r)
		case !d.posts.TryAcquire(1):
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusTooManyRequests, "%d requests are in progress, which is the limit", maxPosts)
		default:
			defer d.posts.Release(1)
			if readBody(w, r) {
				next.ServeHTTP(w, r)
			}
		}
	})
}

// awaitReplies returns when no POST is in progress, or patience runs out.
func (d *door) awaitReplies(timeout time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	_ = d.posts.Acquire(ctx, maxPosts)
}

func (d *door) hasToken(r *http.Request) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return d.token == nil || subtle.ConstantTimeCompare(digestOf(strings.TrimSpace(given)), d.token) == 1 && strings.EqualFold(scheme, "Bearer")
}

func (d *door) awaitTurn(r *http.Request) bool {
	if d.rate == 0 {
		return true
	}
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	ctx, cancel := context.WithTimeout(r.Context(), rateTimeout)
	defer cancel()
	limiter := d.limiterOf(from.Addr())
	return limiter != nil && limiter.Wait(ctx) == nil
}

// limiterOf returns nil when too many addresses are calling at once to keep count of one more.
func (d *door) limiterOf(address netip.Addr) *rate.Limiter {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.limiters[address] == nil && len(d.limiters) >= maxAddresses {
		maps.DeleteFunc(d.limiters, func(_ netip.Addr, l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) })
	}
	if d.limiters[address] == nil && len(d.limiters) < maxAddresses {
		const handshake = 8 // requests that a client makes as it connects
		d.limiters[address] = rate.NewLimiter(rate.Limit(d.rate), max(2*d.rate, handshake))
	}
	return d.limiters[address]
}

// readBody takes the body in under a deadline, which could not be left on for the reply's stream.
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
