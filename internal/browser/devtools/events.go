package devtools

import (
	"encoding/json"
	"strings"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// On calls handle if the event is of its type.
func On[E proto.Event](event *cdp.Event, handle func(*E)) {
	var name E
	if event.Method != name.ProtoEvent() {
		return
	}
	if e := new(E); json.Unmarshal(event.Params, e) == nil {
		handle(e)
	}
}

// RequestSent has only the fields that are used, as these events are frequent and large.
type RequestSent struct {
	RequestID proto.NetworkRequestID
	FrameID   proto.PageFrameID
	Type      proto.NetworkResourceType
	// RedirectResponse is nil unless this is a later hop of the request.
	RedirectResponse *struct{}
	Request          struct {
		URL, URLFragment, Method, PostData string
		HasPostData                        bool
	}
}

// ProtoEvent names the event.
func (RequestSent) ProtoEvent() string { return "Network.requestWillBeSent" }

// ResponseReceived also has only the fields that are used.
type ResponseReceived struct {
	RequestID proto.NetworkRequestID
	FrameID   proto.PageFrameID
	Type      proto.NetworkResourceType
	Response  Response
}

// ProtoEvent names the event.
func (ResponseReceived) ProtoEvent() string { return "Network.responseReceived" }

// Response is the head of an HTTP response.
type Response struct {
	Status   int
	MIMEType string
	Headers  map[string]string
}

// LowerHeaders returns the headers under lower-case names.
func (r Response) LowerHeaders() map[string]string {
	lower := make(map[string]string, len(r.Headers))
	for name, value := range r.Headers {
		lower[strings.ToLower(name)] = value
	}
	return lower
}

// IsFetch reports whether a request is a fetch or an XMLHttpRequest.
func IsFetch(kind proto.NetworkResourceType) bool {
	return kind == proto.NetworkResourceTypeFetch || kind == proto.NetworkResourceTypeXHR
}
