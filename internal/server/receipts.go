package server

import (
	"crypto/rand"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// receiptHeader carries a request's receipt through the SDK, which gives a handler nothing else of its transport.
const receiptHeader = "Webpuppet-Receipt"

// receipts tells a call whether its reply has reached the client. It is safe for concurrent use.
type receipts struct {
	mu sync.Mutex
	// open has the requests that can still be answered, each with what to call when that is settled.
	open map[string]func(lost bool)
}

// issue marks a request. Its transport calls settle when the reply has been written, or no longer can be.
func (r *receipts) issue(header http.Header) (settle func(lost bool)) {
	id := rand.Text()
	header.Set(receiptHeader, id)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open[id] = nil
	return func(lost bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.open[id] != nil {
			r.open[id](lost)
		}
		delete(r.open, id)
	}
}

// whenSettled calls do now if the request can no longer be answered, or else when its reply is delivered or lost.
func (r *receipts) whenSettled(req *mcp.CallToolRequest, do func(lost bool)) {
	id := req.Extra.Header.Get(receiptHeader)
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, open := r.open[id]; open {
		r.open[id] = do
	} else {
		do(true)
	}
}

// track counts a reply as delivered if its request was still open when the call ended. A client may close the
// connection as soon as it has read the reply, so a later close proves nothing.
func (r *receipts) track(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		defer r.issue(request.Header)(false)
		next.ServeHTTP(w, request)
	})
}
