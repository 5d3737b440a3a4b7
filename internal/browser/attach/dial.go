package attach

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/coder/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// Dial returns a connection, and whether its address is pinned to one particular browser.
func (e *Endpoint) Dial(ctx context.Context, dialer *netgate.Dialer) (_ devtools.Transport, pinned bool, err error) {
	scheme, _, _ := strings.Cut(e.Origin(), ":")
	client := &http.Client{
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, authority string) (net.Conn, error) {
			return dialer.Dial(ctx, scheme, authority)
		}},
		// A redirect would send the headers to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	address := *e.address
	if !e.isSocket() {
		if address, err = e.discover(ctx, client); err != nil {
			return nil, false, err
		}
	}
	conn, response, err := devtools.OpenSocket(ctx, address.String(), &websocket.DialOptions{HTTPClient: client, HTTPHeader: e.header, Host: e.header.Get("Host")}) //nolint:bodyclose // websocket.Dial closes it
	if response != nil {
		return nil, false, e.statusError(response)
	} else if err != nil {
		return nil, false, e.unreachable(err)
	}
	return conn, strings.Contains(address.Path, browserPath), nil
}

// discover asks for the socket's path. The host in the answer is ignored: it is often a container's
// own, and the policy has not checked it.
func (e *Endpoint) discover(ctx context.Context, client *http.Client) (url.URL, error) {
	found, asked := *e.address, *e.address
	asked.Path = path.Join("/", strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(asked.Path, "/"), "/version"), "/json"), "json/version")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, asked.String(), nil)
	if err != nil {
		return found, e.unreachable(err)
	}
	request.Header, request.Host = e.header.Clone(), e.header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return found, e.unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	var version struct{ WebSocketDebuggerURL string }
	switch response.StatusCode {
	case http.StatusOK:
		_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&version)
	case http.StatusNotFound: // as where debugging was switched on in chrome://inspect
		version.WebSocketDebuggerURL = browserPath
	default:
		return found, e.statusError(response)
	}
	named, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil || version.WebSocketDebuggerURL == "" {
		return found, e.NotABrowser("its /json/version names no WebSocket")
	}
	found.Path, found.RawPath, found.RawQuery = named.Path, named.RawPath, cmp.Or(named.RawQuery, found.RawQuery)
	return found, nil
}

// NotABrowser is the error for an endpoint at which something else answers.
func (e *Endpoint) NotABrowser(why string) *fault.Error {
	return fault.New(fault.NoBrowser, "%s is not a browser's debugging endpoint: %s", e.Origin(), why).Try("check the address; another program may have that port")
}

func (e *Endpoint) unreachable(err error) error {
	if wrapped := new(url.Error); errors.As(err, &wrapped) {
		err = wrapped.Err // drops the URL, which may contain credentials
	}
	var refusal *netgate.Refusal
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.As(err, &refusal):
		return refusal.Denial(e.address.Host)
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "%s did not accept the connection in time", e.Origin()).Try("if the browser asks whether to allow debugging, a person must agree there")
	}
	failure := fault.New(fault.NoBrowser, "%s could not be reached: %s", e.Origin(), e.redact(err.Error()))
	if e.service {
		return failure
	}
	return failure.Try("start the browser with --remote-debugging-port and a --user-data-dir, or allow debugging in chrome://inspect/#remote-debugging")
}

func (e *Endpoint) statusError(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	failure := fault.New(fault.NoBrowser, "%s answered %d %s", e.Origin(), response.StatusCode, http.StatusText(response.StatusCode))
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden && e.service:
		failure.Text += ": the credentials are missing, wrong, or not good for a browser"
		failure.Hint = "the owner gives them in the address or with --connect-header 'Authorization: Bearer TOKEN'"
	case status == http.StatusForbidden:
		failure.Hint = "if the browser asks whether to allow debugging, a person must agree there"
	case status == http.StatusTooManyRequests:
		failure.Code, failure.Text = fault.Busy, failure.Text+": the service's limit on browsers, at once or over time, has been reached"
		failure.Hint = "close a session with webpuppet_session_close, or try again later"
		if after := response.Header.Get("Retry-After"); after != "" && strings.Trim(after, "0123456789") == "" {
			failure.Hint += "; it asks for a wait of " + after + " s"
		}
	case strings.Contains(string(body), "Host header"):
		failure.Hint = "a browser accepts only its IP address or localhost as its name"
	case status == http.StatusNotFound && strings.HasPrefix(e.address.Path, browserPath+"/"):
		failure.Hint = "a browser's id changes at each start; give its http:// address, from which the id is found"
	case status < http.StatusInternalServerError:
		failure = e.NotABrowser(strings.TrimPrefix(failure.Text, e.Origin()+" "))
	}
	words := []rune(strings.TrimSpace(e.redact(string(body))))
	return failure.Quoting(string(words[:min(len(words), 300)]))
}
