package netgate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/net/http/httpproxy"

	"github.com/webpuppet/webpuppet/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeNetwork opens no socket: each dial gets a pipe, whose far end records one request and answers it.
type fakeNetwork struct {
	names map[string][]string // each look-up takes the next
	reply string

	mu                          sync.Mutex
	lookedUp, dialled, received []string
}

func (w *fakeNetwork) network() network {
	return network{
		lookup: func(_ context.Context, host string) (addresses []netip.Addr, err error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.lookedUp = append(w.lookedUp, host)
			if len(w.names[host]) == 0 {
				return nil, errors.New("no such host")
			}
			for text := range strings.FieldsSeq(w.names[host][0]) {
				addresses = append(addresses, netip.MustParseAddr(text))
			}
			w.names[host] = w.names[host][1:]
			return addresses, nil
		},
		dial: func(_ context.Context, address netip.AddrPort) (net.Conn, error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.dialled = append(w.dialled, address.String())
			near, far := net.Pipe()
			go w.answer(far)
			return near, nil
		},
	}
}

func (w *fakeNetwork) answer(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
		w.mu.Lock()
		w.received = append(w.received, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Proxy-Authorization")))
		w.mu.Unlock()
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", w.reply)
	}
}

func (w *fakeNetwork) want(t *testing.T, what string, got *[]string, want ...string) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(*got, want) {
		t.Errorf("%s %q, want %q", what, *got, want)
	}
}

func (w *fakeNetwork) start(t *testing.T, config policy.Config, routes Routes) *Proxy {
	t.Helper()
	guard, err := policy.New(config)
	if err != nil {
		t.Fatal(err)
	}
	if w.reply == "" {
		w.reply = "200 OK"
	}
	p, err := start(func(ctx context.Context, origin string, address netip.Addr) policy.Decision {
		return guard.Decide(ctx, policy.Request{Operation: policy.LoadResource, URL: origin, Address: address})
	}, routes, w.network())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// ask sends the proxy one request, as a browser would, and returns the status.
func ask(t *testing.T, p *Proxy, request string) int {
	t.Helper()
	conn, err := net.Dial("tcp", p.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, request+" HTTP/1.1\r\nHost: unused\r\n\r\n")
	var status int
	if _, err := fmt.Fscanf(conn, "HTTP/1.1 %d", &status); err != nil {
		t.Fatal(err)
	}
	return status
}

func ruleOf(p *Proxy, hostPort string) string {
	if refusal := new(Refusal); errors.As(p.Failure(hostPort), &refusal) {
		return refusal.Rule
	}
	return fmt.Sprint(p.Failure(hostPort))
}

var permissive = policy.Config{Policy: "permissive"}

func TestAPublicNameCannotLeadToAPrivateAddress(t *testing.T) {
	for _, address := range []string{
		"10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.100.100.200", "127.0.0.1", "0.0.0.0",
		"::1", "::", "fd00:ec2::254", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a9fe:a9fe",
	} {
		w := &fakeNetwork{names: map[string][]string{"site.example": {address, address}}}
		p := w.start(t, permissive, Routes{})
		for request, hostPort := range map[string]string{"CONNECT site.example:443": "site.example:443", "GET http://site.example/": "site.example:80"} {
			if status := ask(t, p, request); status == http.StatusOK || ruleOf(p, hostPort) != "address.private" {
				t.Errorf("%s at %s: status %d, %s", request, address, status, ruleOf(p, hostPort))
			}
		}
		w.want(t, "dialled", &w.dialled)
	}
}

func TestTheAddressThatWasCheckedIsTheOneDialled(t *testing.T) {
	w := &fakeNetwork{names: map[string][]string{"site.example": {"10.0.0.1 93.184.215.14", "10.0.0.1"}}}
	p := w.start(t, permissive, Routes{})
	if first, rebound := ask(t, p, "CONNECT site.example:443"), ask(t, p, "CONNECT site.example:443"); first != http.StatusOK || rebound == http.StatusOK {
		t.Errorf("statuses %d and %d", first, rebound)
	}
	w.want(t, "looked up", &w.lookedUp, "site.example", "site.example")
	w.want(t, "dialled", &w.dialled, "93.184.215.14:443")
}

func TestPrivateAddressesMustBeNamed(t *testing.T) {
	w := &fakeNetwork{}
	p := w.start(t, policy.Config{Policy: "permissive", AllowDomains: []string{"10.0.0.5"}}, Routes{})
	for _, host := range []string{"10.0.0.6", "169.254.169.254", "2852039166", "0xa9.0xfe.0xa9.0xfe", "[::ffff:a9fe:a9fe]", "metadata.google.internal", "10.0.0.5"} {
		ask(t, p, "CONNECT "+host+":443")
	}
	w.want(t, "looked up", &w.lookedUp)
	w.want(t, "dialled", &w.dialled, "10.0.0.5:443")
}

func TestADeniedNameIsNotLookedUp(t *testing.T) {
	w := &fakeNetwork{}
	p := w.start(t, policy.Config{}, Routes{Fixed: map[string]netip.AddrPort{"stolen-data.example": netip.MustParseAddrPort("127.0.0.1:9")}})
	for range 3 {
		ask(t, p, "CONNECT stolen-data.example:443")
	}
	w.want(t, "looked up", &w.lookedUp)
	w.want(t, "dialled", &w.dialled)
	if got := p.TakeRefusals(); len(got) != 1 || got["stolen-data.example:443"].Count != 3 || len(p.TakeRefusals()) != 0 {
		t.Errorf("refusals %v", got)
	}
}

func TestLoopbackOnly(t *testing.T) {
	w := &fakeNetwork{}
	routes, err := ParseRoutes(true, []string{"Mapped.example=127.0.0.1:8443"}, httpproxy.Config{})
	if err != nil {
		t.Fatal(err)
	}
	routes.Upstream = nil
	p := w.start(t, permissive, routes)
	for _, host := range []string{"site.example", "93.184.215.14", "mapped.example", "localhost"} {
		ask(t, p, "CONNECT "+host+":443")
	}
	w.want(t, "looked up", &w.lookedUp)
	w.want(t, "dialled", &w.dialled, "127.0.0.1:8443", "127.0.0.1:443")
}

func TestOurOwnPortsAreOutOfReach(t *testing.T) {
	w := &fakeNetwork{}
	p := w.start(t, permissive, Routes{Fixed: map[string]netip.AddrPort{"mapped.example": netip.MustParseAddrPort("127.0.0.1:4000")}})
	p.Shield(4000)
	for _, authority := range []string{p.Addr(), "localhost:4000", "a.localhost:4000", "127.9.9.9:4000", "[::1]:4000", "0.0.0.0:4000", "mapped.example:443"} {
		if ask(t, p, "CONNECT "+authority) == http.StatusOK || ask(t, p, "GET http://"+authority+"/") == http.StatusOK {
			t.Errorf("%s was reached", authority)
		}
	}
	w.want(t, "dialled", &w.dialled)
}

func upstreamRoutes(t *testing.T, config httpproxy.Config) Routes {
	t.Helper()
	upstream, err := upstreamFrom(&config)
	if err != nil {
		t.Fatal(err)
	}
	return Routes{Upstream: upstream}
}

func TestTheOwnersProxyIsUsedAfterThePolicy(t *testing.T) {
	w := &fakeNetwork{names: map[string][]string{
		"proxy.internal": {"10.0.0.8", "10.0.0.8"}, "direct.example": {"93.184.215.14"}, "rebinding.example": {"93.184.215.14 10.0.0.1", "10.0.0.1"},
	}}
	p := w.start(t, permissive, upstreamRoutes(t, httpproxy.Config{
		HTTPSProxy: "http://me:p%40ss@proxy.internal:3128", HTTPProxy: "proxy.internal:8080", NoProxy: "direct.example",
	}))
	for _, request := range []string{
		"CONNECT site.example:443", "GET http://site.example/a?b", "CONNECT direct.example:443", "CONNECT app.localhost:8000",
		"CONNECT rebinding.example:443", "GET http://rebinding.example/", "CONNECT 169.254.169.254:443",
	} {
		ask(t, p, request)
	}
	w.want(t, "dialled", &w.dialled, "10.0.0.8:3128", "10.0.0.8:8080", "93.184.215.14:443", "127.0.0.1:8000")
	w.want(t, "the proxy got", &w.received, "CONNECT site.example:443 Basic bWU6cEBzcw==", "GET http://site.example/a?b")
}

func TestTheOwnersProxyFailsClosed(t *testing.T) {
	w := &fakeNetwork{reply: "407 Proxy Authentication Required", names: map[string][]string{"site.example": {"93.184.215.14"}}}
	p := w.start(t, permissive, upstreamRoutes(t, httpproxy.Config{HTTPSProxy: "http://me:hunter2@10.0.0.8:3128"}))
	ask(t, p, "CONNECT site.example:443")
	if got, want := ruleOf(p, "site.example:443"), "the upstream proxy 10.0.0.8:3128: it answered 407 Proxy Authentication Required"; got != want {
		t.Errorf("got %q", got)
	}
	w.want(t, "dialled", &w.dialled, "10.0.0.8:3128")

	for _, value := range []string{"ftp://proxy:21", "http://me:hunter2@pro xy"} {
		if _, err := upstreamFrom(&httpproxy.Config{HTTPSProxy: value}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", value, err)
		}
	}
}
