package electron

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const maxInspectorMessage = 4 << 20 // above the largest result

var errMainEnded = errors.New("the main process has ended")

// inspector is a connection to Node's inspector. It lasts for one evaluation, because Node will not exit, and so a
// dev loop cannot restart it, while a debugger is attached.
type inspector struct {
	conn   *websocket.Conn
	lastID int
}

// direct goes through no proxy, and to no address but the one that was admitted.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func dialInspector(ctx context.Context, port uint16) (*inspector, error) {
	host := fmt.Sprint("127.0.0.1:", port)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/list", nil)
	if err != nil {
		return nil, err
	}
	response, err := direct.Do(request)
	if err != nil {
		return nil, errors.New("nothing answers there")
	}
	defer func() { _ = response.Body.Close() }()
	var targets []struct{ Type, WebSocketDebuggerURL string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&targets) != nil || len(targets) == 0 || targets[0].Type != "node" {
		return nil, errors.New("what answers there is not Node")
	}
	named, err := url.Parse(targets[0].WebSocketDebuggerURL)
	if err != nil {
		return nil, errors.New("it names no WebSocket")
	}
	address := url.URL{Scheme: "ws", Host: host, Path: named.Path}
	conn, _, err := websocket.Dial(ctx, address.String(), &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // websocket.Dial closes it
	if err != nil {
		return nil, errors.New("it refused the connection")
	}
	conn.SetReadLimit(maxInspectorMessage)
	return &inspector{conn: conn}, nil
}

// inspectorError is the inspector's error reply to one command.
type inspectorError struct{ Message string }

func (r *inspectorError) Error() string { return r.Message }

func (i *inspector) call(ctx context.Context, method string, params map[string]any, result any) error {
	i.lastID++
	err := wsjson.Write(ctx, i.conn, map[string]any{"id": i.lastID, "method": method, "params": params})
	for err == nil {
		var message struct {
			ID     int
			Method string
			Result json.RawMessage
			Error  *inspectorError
		}
		switch err = wsjson.Read(ctx, i.conn, &message); {
		case message.Method == "NodeRuntime.waitingForDisconnect":
			return errMainEnded
		case err != nil || message.ID != i.lastID:
		case message.Error != nil:
			return message.Error
		default:
			return json.Unmarshal(message.Result, result)
		}
	}
	return errMainEnded
}
