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

// intercept settles one paused request. One that goes on meets the network gate, and the check of documents, as any other.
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
	refusal := w.judge(r, source, e)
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
			err = r.onward(e).Call(c)
		default:
			w.explainAbort(e, fault.New(fault.Network, "route %d aborted the page's request, so the tab stayed where it was", r.Number))
			err = abort.Call(c)
		}
	}
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) && abort.Call(c) == nil {
		refusal = err // or the request would wait for good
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

// claimRoute finds a request's route, and counts the hit. Routes rest while the tab is the human's, and on a closed page.
func (w *watcher) claimRoute(from tab.Target, e *pausedRequest) (r *route, source Source, preflight bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	source, open := w.source(from, now, w.frames[e.FrameID])
	if e.isDocument() && e.FrameID == w.tab.FrameID() {
		source.Page, source.Frame = e.Request.URL, e.Request.URL
		open = open || !e.Request.HasPostData && !w.wasHumans(now, now, false)
	}
	request := e.Request
	if asked := request.Headers.get("access-control-request-method"); request.Method == http.MethodOptions && asked != "" {
		request.Method, preflight = asked, true
	}
	at := slices.IndexFunc(w.routes, func(r *route) bool { return r.takes(request) })
	if !open || at < 0 || preflight && w.routes[at].Handling != Fulfill {
		return nil, source, false
	}
	if r = w.routes[at]; !preflight {
		r.Hits++
	}
	return r, source, preflight
}

var errUnreachable = errors.New("the policy does not allow that address")

// judge returns why a route may not have a request.
func (w *watcher) judge(r *route, source Source, e *pausedRequest) error {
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
	if to := r.leadsTo(address); to != "" {
		for _, operation := range r.operationsWhereItLeads() {
			if err := r.admission.Renew(w.life, operation, to); err != nil {
				return err
			}
		}
	}
	if r.sendsSecret || r.leavesOrigin(e) && r.carriesOverSecret(e) {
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

// carriesOverSecret reports whether the page's own body, which would go along, may hold a credential.
func (r Rule) carriesOverSecret(e *pausedRequest) bool {
	body := e.Request.PostData
	return r.Body == nil && (e.Request.HasPostData && body == "" || Mask(body) != body || len(secrets.InText(body)) > 0)
}

// markRouted tells the log, which may not have heard of the request yet.
func (w *watcher) markRouted(e *pausedRequest, r *route) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if request := w.open[e.NetworkID]; request != nil && request.URL == clip(e.Request.URL, maxAddress) {
		request.Route = r.Number
	} else {
		remember(w.routed, e.NetworkID, r.Number)
	}
}

// reply lets the page read it from any origin, unless the rule's own headers say otherwise.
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

// allowPreflight is not to be remembered, or it would outlast its route and open the real address.
func allowPreflight(e *pausedRequest) proto.FetchFulfillRequest {
	return proto.FetchFulfillRequest{RequestID: e.RequestID, ResponseCode: http.StatusNoContent, Body: []byte{}, ResponseHeaders: corsHeaders(e).with(headerMap{
		"Access-Control-Allow-Methods": e.Request.Headers.get("access-control-request-method"),
		"Access-Control-Allow-Headers": e.Request.Headers.get("access-control-request-headers"),
		"Access-Control-Max-Age":       "0",
	})}
}

// onward keeps the page's credentials from going to another origin.
func (r Rule) onward(e *pausedRequest) proto.FetchContinueRequest {
	onward := proto.FetchContinueRequest{RequestID: e.RequestID, URL: r.To}
	if r.Body != nil {
		onward.PostData = []byte(*r.Body)
	}
	headers := maps.Clone(e.Request.Headers)
	if r.leavesOrigin(e) {
		maps.DeleteFunc(headers, func(name, value string) bool {
			return maskHeader(name, value) != value || len(secrets.InText(value)) > 0
		})
	}
	if r.changes() {
		onward.Headers = headers.with(r.Headers)
	}
	return onward
}

func (h headerMap) get(name string) string {
	for key, value := range h {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// with lays other headers over these. An empty value removes one.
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
