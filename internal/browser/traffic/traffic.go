// Package traffic records the requests and sockets through which an answer could reach a page.
package traffic

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
)

const (
	maxStreams    = 256
	maxStreamData = 32 << 20 // over all streams
)

// Stream is a request or a socket through which an answer could reach the page.
type Stream struct {
	ID     string
	URL    string
	Method string
	// Sent is what the page sent on it. LargeBody is set when that was too much to be shown.
	Sent      string
	LargeBody bool
	// Socket marks a WebSocket. Standing marks a stream that was open before the watch began.
	Socket, Preexisting bool

	Status    int
	MIMEType  string
	Challenge bool // the response was a bot check's
	Open      bool
	// NetworkError is the browser's name for the error that ended it, unless the page itself did.
	NetworkError string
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
func (f Stream) Failed() bool { return f.NetworkError != "" || f.Status >= http.StatusBadRequest }

// Record records the requests for data of a tab, its frames and its workers. It is safe for concurrent use.
type Record struct {
	tab *tab.Tab
	// Stop ends the record.
	Stop func()

	mu      sync.Mutex
	streams []*stream
	byID    map[proto.NetworkRequestID]*stream
	size    int
	// others holds the requests that are no streams, with true for a script that is still loading.
	others map[proto.NetworkRequestID]bool
}

type stream struct {
	Stream
	host tab.FrameHost
	// early holds what arrives while the start of the body is still being asked for.
	early   []byte
	pending bool
	length  int // as declared, or zero
	// unseen counts the bytes that a standing stream has had since the watch began, and that no event held.
	unseen int
}

// Watch starts a record.
func Watch(t *tab.Tab) *Record {
	r := &Record{tab: t, byID: map[proto.NetworkRequestID]*stream{}, others: map[proto.NetworkRequestID]bool{}}
	r.Stop = t.Listen(r.track)
	return r
}

// Streams returns the streams so far, oldest first. Their Data must not be written to.
func (r *Record) Streams() []Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	streams := make([]Stream, len(r.streams))
	for i, f := range r.streams {
		streams[i] = f.Stream
		streams[i].Open = f.Open || f.pending
	}
	return streams
}

// LoadingScripts reports whether the page waits for code, as one does that loads a part when it first draws it.
func (r *Record) LoadingScripts() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(r.others)), true)
}

type dataReceived struct {
	RequestID  proto.NetworkRequestID
	DataLength int
	Data       []byte
}

func (dataReceived) ProtoEvent() string { return "Network.dataReceived" }

func (r *Record) track(event *cdp.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	host := tab.HostOfEvent(event)
	devtools.On(event, func(e *devtools.RequestSent) {
		switch request := e.Request; {
		case !devtools.IsFetch(e.Type) && e.Type != proto.NetworkResourceTypeEventSource:
			r.others[e.RequestID] = e.Type == proto.NetworkResourceTypeScript
		case r.byID[e.RequestID] == nil:
			r.add(e.RequestID, Stream{URL: request.URL, Method: request.Method, Sent: request.PostData, LargeBody: request.HasPostData && request.PostData == ""}).host = host
		}
	})
	devtools.On(event, r.responded)
	devtools.On(event, func(e *dataReceived) { r.dataArrived(e, host) })
	devtools.On(event, func(e *proto.TargetDetachedFromTarget) {
		for id, f := range r.byID {
			if f.host.Session == e.SessionID {
				r.abort(id)
			}
		}
	})
	devtools.On(event, func(e *proto.NetworkLoadingFinished) {
		if f := r.byID[e.RequestID]; f != nil && f.unseen > 0 {
			f.Preexisting = false // it was a long poll, and no channel
		}
		r.end(e.RequestID, "")
	})
	devtools.On(event, func(e *proto.NetworkLoadingFailed) {
		if e.Canceled {
			r.abort(e.RequestID) // no fault in itself: pages abort a stream once they have read its last event
		} else {
			r.end(e.RequestID, e.ErrorText)
		}
	})
	devtools.On(event, func(e *proto.NetworkEventSourceMessageReceived) {
		if f := r.standing(e.RequestID, false); f.Preexisting && f.unseen == 0 {
			r.receive(f, []byte("event: "+e.EventName+"\ndata: "+strings.ReplaceAll(e.Data, "\n", "\ndata: ")+"\n\n"))
		}
	})
	devtools.On(event, func(e *proto.PageFrameNavigated) {
		if e.Frame.ID == r.tab.FrameID() {
			for id := range r.others {
				r.others[id] = false
			}
			for id := range r.byID {
				r.abort(id)
			}
		}
	})
	r.trackSockets(event)
}

func (r *Record) trackSockets(event *cdp.Event) {
	devtools.On(event, func(e *proto.NetworkWebSocketCreated) { r.add(e.RequestID, Stream{URL: e.URL, Socket: true}) })
	devtools.On(event, func(e *proto.NetworkWebSocketFrameSent) {
		if f := r.standing(e.RequestID, true); len(f.Sent) < tab.MaxPostData {
			f.Sent += string(payload(e.Response))
		}
	})
	devtools.On(event, func(e *proto.NetworkWebSocketFrameReceived) {
		r.receive(r.standing(e.RequestID, true), append(payload(e.Response), '\n'))
	})
	devtools.On(event, func(e *proto.NetworkWebSocketFrameError) { r.end(e.RequestID, "the socket broke") })
	devtools.On(event, func(e *proto.NetworkWebSocketClosed) { r.end(e.RequestID, "") })
}

func payload(frame *proto.NetworkWebSocketFrame) []byte {
	const textFrame = 1
	if frame.Opcode == textFrame {
		return []byte(strings.ReplaceAll(frame.PayloadData, "\x1e", "\n")) // SignalR puts several events in a frame
	}
	data, _ := base64.StdEncoding.DecodeString(frame.PayloadData)
	return data
}

func (r *Record) add(id proto.NetworkRequestID, from Stream) *stream {
	from.ID, from.Open, from.Began = string(id), true, time.Now()
	if len(r.streams) >= maxStreams {
		r.dropOneEnded()
	}
	f := &stream{Stream: from}
	if len(r.streams) < maxStreams {
		r.streams, r.byID[id] = append(r.streams, f), f
	}
	return f
}

// dropOneEnded makes room on a page that polls. The first streams stay: the send is among them.
func (r *Record) dropOneEnded() {
	for i := maxStreams / 2; i < len(r.streams); i++ {
		if f := r.streams[i]; !f.Open && !f.pending {
			r.size -= len(f.Data)
			delete(r.byID, proto.NetworkRequestID(f.ID))
			r.streams = append(r.streams[:i], r.streams[i+1:]...)
			return
		}
	}
}

func (r *Record) standing(id proto.NetworkRequestID, socket bool) *stream {
	if f := r.byID[id]; f != nil {
		return f
	}
	return r.add(id, Stream{Socket: socket, Preexisting: true})
}

func (r *Record) responded(e *devtools.ResponseReceived) {
	f := r.byID[e.RequestID]
	if f == nil {
		return
	}
	f.Status, f.MIMEType = e.Response.Status, e.Response.MIMEType
	headers := e.Response.LowerHeaders()
	f.Challenge = headers["cf-mitigated"] == "challenge"
	if headers["content-encoding"] == "" {
		f.length, _ = strconv.Atoi(headers["content-length"])
	}
	if kind, _, _ := strings.Cut(f.MIMEType, "/"); kind == "image" || kind == "video" || kind == "audio" || kind == "font" {
		return
	}
	r.readBody(f)
}

func (r *Record) dataArrived(e *dataReceived, host tab.FrameHost) {
	f := r.byID[e.RequestID]
	if _, other := r.others[e.RequestID]; f == nil && (other || len(r.streams) >= maxStreams) {
		return
	}
	if f == nil { // a stream that the page opened before the watch began
		f = r.standing(e.RequestID, false)
		f.host = host
		r.readBody(f)
	}
	if f.Preexisting && f.pending && len(e.Data) == 0 {
		f.unseen += e.DataLength
	}
	r.receive(f, e.Data)
}

func (r *Record) readBody(f *stream) {
	f.pending = true
	go func() {
		start, ok := r.bodySoFar(f)
		r.mu.Lock()
		defer r.mu.Unlock()
		if f.Method == "" { // what came before the watch belongs to earlier answers
			start = start[max(0, len(start)-f.unseen):]
		}
		f.pending, f.Partial = false, !ok
		r.store(f, append(start, f.early...))
		f.early = nil
	}()
}

// bodySoFar also makes the browser put the rest of the body into its dataReceived events.
func (r *Record) bodySoFar(f *stream) ([]byte, bool) {
	id, c := proto.NetworkRequestID(f.ID), r.tab.ClientIn(r.tab.Life(), f.host)
	var streamed struct{ BufferedData []byte }
	reply, err := c.Call(r.tab.Life(), "", "Network.streamResourceContent", proto.NetworkGetResponseBody{RequestID: id})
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

func (r *Record) receive(f *stream, data []byte) {
	f.Chunks++
	f.LastData = time.Now()
	if f.pending {
		f.early = append(f.early, data...)
	} else {
		r.store(f, data)
	}
}

func (r *Record) store(f *stream, data []byte) {
	if f.Partial = f.Partial || r.size+len(data) > maxStreamData; !f.Partial {
		f.Data = append(f.Data, data...)
		r.size += len(data)
	}
	// The browser never reports the end of a reply that the page does not read, such as a receipt.
	if f.length > 0 && len(f.Data) >= f.length {
		r.end(proto.NetworkRequestID(f.ID), "")
	}
}

func (r *Record) abort(id proto.NetworkRequestID) {
	if f := r.byID[id]; f != nil && f.Open {
		f.Aborted = true
	}
	r.end(id, "")
}

func (r *Record) end(id proto.NetworkRequestID, cut string) {
	delete(r.others, id)
	if f := r.byID[id]; f != nil && f.Open {
		f.Open, f.NetworkError, f.Ended = false, cut, time.Now()
	}
}
