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
	// closedAddress stands for an address that the policy would not open, as a sign-in page's can hold a token.
	closedAddress = "[withheld]"
)

// Header is one line of a request's or a reply's head. Credentials in it are already masked.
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
	// SentMore says that the body is larger than SentBody, or holds files.
	SentMore bool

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

	id               proto.NetworkRequestID
	target           tab.Target
	clock            float64 // the browser's, in seconds, when it began
	protocol         string
	timing           *proto.NetworkResourceTiming
	hasWire          bool
	hasWireReply     bool
	withheld, hopped bool
}

// Failed reports whether the request got an error, or no reply.
func (r Request) Failed() bool { return r.Failure != "" || r.Status >= 400 }

// Requests returns a tab's requests, oldest first, and how many of the session's no longer fit.
func (in *Recorder) Requests(t *tab.Tab) (list []Request, dropped int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range in.requests.entries {
		if r.tab == t {
			list = append(list, *r)
		}
	}
	return list, in.requests.dropped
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
			if r := w.following(e.RequestID); r != nil {
				change(r, e)
			}
		})
	}
	on(event, "Network.requestWillBeSent", func(e *networkEvent) { w.begin(from, e) })
	on(event, "Network.requestWillBeSentExtraInfo", func(e *networkEvent) {
		if r := w.following(e.RequestID); r != nil && !r.hasWire {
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
	update("responseReceived", func(r *Request, e *networkEvent) { r.target = from; w.answer(r, e.Response) })
	update("responseReceivedExtraInfo", func(r *Request, e *networkEvent) {
		// One that comes late for the hop before has that hop's status.
		if isRedirect := e.StatusCode/100 == 3; r.Status == e.StatusCode || r.Status == 0 && (!isRedirect || !r.hopped) {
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
		// The browser gives up a reply that has no body.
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
	update("webSocketHandshakeResponseReceived", func(r *Request, e *networkEvent) { w.answer(r, e.Response); r.end(e.Timestamp) })
	update("webSocketFrameError", func(r *Request, e *networkEvent) {
		r.Failure, r.Ended = clip(e.ErrorMessage, maxHeader), true
		w.noteIfBlocked(r)
	})
}

// following returns a request whose news may be kept. One that runs on into the human's time is left as it was.
func (w *watcher) following(id proto.NetworkRequestID) *Request {
	r := w.open[id]
	if r == nil || r.withheld {
		return nil
	}
	if r.withheld = !r.Ended && w.wasHumans(r.Started, time.Now(), isShared(r.target)); r.withheld {
		return nil
	}
	return r
}

func (w *watcher) begin(from tab.Target, e *networkEvent) {
	before := w.following(e.RequestID)
	delete(w.open, e.RequestID)
	if e.RedirectResponse != nil {
		if before == nil {
			return
		}
		w.answer(before, e.RedirectResponse)
		before.end(e.Timestamp)
	}
	sent := e.Request
	if strings.HasPrefix(sent.URL, "data:") || strings.HasPrefix(sent.URL, "chrome") {
		return
	}
	r := &Request{
		Method: clip(sent.Method, 20), URL: clip(sent.URL, maxAddress), Type: strings.ToLower(cmp.Or(e.Type, "other")),
		Started: time.UnixMicro(int64(e.WallTime * 1e6)), SentBody: clip(sent.PostData, maxSentBody),
		SentMore: len(sent.PostData) > maxSentBody || sent.HasPostData && sent.PostData == "",
		id:       e.RequestID, target: from, clock: e.Timestamp, hopped: e.RedirectResponse != nil,
	}
	var kept bool
	r.Source, kept = w.source(from, r.Started, e.DocumentURL)
	if r.Type == "document" && e.FrameID == w.tab.FrameID() {
		// It belongs to the page that it brings. What a closed page posts is still that page's.
		kept = kept || !sent.HasPostData && !w.wasHumans(r.Started, r.Started, false) && w.opens(sent.URL)
		r.Page, r.Load = r.URL, r.Load+1
	}
	if !kept {
		return
	}
	if wire, ok := w.early[e.RequestID]; ok {
		sent.Headers, r.hasWire = wire, true
		delete(w.early, e.RequestID)
	}
	r.Sent, r.Number = w.headers(r.URL, sent.Headers), w.requests.next()
	r.Route = w.routed[r.id]
	delete(w.routed, r.id)
	const usualHeaders = 2000
	w.requests.add(r, len(r.URL)+len(r.SentBody)+usualHeaders)
	w.follow(r)
	remember(w.addresses, r.URL, true)
	w.archive.add(r)
}

// follow holds a request for its later events, for as long as it is in the log.
func (w *watcher) follow(r *Request) {
	if w.open[r.id] = r; r.Number%maxHeaders == 0 {
		maps.DeleteFunc(w.open, func(_ proto.NetworkRequestID, old *Request) bool { return old.Number <= w.requests.dropped })
	}
}

func (w *watcher) answer(r *Request, reply *response) {
	if reply == nil {
		return
	}
	r.Status, r.StatusText, r.MIMEType = reply.Status, clip(reply.StatusText, 100), clip(reply.MIMEType, 100)
	r.protocol, r.timing, r.Bytes = reply.Protocol, reply.Timing, max(0, int(reply.EncodedDataLength))
	r.Cached = r.Cached || reply.FromDiskCache || reply.FromPrefetchCache
	if !r.hasWireReply {
		r.Received = w.headers(r.URL, reply.Headers)
	}
	w.noteIfBlocked(r)
}

// noteIfBlocked names the cause where the browser has seen only a failure, or the gate's own reply.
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

// headers masks as it goes, so that no credential in a header is ever held.
func (w *watcher) headers(address string, given headerMap) (list []Header) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		for value := range strings.SplitSeq(given[name], "\n") {
			switch lower := strings.ToLower(name); {
			case len(list) == maxHeaders || lower == netgate.FailureHeader:
				continue
			case (lower == "location" || lower == "referer") && value != "" && !w.opens(resolve(address, value)):
				value = closedAddress
			}
			list = append(list, Header{clip(name, 200), maskHeader(name, clip(value, maxHeader))})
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
func (in *Recorder) Body(ctx context.Context, r Request) ([]byte, error) {
	in.mu.Lock()
	humans := !r.Ended && in.wasHumans(r.Started, time.Now(), isShared(r.target))
	in.mu.Unlock()
	switch {
	case r.withheld || humans:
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
