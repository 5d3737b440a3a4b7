package capture

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
)

const (
	maxSentBody = 64 << 10
	maxBody     = 2 << 20
	maxHeaders  = 100
	maxHeader   = 2000
	// withheldAddress replaces an address that the policy would not open, as a sign-in page's can contain a token.
	withheldAddress = "[withheld]"
)

// Header is one request or response header. Credentials in it are already masked.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Request is one hop of a request. Its address and body are not yet masked.
type Request struct {
	Source
	Number      int
	Method, URL string
	// Type is document, fetch, xhr, script, image or the like.
	Type           string
	Started        time.Time
	Sent, Received []Header
	SentBody       string
	// SentTruncated says that the body is larger than SentBody, or contains files.
	SentTruncated bool

	Status               int
	StatusText, MIMEType string
	Cached               bool
	// Bytes is what came over the network.
	Bytes   int
	Took    time.Duration
	Ended   bool
	Failure string
	// Route is the number of the route that answered, changed or aborted it.
	Route int

	id                   proto.NetworkRequestID
	target               tab.Target
	clock                float64 // the browser's clock at the start, in seconds
	protocol             string
	timing               *proto.NetworkResourceTiming
	hasWire              bool
	hasWireReply         bool
	withheld, redirected bool
}

// Failed reports whether the request got an error, or no reply.
func (r Request) Failed() bool { return r.Failure != "" || r.Status >= 400 }

// Requests returns a tab's requests, oldest first, and how many of the session's requests were dropped.
func (rec *Recorder) Requests(t *tab.Tab) (list []Request, dropped int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, r := range rec.requests.Entries {
		if r.tab == t {
			list = append(list, *r)
		}
	}
	return list, rec.requests.Dropped
}

type (
	headerMap map[string]string
	response  struct {
		Status                           int
		StatusText, MIMEType, Protocol   string
		Headers                          headerMap
		FromDiskCache, FromPrefetchCache bool
		EncodedDataLength                float64
		Timing                           *proto.NetworkResourceTiming
	}
	// networkEvent has the fields of all the Network events that are used.
	networkEvent struct {
		RequestID                  proto.NetworkRequestID
		FrameID                    proto.PageFrameID
		Type, DocumentURL, URL     string
		ErrorText, BlockedReason   string
		ErrorMessage               string
		CorsErrorStatus            struct{ CorsError string }
		Timestamp, WallTime        float64
		EncodedDataLength          float64
		StatusCode                 int
		Headers                    headerMap
		Response, RedirectResponse *response
		Request                    sentRequest
	}
	sentRequest struct {
		URL, URLFragment, Method, PostData string
		HasPostData                        bool
		Headers                            headerMap
	}
)

func (w *watcher) trackRequests(from tab.Target, event *cdp.Event) {
	update := func(name string, change func(*Request, *networkEvent)) {
		on(event, "Network."+name, func(e *networkEvent) {
			if r := w.tracked(e.RequestID); r != nil {
				change(r, e)
			}
		})
	}
	on(event, "Network.requestWillBeSent", func(e *networkEvent) { w.begin(from, e) })
	on(event, "Network.requestWillBeSentExtraInfo", func(e *networkEvent) {
		if r := w.tracked(e.RequestID); r != nil && !r.hasWire {
			r.Sent, r.hasWire = w.headers(r.URL, e.Headers), true
		} else if now := time.Now(); len(w.early) < maxHeaders && !w.wasPrivate(now, now) {
			w.early[e.RequestID] = e.Headers
			time.AfterFunc(5*time.Second, func() {
				w.mu.Lock()
				defer w.mu.Unlock()
				delete(w.early, e.RequestID)
			})
		}
	})
	update("responseReceived", func(r *Request, e *networkEvent) { r.target = from; w.setResponse(r, e.Response) })
	update("responseReceivedExtraInfo", func(r *Request, e *networkEvent) {
		// A late event for the previous hop has that hop's status.
		if isRedirect := e.StatusCode/100 == 3; r.Status == e.StatusCode || r.Status == 0 && (!isRedirect || !r.redirected) {
			r.Received, r.hasWireReply = w.headers(r.URL, e.Headers), true
		}
	})
	update("requestServedFromCache", func(r *Request, _ *networkEvent) { r.Cached = true })
	update("loadingFinished", func(r *Request, e *networkEvent) {
		r.Bytes, r.target = max(0, int(e.EncodedDataLength)), from
		r.end(e.Timestamp)
		w.archive.fetchBody(r)
	})
	update("loadingFailed", func(r *Request, e *networkEvent) {
		r.end(e.Timestamp)
		// The browser aborts a response that has no body.
		if r.Status == 0 || e.ErrorText != "net::ERR_ABORTED" {
			r.Failure = cmp.Or(r.Failure, strings.TrimSpace(e.ErrorText+" "+cmp.Or(e.CorsErrorStatus.CorsError, e.BlockedReason)))
		}
		w.noteIfBlocked(r)
	})

	on(event, "Network.webSocketCreated", func(e *networkEvent) {
		e.Type, e.Request = "WebSocket", sentRequest{URL: e.URL, Method: "GET"}
		e.WallTime = float64(time.Now().UnixMicro()) / 1e6
		w.begin(from, e)
	})
	update("webSocketWillSendHandshakeRequest", func(r *Request, e *networkEvent) { r.Sent, r.clock = w.headers(r.URL, e.Request.Headers), e.Timestamp })
	update("webSocketHandshakeResponseReceived", func(r *Request, e *networkEvent) { w.setResponse(r, e.Response); r.end(e.Timestamp) })
	update("webSocketFrameError", func(r *Request, e *networkEvent) {
		r.Failure, r.Ended = Truncate(e.ErrorMessage, maxHeader), true
		w.noteIfBlocked(r)
	})
}

// tracked returns a request whose events may be recorded. One that lasts into a hand-off or pause gets no more
// updates.
func (w *watcher) tracked(id proto.NetworkRequestID) *Request {
	r := w.open[id]
	if r == nil || r.withheld {
		return nil
	}
	if r.withheld = !r.Ended && w.wasSuspended(r.Started, time.Now(), isShared(r.target)); r.withheld {
		return nil
	}
	return r
}

func (w *watcher) begin(from tab.Target, e *networkEvent) {
	before := w.tracked(e.RequestID)
	delete(w.open, e.RequestID)
	if e.RedirectResponse != nil {
		if before == nil {
			return
		}
		w.setResponse(before, e.RedirectResponse)
		before.end(e.Timestamp)
	}
	sent := e.Request
	if strings.HasPrefix(sent.URL, "data:") || strings.HasPrefix(sent.URL, "chrome") {
		return
	}
	r := &Request{
		Method: Truncate(sent.Method, 20), URL: Truncate(sent.URL, maxAddress), Type: strings.ToLower(cmp.Or(e.Type, "other")),
		Started: time.UnixMicro(int64(e.WallTime * 1e6)), SentBody: Truncate(sent.PostData, maxSentBody),
		SentTruncated: len(sent.PostData) > maxSentBody || sent.HasPostData && sent.PostData == "",
		id:            e.RequestID, target: from, clock: e.Timestamp, redirected: e.RedirectResponse != nil,
	}
	var kept bool
	r.Source, kept = w.source(from, r.Started, e.DocumentURL)
	if r.Type == "document" && e.FrameID == w.tab.FrameID() {
		// A navigation belongs to the page that it loads, but what a denied page posts still belongs to that page.
		kept = kept || !sent.HasPostData && !w.wasSuspended(r.Started, r.Started, false) && w.mayOpen(sent.URL)
		r.Page, r.Load = r.URL, r.Load+1
	}
	if !kept {
		return
	}
	if wire, ok := w.early[e.RequestID]; ok {
		sent.Headers, r.hasWire = wire, true
		delete(w.early, e.RequestID)
	}
	r.Sent, r.Number = w.headers(r.URL, sent.Headers), w.requests.Count()+1
	r.Route = w.routed[r.id]
	delete(w.routed, r.id)
	const usualHeaders = 2000
	w.requests.Add(r, len(r.URL)+len(r.SentBody)+usualHeaders, maxEntries, maxLogBytes)
	w.track(r)
	putBounded(w.addresses, r.URL, true)
	w.archive.add(r)
}

// track keeps a request for its later events, for as long as it is in the log.
func (w *watcher) track(r *Request) {
	if w.open[r.id] = r; r.Number%maxHeaders == 0 {
		maps.DeleteFunc(w.open, func(_ proto.NetworkRequestID, old *Request) bool { return old.Number <= w.requests.Dropped })
	}
}

func (w *watcher) setResponse(r *Request, reply *response) {
	if reply == nil {
		return
	}
	r.Status, r.StatusText, r.MIMEType = reply.Status, Truncate(reply.StatusText, 100), Truncate(reply.MIMEType, 100)
	r.protocol, r.timing, r.Bytes = reply.Protocol, reply.Timing, max(0, int(reply.EncodedDataLength))
	r.Cached = r.Cached || reply.FromDiskCache || reply.FromPrefetchCache
	if !r.hasWireReply {
		r.Received = w.headers(r.URL, reply.Headers)
	}
	w.noteIfBlocked(r)
}

// noteIfBlocked names the cause where the browser has seen only a failure, or the network gate's reply.
func (w *watcher) noteIfBlocked(r *Request) {
	if r.Route == 0 && r.Failed() && w.tab.Refusals.Has(r.URL) {
		r.Failure, r.Status, r.StatusText, r.Received = "blocked by the policy", 0, "", nil
	}
}

func (r *Request) end(clock float64) {
	if r.Ended = true; r.clock > 0 {
		r.Took = max(0, time.Duration((clock-r.clock)*float64(time.Second)))
	}
}

// headers masks as it converts, so that no credential in a header is ever stored.
func (w *watcher) headers(address string, given headerMap) (list []Header) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		for value := range strings.SplitSeq(given[name], "\n") {
			switch lower := strings.ToLower(name); {
			case len(list) == maxHeaders || lower == netgate.FailureHeader:
				continue
			case (lower == "location" || lower == "referer") && value != "" && !w.mayOpen(resolve(address, value)):
				value = withheldAddress
			}
			list = append(list, Header{Truncate(name, 200), maskHeader(name, Truncate(value, maxHeader))})
		}
	}
	return list
}

func resolve(base, reference string) string {
	if from, err := url.Parse(base); err == nil {
		if to, err := from.Parse(reference); err == nil {
			return to.String()
		}
	}
	return reference
}

func headerValue(list []Header, name string) string {
	if i := slices.IndexFunc(list, func(h Header) bool { return strings.EqualFold(h.Name, name) }); i >= 0 {
		return list[i].Value
	}
	return ""
}

// Body returns the body of a request's reply, unmasked, or an error that says why there is none.
func (rec *Recorder) Body(ctx context.Context, r Request) ([]byte, error) {
	rec.mu.Lock()
	suspended := !r.Ended && rec.wasSuspended(r.Started, time.Now(), isShared(r.target))
	rec.mu.Unlock()
	switch {
	case r.withheld || suspended:
		return nil, errors.New("it ran on while the tab was the human's")
	case r.Status == 0 || r.Status/100 == 3 && r.Status != http.StatusNotModified || r.Status == http.StatusNoContent || r.Type == "websocket" || r.Method == http.MethodHead:
		return nil, errors.New("there is none")
	case !r.tab.MayOpen(strings.TrimPrefix(r.URL, "blob:")):
		return nil, errors.New("the policy would not open that address")
	case r.Bytes > maxBody:
		return nil, errBodyTooLarge
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	reply, err := proto.NetworkGetResponseBody{RequestID: r.id}.Call(r.tab.BackgroundClient(ctx, r.target.Host))
	switch {
	case err != nil && !r.Ended:
		return nil, errors.New("it has not ended, or the page has not read it")
	case err != nil:
		return nil, errors.New("the browser no longer has it")
	case reply.Base64Encoded && len(reply.Body) <= maxBody/3*4:
		return base64.StdEncoding.DecodeString(reply.Body)
	case len(reply.Body) > maxBody:
		return nil, errBodyTooLarge
	}
	return []byte(reply.Body), nil
}

var errBodyTooLarge = errors.New("it is larger than 2 MB")
