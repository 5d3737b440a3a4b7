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
	"github.com/webpuppet/webpuppet/internal/wait"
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
	// Sent is what the page sent. LargeBody is set when the browser omitted it for its size.
	Sent      string
	LargeBody bool
	// Socket marks a WebSocket. Preexisting marks a stream that was open before Watch.
	Socket, Preexisting bool

	Status    int
	MIMEType  string
	Challenge bool // the response was a bot challenge
	Open      bool
	// NetworkError is the browser's name for the error that ended it, unless the page itself did.
	NetworkError string
	// Aborted says that the page cancelled the request, or navigated away while it was open.
	Aborted  bool
	Chunks   int
	Began    time.Time
	LastData time.Time
	Ended    time.Time
	// Data is what has arrived. It only ever grows, unless Partial says that some was dropped.
	Data    []byte
	Partial bool
	// Arrivals has the length of Data each time that it grew.
	Arrivals []Arrival
}

// Arrival is how much of a stream had come at one time.
type Arrival struct {
	At     time.Time
	Length int
}

// DataBy returns what had arrived by a time.
func (s Stream) DataBy(at time.Time) []byte {
	for _, arrival := range slices.Backward(s.Arrivals) {
		if !arrival.At.After(at) {
			return s.Data[:arrival.Length]
		}
	}
	return nil
}

// Failed reports whether the request ended in a network error or an HTTP error.
func (s Stream) Failed() bool { return s.NetworkError != "" || s.Status >= http.StatusBadRequest }

// Recorder records the data requests of a tab, its frames and its workers. It is safe for concurrent use.
type Recorder struct {
	tab *tab.Tab
	// Stop ends the recording.
	Stop func()

	heard, ended wait.Signal

	mu      sync.Mutex
	streams []*stream
	byID    map[proto.NetworkRequestID]*stream
	size    int
	// others has the requests that are not streams. The value is true for a script that is still loading.
	others map[proto.NetworkRequestID]bool
}

type stream struct {
	Stream
	host tab.FrameHost
	// early buffers what arrives while the start of the body is being fetched.
	early   []byte
	pending bool
	length  int // Content-Length, or zero
	// unseen counts the bytes that a preexisting stream has received since Watch, in events that carried no data.
	unseen int
}

// Watch starts recording.
func Watch(t *tab.Tab) *Recorder {
	r := &Recorder{tab: t, byID: map[proto.NetworkRequestID]*stream{}, others: map[proto.NetworkRequestID]bool{}}
	r.Stop = t.Listen(r.track)
	return r
}

// Streams returns the streams so far, oldest first. Their Data must not be written to.
func (r *Recorder) Streams() []Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	streams := make([]Stream, len(r.streams))
	for i, s := range r.streams {
		streams[i] = s.Stream
		streams[i].Open = s.Open || s.pending
	}
	return streams
}

// Next returns a channel that is closed at the tab's next traffic.
func (r *Recorder) Next() <-chan struct{} { return r.heard.Changed() }

// NextEnd returns a channel that is closed when a stream next ends.
func (r *Recorder) NextEnd() <-chan struct{} { return r.ended.Changed() }

// LoadingScripts reports whether a script is still loading, as when a page loads a component lazily.
func (r *Recorder) LoadingScripts() bool {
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

func (r *Recorder) track(event *cdp.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if strings.HasPrefix(event.Method, "Network.") {
		r.heard.Notify()
	}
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
		for id, s := range r.byID {
			if s.host.Session == e.SessionID {
				r.abort(id)
			}
		}
	})
	devtools.On(event, func(e *proto.NetworkLoadingFinished) {
		if s := r.byID[e.RequestID]; s != nil && s.unseen > 0 {
			s.Preexisting = false // it was a long poll, not a persistent channel
		}
		r.end(e.RequestID, "")
	})
	devtools.On(event, func(e *proto.NetworkLoadingFailed) {
		if e.Canceled {
			r.abort(e.RequestID) // not a failure: pages abort a stream once they have read its last event
		} else {
			r.end(e.RequestID, e.ErrorText)
		}
	})
	devtools.On(event, func(e *proto.NetworkEventSourceMessageReceived) {
		if s := r.findOrAdd(e.RequestID, false); s.Preexisting && s.unseen == 0 {
			r.receive(s, []byte("event: "+e.EventName+"\ndata: "+strings.ReplaceAll(e.Data, "\n", "\ndata: ")+"\n\n"))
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

func (r *Recorder) trackSockets(event *cdp.Event) {
	devtools.On(event, func(e *proto.NetworkWebSocketCreated) { r.add(e.RequestID, Stream{URL: e.URL, Socket: true}) })
	devtools.On(event, func(e *proto.NetworkWebSocketFrameSent) {
		if s := r.findOrAdd(e.RequestID, true); len(s.Sent) < tab.MaxPostData {
			s.Sent += string(payload(e.Response))
		}
	})
	devtools.On(event, func(e *proto.NetworkWebSocketFrameReceived) {
		r.receive(r.findOrAdd(e.RequestID, true), append(payload(e.Response), '\n'))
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

func (r *Recorder) add(id proto.NetworkRequestID, from Stream) *stream {
	from.ID, from.Open, from.Began = string(id), true, time.Now()
	if len(r.streams) >= maxStreams {
		r.dropOneEnded()
	}
	s := &stream{Stream: from}
	if len(r.streams) < maxStreams {
		r.streams, r.byID[id] = append(r.streams, s), s
	}
	return s
}

// dropOneEnded makes room on a page that polls. The first streams stay, as one of them sent the prompt.
func (r *Recorder) dropOneEnded() {
	for i := maxStreams / 2; i < len(r.streams); i++ {
		if s := r.streams[i]; !s.Open && !s.pending {
			r.size -= len(s.Data)
			delete(r.byID, proto.NetworkRequestID(s.ID))
			r.streams = append(r.streams[:i], r.streams[i+1:]...)
			return
		}
	}
}

func (r *Recorder) findOrAdd(id proto.NetworkRequestID, socket bool) *stream {
	if s := r.byID[id]; s != nil {
		return s
	}
	return r.add(id, Stream{Socket: socket, Preexisting: true})
}

func (r *Recorder) responded(e *devtools.ResponseReceived) {
	s := r.byID[e.RequestID]
	if s == nil {
		return
	}
	s.Status, s.MIMEType = e.Response.Status, e.Response.MIMEType
	headers := e.Response.LowerHeaders()
	s.Challenge = headers["cf-mitigated"] == "challenge"
	if headers["content-encoding"] == "" {
		s.length, _ = strconv.Atoi(headers["content-length"])
	}
	if kind, _, _ := strings.Cut(s.MIMEType, "/"); kind == "image" || kind == "video" || kind == "audio" || kind == "font" {
		return
	}
	r.readBody(s)
}

func (r *Recorder) dataArrived(e *dataReceived, host tab.FrameHost) {
	s := r.byID[e.RequestID]
	if _, other := r.others[e.RequestID]; s == nil && (other || len(r.streams) >= maxStreams) {
		return
	}
	if s == nil { // a stream that the page opened before the watch began
		s = r.findOrAdd(e.RequestID, false)
		s.host = host
		r.readBody(s)
	}
	if s.Preexisting && s.pending && len(e.Data) == 0 {
		s.unseen += e.DataLength
	}
	r.receive(s, e.Data)
}

func (r *Recorder) readBody(s *stream) {
	s.pending = true
	go func() {
		start, ok := r.bodySoFar(s)
		r.mu.Lock()
		defer r.mu.Unlock()
		if s.Method == "" { // what came before the watch belongs to earlier answers
			start = start[max(0, len(start)-s.unseen):]
		}
		s.pending, s.Partial = false, !ok
		r.store(s, append(start, s.early...))
		s.early = nil
	}()
}

// bodySoFar also makes the browser put the rest of the body into its dataReceived events.
func (r *Recorder) bodySoFar(s *stream) ([]byte, bool) {
	id, c := proto.NetworkRequestID(s.ID), r.tab.ClientIn(r.tab.Life(), s.host)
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

func (r *Recorder) receive(s *stream, data []byte) {
	s.Chunks++
	s.LastData = time.Now()
	if s.pending {
		s.early = append(s.early, data...)
	} else {
		r.store(s, data)
	}
}

func (r *Recorder) store(s *stream, data []byte) {
	if s.Partial = s.Partial || r.size+len(data) > maxStreamData; !s.Partial {
		s.Data = append(s.Data, data...)
		s.Arrivals = append(s.Arrivals, Arrival{time.Now(), len(s.Data)})
		r.size += len(data)
	}
	// The browser never reports the end of a reply that the page does not read, such as a receipt.
	if s.length > 0 && len(s.Data) >= s.length {
		r.end(proto.NetworkRequestID(s.ID), "")
	}
}

func (r *Recorder) abort(id proto.NetworkRequestID) {
	if s := r.byID[id]; s != nil && s.Open {
		s.Aborted = true
	}
	r.end(id, "")
}

func (r *Recorder) end(id proto.NetworkRequestID, networkError string) {
	delete(r.others, id)
	if s := r.byID[id]; s != nil && s.Open {
		s.Open, s.NetworkError, s.Ended = false, networkError, time.Now()
		r.ended.Notify()
	}
}
