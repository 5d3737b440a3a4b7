package devtools

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/cdp"
)

// scripted answers each command with the messages that its method names, and then ends if the last is empty.
type scripted struct {
	replies map[string][]string
	due     chan string
}

func (s scripted) Send(command []byte) error {
	var request cdp.Request
	err := json.Unmarshal(command, &request)
	for _, reply := range s.replies[request.Method] {
		if len(reply) > 0 && reply[0] == ',' {
			reply = fmt.Sprintf(`{"id":%d%s}`, request.ID, reply)
		}
		s.due <- reply
	}
	return err
}

func (s scripted) Read() ([]byte, error) {
	if reply := <-s.due; reply != "" {
		return []byte(reply), nil
	}
	return nil, io.EOF
}

func (scripted) Close() error { return nil }

func TestTheClientMatchesRepliesAndEndsCleanly(t *testing.T) {
	for name, last := range map[string]string{"closed": "", "not JSON": "{", "no message": `{"id":"one"}`} {
		t.Run(name, func(t *testing.T) {
			client := NewClient(scripted{due: make(chan string, 8), replies: map[string][]string{
				"ok":     {`{"id":999,"result":{}}`, `{"method":"Page.event","sessionId":"s","params":{"a":"\ud800"}}`, `,"result":{"value":1}`},
				"refuse": {`,"error":{"code":-32000,"message":"No node"}`},
				"last":   {`,"result":{}`, last},
			}})
			var events []string
			go client.Receive(func(e *cdp.Event) { events = append(events, e.SessionID+" "+e.Method+" "+string(e.Params)) })
			call := func(method string) (string, error) {
				reply, err := Link{Ctx: t.Context(), Life: t.Context(), Client: client, Timeout: time.Minute}.Call(t.Context(), "", method, nil)
				return string(reply), err
			}
			if reply, err := call("ok"); reply != `{"value":1}` || err != nil || fmt.Sprint(events) != `[s Page.event {"a":"\ud800"}]` {
				t.Errorf("got %s, %v, after %q", reply, err, events)
			}
			if _, err := call("refuse"); !errors.As(err, new(*ProtocolError)) || err.Error() != "refuse: No node" {
				t.Errorf("got %v", err)
			}
			if _, err := call("last"); err != nil {
				t.Errorf("the last reply was lost: %v", err)
			}
			if _, err := call("unanswered"); !errors.Is(err, ErrCrashed) {
				t.Errorf("got %v", err)
			}
		})
	}
}
