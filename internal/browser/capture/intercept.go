package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

type pausedRequest struct {
	RequestID    proto.FetchRequestID
	NetworkID    proto.NetworkRequestID
	FrameID      proto.PageFrameID
	ResourceType proto.NetworkResourceType
	Request      sentRequest
}

func (e *pausedRequest) isDocument() bool { return e.ResourceType == proto.NetworkResourceTypeDocument }

// intercept handles one paused request. If it continues, the network gate and the document check still apply.
func (w *watcher) intercept(from tab.Target, e *pausedRequest) {
	c := w.tab.BackgroundClient(w.life, from.Host)
	untouched := proto.FetchContinueRequest{RequestID: e.RequestID}
	abort := proto.FetchFailRequest{RequestID: e.RequestID, ErrorReason: proto.NetworkErrorReasonBlockedByClient}
	if e.isDocument() {
		abort.ErrorReason = proto.NetworkErrorReasonAborted // which leaves the frame where it was
	}
	r, source, preflight := w.claimRoute(from, e)
	if r == nil {
		_ = untouched.Call(c)
		return
	}
	refusal := w.checkRoute(r, source, e)
	var err error
	switch {
	case refusal != nil && (r.Handling == Fulfill || r.To != "") && !errors.Is(refusal, errUnreachable):
		w.explainAbort(e, refusal)
		err = abort.Call(c) // the request was not meant to reach its own address
	case refusal != nil:
		err = untouched.Call(c)
	case preflight:
		err = allowPreflight(e).Call(c)
	default:
		w.markRouted(e, r)
		switch r.Handling {
		case Fulfill:
			err = r.reply(e).Call(c)
		case Continue:
			err = r.continued(e).Call(c)
		default:
			w.explainAbort(e, fault.New(fault.Network, "route %d aborted the page's request, so the tab stayed where it was", r.Number))
			err = abort.Call(c)
		}
	}
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) && abort.Call(c) == nil {
		refusal = err // otherwise the request would stay paused forever
	}
	if refusal != nil && !preflight {
		w.mu.Lock()
		defer w.mu.Unlock()
		r.Hits, r.Refused, r.Refusal = r.Hits-1, r.Refused+1, refusal.Error()
	}
}

// explainAbort gives the cause to a call that waits for a page.
func (w *watcher) explainAbort(e *pausedRequest, cause error) {
	if e.isDocument() && e.FrameID == w.tab.FrameID() {
		w.tab.RefusePage(cause)
	}
}

// claimRoute finds a request's route, and counts the hit. Routes are off while the human has the tab, and on a
// denied page.
func (w *watcher) claimRoute(from tab.Target, e *pausedRequest) (r *route, source Source, preflight bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	source, open := w.source(from, now, w.frames[e.FrameID])
	if e.isDocument() && e.FrameID == w.tab.FrameID() {
		source.Page, source.Frame = e.Request.URL, e.Request.URL
		open = open || !e.Request.HasPostData && !w.wasSuspended(now, now, false)
	}
	request := e.Request
	if asked := request.Headers.get("access-control-request-method"); request.Method == http.MethodOptions && asked != "" {
		request.Method, preflight = asked, true
	}
	at := slices.IndexFunc(w.routes, func(r *route) bool { return r.matches(request) })
	if !open || at < 0 || preflight && w.routes[at].Handling != Fulfill {
		return nil, source, false
	}
	if r = w.routes[at]; !preflight {
		r.Hits++
	}
	return r, source, preflight
}

var errUnreachable = errors.New("the policy does not allow that address")

// checkRoute returns the reason why a route may not handle a request, or nil.
func (w *watcher) checkRoute(r *route, source Source, e *pausedRequest) error {
	address, places := e.Request.URL+e.Request.URLFragment, []string{source.Page, source.Frame}
	if r.Handling == Fulfill || r.changes() {
		reach := policy.Request{Operation: policy.LoadResource, URL: address}
		if e.isDocument() {
			reach.Operation = policy.Navigate
		}
		if d := r.admission.Scope().Evaluate(w.life, reach); !d.Allowed && (!d.Ask || !e.isDocument()) {
			return errUnreachable
		}
		places = append(places, address)
	}
	for _, place := range slices.Compact(places) {
		for _, operation := range r.operations() {
			if err := r.admission.Renew(w.life, operation, place); err != nil {
				return err
			}
		}
	}
	if to := r.target(address); to != "" {
		for _, operation := range r.targetOperations() {
			if err := r.admission.Renew(w.life, operation, to); err != nil {
				return err
			}
		}
	}
	if r.sendsSecret || r.leavesOrigin(e) && r.forwardsSecret(e) {
		if err := r.admission.Renew(w.life, policy.SendSecret, cmp.Or(r.To, address)); err != nil {
			return err
		}
	}
	if e.isDocument() && (r.Handling == Fulfill || r.To != "") {
		return w.tab.AdmitDocument(e.FrameID, address)
	}
	return nil
}

func (r Rule) leavesOrigin(e *pausedRequest) bool {
	return r.To != "" && originOf(r.To) != originOf(e.Request.URL)
}

// forwardsSecret reports whether the page's own body would be forwarded and may contain a credential.
func (r Rule) forwardsSecret(e *pausedRequest) bool {
	body := e.Request.PostData
	return r.Body == nil && (e.Request.HasPostData && body == "" || Mask(body) != body || len(secrets.InText(body)) > 0)
}

// markRouted notes the route in the request log, which may not have the request yet.
func (w *watcher) markRouted(e *pausedRequest, r *route) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if request := w.open[e.NetworkID]; request != nil && request.URL == Truncate(e.Request.URL, maxAddress) {
		request.Route = r.Number
	} else {
		putBounded(w.routed, e.NetworkID, r.Number)
	}
}

// reply builds a response that the page can read from any origin, unless the rule's headers say otherwise.
func (r Rule) reply(e *pausedRequest) proto.FetchFulfillRequest {
	reply := proto.FetchFulfillRequest{RequestID: e.RequestID, ResponseCode: r.Status, ResponsePhrase: cmp.Or(http.StatusText(r.Status), "Unknown"), Body: []byte{}}
	headers := corsHeaders(e)
	if r.Body != nil {
		reply.Body = []byte(*r.Body)
		if headers["Content-Type"] = http.DetectContentType(reply.Body); json.Valid(reply.Body) {
			headers["Content-Type"] = "application/json"
		}
	}
	reply.ResponseHeaders = headers.with(r.Headers)
	return reply
}

func corsHeaders(e *pausedRequest) headerMap {
	if origin := e.Request.Headers.get("origin"); origin != "" {
		return headerMap{"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
	}
	return headerMap{}
}

// allowPreflight forbids caching, or the preflight would outlast its route and open the real address.
func allowPreflight(e *pausedRequest) proto.FetchFulfillRequest {
	return proto.FetchFulfillRequest{RequestID: e.RequestID, ResponseCode: http.StatusNoContent, Body: []byte{}, ResponseHeaders: corsHeaders(e).with(headerMap{
		"Access-Control-Allow-Methods": e.Request.Headers.get("access-control-request-method"),
		"Access-Control-Allow-Headers": e.Request.Headers.get("access-control-request-headers"),
		"Access-Control-Max-Age":       "0",
	})}
}

// continued builds the forwarded request. It keeps the page's credentials from going to another origin.
func (r Rule) continued(e *pausedRequest) proto.FetchContinueRequest {
	next := proto.FetchContinueRequest{RequestID: e.RequestID, URL: r.To}
	if r.Body != nil {
		next.PostData = []byte(*r.Body)
	}
	headers := maps.Clone(e.Request.Headers)
	if r.leavesOrigin(e) {
		maps.DeleteFunc(headers, func(name, value string) bool {
			return maskHeader(name, value) != value || len(secrets.InText(value)) > 0
		})
	}
	if r.changes() {
		next.Headers = headers.with(r.Headers)
	}
	return next
}

func (h headerMap) get(name string) string {
	for key, value := range h {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// with merges other headers over these. An empty value removes a header.
func (h headerMap) with(over headerMap) (list []*proto.FetchHeaderEntry) {
	merged := map[string]proto.FetchHeaderEntry{}
	for _, layer := range []headerMap{h, over} {
		for name, value := range layer {
			merged[strings.ToLower(name)] = proto.FetchHeaderEntry{Name: name, Value: value}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		if entry := merged[name]; entry.Value != "" {
			list = append(list, &entry)
		}
	}
	return list
}
