package browser

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

const (
	maxPostData = 256 << 10
	maxFeeds    = 256
	maxFeedData = 32 << 20 // over all feeds
)

// Stream is a request or a socket through which an answer could reach the page.
type Stream struct {
	ID     string
	URL    string
	Method string
	// Sent is what the page sent on it. LargeBody is set when that was too much to be shown.
	Sent      string
	LargeBody bool
	// Socket marks a WebSocket. Standing marks a feed that was open before the watch began.
	Socket, Standing bool

	Status    int
	MIMEType  string
	Challenge bool // the response was a bot check's
	Open      bool
	// Cut is the browser's name for the error that ended it, unless the page itself did.
	Cut string
	// Aborted says that the page gave the request up, or was left while it was open.
	Aborted  bool
	Chunks   int
	Began    time.Time
	LastData time.Time
	Ended    time.Time
	// Data is what has arrived. It only ever grows, unless Partial says that some was dropped.
	Data    []byte
	Partial bool
}

// Failed reports whether the request was refused or cut.
func (f Stream) Failed() bool { return f.Cut != "" || f.Status >= http.StatusBadRequest }

// Traffic records the requests for data of a tab, its frames and its workers, from the moment of
// Tab.Watch. The tab's lock guards it.
type Traffic struct {
	tab   *Tab
	feeds []*feed
	byID  map[proto.NetworkRequestID]*feed
	size  int
	// others holds the requests that are no feeds, with true for a script that is still loading.
	others map[proto.NetworkRequestID]bool
}

type feed struct {
	Stream
	host FrameHost
	// early holds what arrives while the start of the body is still being asked for.
	early   []byte
	pending bool
	length  int // as declared, or zero
	// unseen counts the bytes that a standing feed has had since the watch began, and that no event held.
	unseen int
}

// Watch starts a new record, and ends the one before.
func (t *Tab) Watch() *Traffic {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traffic = &Traffic{tab: t, byID: map[proto.NetworkRequestID]*feed{}, others: map[proto.NetworkRequestID]bool{}}
	return t.traffic
}

// Stop ends the record.
func (w *Traffic) Stop() {
	w.tab.mu.Lock()
	defer w.tab.mu.Unlock()
	if w.tab.traffic == w {
		w.tab.traffic = nil
	}
}

// Streams returns the feeds so far, oldest first. Their Data must not be written to.
func (w *Traffic) Streams() []Stream {
	w.tab.mu.Lock()
	defer w.tab.mu.Unlock()
	feeds := make([]Stream, len(w.feeds))
	for i, f := range w.feeds {
		feeds[i] = f.Stream
		feeds[i].Open = f.Open || f.pending
	}
	return feeds
}

// LoadingScripts reports whether the page waits for code, as one does that loads a part when it first draws it.
func (w *Traffic) LoadingScripts() bool {
	w.tab.mu.Lock()
	defer w.tab.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(w.others)), true)
}

type dataReceived struct {
	RequestID  proto.NetworkRequestID
	DataLength int
	Data       []byte
}

func (dataReceived) ProtoEvent() string { return "Network.dataReceived" }

func (w *Traffic) track(event *cdp.Event) {
	host := FrameHost{proto.TargetSessionID(event.SessionID)}
	on(event, func(e *requestSent) {
		switch r := e.Request; {
		case !isFetch(e.Type) && e.Type != proto.NetworkResourceTypeEventSource:
			w.others[e.RequestID] = e.Type == proto.NetworkResourceTypeScript
		case w.byID[e.RequestID] == nil:
			w.add(e.RequestID, Stream{URL: r.URL, Method: r.Method, Sent: r.PostData, LargeBody: r.HasPostData && r.PostData == ""}).host = host
		}
	})
	on(event, w.responded)
	on(event, func(e *dataReceived) { w.dataArrived(e, host) })
	on(event, func(e *proto.TargetDetachedFromTarget) {
		for id, f := range w.byID {
			if f.host.session == e.SessionID {
				w.abort(id)
			}
		}
	})
	on(event, func(e *proto.NetworkLoadingFinished) {
		if f := w.byID[e.RequestID]; f != nil && f.unseen > 0 {
			f.Standing = false // it was a long poll, and no channel
		}
		w.end(e.RequestID, "")
	})
	on(event, func(e *proto.NetworkLoadingFailed) {
		if e.Canceled {
			w.abort(e.RequestID) // no fault in itself: pages abort a stream once they have read its last event
		} else {
			w.end(e.RequestID, e.ErrorText)
		}
	})
	on(event, func(e *proto.NetworkEventSourceMessageReceived) {
		if f := w.standing(e.RequestID, false); f.Standing && f.unseen == 0 {
			w.receive(f, []byte("event: "+e.EventName+"\ndata: "+strings.ReplaceAll(e.Data, "\n", "\ndata: ")+"\n\n"))
		}
	})
	on(event, func(e *proto.PageFrameNavigated) {
		if e.Frame.ID == w.tab.FrameID() {
			for id := range w.others {
				w.others[id] = false
			}
			for id := range w.byID {
				w.abort(id)
			}
		}
	})
	w.trackSockets(event)
}

func (w *Traffic) trackSockets(event *cdp.Event) {
	on(event, func(e *proto.NetworkWebSocketCreated) { w.add(e.RequestID, Stream{URL: e.URL, Socket: true}) })
	on(event, func(e *proto.NetworkWebSocketFrameSent) {
		if f := w.standing(e.RequestID, true); len(f.Sent) < maxPostData {
			f.Sent += string(payload(e.Response))
		}
	})
	on(event, func(e *proto.NetworkWebSocketFrameReceived) {
		w.receive(w.standing(e.RequestID, true), append(payload(e.Response), '\n'))
	})
	on(event, func(e *proto.NetworkWebSocketFrameError) { w.end(e.RequestID, "the socket broke") })
	on(event, func(e *proto.NetworkWebSocketClosed) { w.end(e.RequestID, "") })
}

func payload(frame *proto.NetworkWebSocketFrame) []byte {
	const textFrame = 1
	if frame.Opcode == textFrame {
		return []byte(strings.ReplaceAll(frame.PayloadData, "\x1e", "\n")) // SignalR puts several events in a frame
	}
	data, _ := base64.StdEncoding.DecodeString(frame.PayloadData)
	return data
}

func (w *Traffic) add(id proto.NetworkRequestID, from Stream) *feed {
	from.ID, from.Open, from.Began = string(id), true, time.Now()
	if len(w.feeds) >= maxFeeds {
		w.dropOneEnded()
	}
	f := &feed{Stream: from}
	if len(w.feeds) < maxFeeds {
		w.feeds, w.byID[id] = append(w.feeds, f), f
	}
	return f
}

// dropOneEnded makes room on a page that polls. The first feeds stay: the send is among them.
func (w *Traffic) dropOneEnded() {
	for i := maxFeeds / 2; i < len(w.feeds); i++ {
		if f := w.feeds[i]; !f.Open && !f.pending {
			w.size -= len(f.Data)
			delete(w.byID, proto.NetworkRequestID(f.ID))
			w.feeds = append(w.feeds[:i], w.feeds[i+1:]...)
			return
		}
	}
}

func (w *Traffic) standing(id proto.NetworkRequestID, socket bool) *feed {
	if f := w.byID[id]; f != nil {
		return f
	}
	return w.add(id, Stream{Socket: socket, Standing: true})
}

func (w *Traffic) responded(e *responseReceived) {
	f := w.byID[e.RequestID]
	if f == nil {
		return
	}
	f.Status, f.MIMEType = e.Response.Status, e.Response.MIMEType
	headers := e.Response.headers()
	f.Challenge = headers["cf-mitigated"] == "challenge"
	if headers["content-encoding"] == "" {
		f.length, _ = strconv.Atoi(headers["content-length"])
	}
	if kind, _, _ := strings.Cut(f.MIMEType, "/"); kind == "image" || kind == "video" || kind == "audio" || kind == "font" {
		return
	}
	w.readBody(f)
}

func (w *Traffic) dataArrived(e *dataReceived, host FrameHost) {
	f := w.byID[e.RequestID]
	if _, other := w.others[e.RequestID]; f == nil && (other || len(w.feeds) >= maxFeeds) {
		return
	}
	if f == nil { // a stream that the page opened before the watch began
		f = w.standing(e.RequestID, false)
		f.host = host
		w.readBody(f)
	}
	if f.Standing && f.pending && len(e.Data) == 0 {
		f.unseen += e.DataLength
	}
	w.receive(f, e.Data)
}

func (w *Traffic) readBody(f *feed) {
	f.pending = true
	go func() {
		start, ok := w.bodySoFar(f)
		w.tab.mu.Lock()
		defer w.tab.mu.Unlock()
		if f.Method == "" { // what came before the watch belongs to earlier answers
			start = start[max(0, len(start)-f.unseen):]
		}
		f.pending, f.Partial = false, !ok
		w.store(f, append(start, f.early...))
		f.early = nil
	}()
}

// bodySoFar also makes the browser put the rest of the body into its dataReceived events.
func (w *Traffic) bodySoFar(f *feed) ([]byte, bool) {
	id, c := proto.NetworkRequestID(f.ID), w.tab.ClientIn(w.tab.life, f.host)
	var streamed struct{ BufferedData []byte }
	reply, err := c.Call(w.tab.life, "", "Network.streamResourceContent", proto.NetworkGetResponseBody{RequestID: id})
	if err == nil && json.Unmarshal(reply, &streamed) == nil {
		return streamed.BufferedData, true
	}
	whole, err := proto.NetworkGetResponseBody{RequestID: id}.Call(c) // it had already ended
	if err != nil {
		return nil, false
	}
	if whole.Base64Encoded {
		data, err := base64.StdEncoding.DecodeString(whole.Body)
		return data, err == nil
	}
	return []byte(whole.Body), true
}

func (w *Traffic) receive(f *feed, data []byte) {
	f.Chunks++
	f.LastData = time.Now()
	if f.pending {
		f.early = append(f.early, data...)
	} else {
		w.store(f, data)
	}
}

func (w *Traffic) store(f *feed, data []byte) {
	if f.Partial = f.Partial || w.size+len(data) > maxFeedData; !f.Partial {
		f.Data = append(f.Data, data...)
		w.size += len(data)
	}
	// The browser never reports the end of a reply that the page does not read, such as a receipt.
	if f.length > 0 && len(f.Data) >= f.length {
		w.end(proto.NetworkRequestID(f.ID), "")
	}
}

func (w *Traffic) abort(id proto.NetworkRequestID) {
	if f := w.byID[id]; f != nil && f.Open {
		f.Aborted = true
	}
	w.end(id, "")
}

func (w *Traffic) end(id proto.NetworkRequestID, cut string) {
	delete(w.others, id)
	if f := w.byID[id]; f != nil && f.Open {
		f.Open, f.Cut, f.Ended = false, cut, time.Now()
	}
}
