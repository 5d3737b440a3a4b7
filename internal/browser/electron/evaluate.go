package electron

import (
	"cmp"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

//go:embed js/main-process.js
var evaluator string

const (
	scriptTimeout = 20 * time.Second
	maxResult     = 70_000
)

// Evaluate runs JavaScript in the main process, as a console does, and returns its last value as JSON.
func (a *App) Evaluate(ctx context.Context, admission guard.Admission, source string) (json.RawMessage, error) {
	if err := admission.Check(ctx, policy.ExecuteInMain); err != nil {
		return nil, err
	}
	if a.ports.Inspector == 0 {
		return nil, fault.New(fault.NotFound, "the app was attached to without inspect_port").Try("start it with --inspect=PORT, and attach with that too")
	}
	i, err := a.awaitInspector(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = i.conn.CloseNow() }()
	limited, cancel := context.WithTimeout(ctx, scriptTimeout+time.Second)
	defer cancel()
	began := time.Now()
	result, err := i.evaluate(limited, source)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && time.Since(began) >= scriptTimeout:
		return nil, fault.New(fault.Timeout, "the script did not end within %s; what it was awaiting may still happen", scriptTimeout)
	case errors.Is(err, errMainEnded):
		return nil, fault.New(fault.BrowserCrashed, "the main process ended before the script did").Try("see webpuppet_electron_status")
	case errors.As(err, new(*inspectorError)):
		return nil, fault.New(fault.ScriptError, "the inspector refused the script").Quoting(err.Error())
	}
	return result, err
}

// awaitInspector waits for an app that is restarting.
func (a *App) awaitInspector(ctx context.Context) (*inspector, error) {
	limited, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	for failures := 0; ; {
		if a.life.Err() != nil { // another process may have its port
			<-a.finished
			return nil, a.exitError()
		}
		if a.basicStatus().State == Running {
			i, err := dialInspector(limited, a.ports.Inspector)
			if err == nil {
				return i, nil
			}
			// The inspector closes a moment before the windows do.
			if failures++; failures == 20 {
				return nil, fault.New(fault.NotFound, "the main process has no inspector at port %d: %v", a.ports.Inspector, err).
					Try("a dev command must pass --inspect=$%s to Electron, and a packaged app needs its EnableNodeCliInspectArguments fuse on", inspectorVariable)
			}
		}
		if wait.Sleep(limited, retryInterval) != nil {
			return nil, cmp.Or[error](ctx.Err(), fault.New(fault.Timeout, "the main process has not answered for %s, and the app is %s", scriptTimeout, a.basicStatus().State))
		}
	}
}

func (i *inspector) evaluate(ctx context.Context, source string) (json.RawMessage, error) {
	if err := i.call(ctx, "NodeRuntime.notifyWhenWaitingForDisconnect", map[string]any{"enabled": true}, new(any)); errors.Is(err, errMainEnded) {
		return nil, err
	}
	_, function, _ := strings.Cut(evaluator, "export ")
	quoted, _ := json.Marshal(source)
	var (
		reply   struct{ Result struct{ Value any } }
		outcome struct {
			Result   json.RawMessage
			Thrown   *string
			TooLarge int
		}
	)
	// The console's own require is the only one that reaches a main process made of ES modules.
	err := i.call(ctx, "Runtime.evaluate", map[string]any{
		"expression": fmt.Sprintf("(%s)(require, %s, %d)", function, quoted, maxResult), "includeCommandLineAPI": true,
		"awaitPromise": true, "timeout": scriptTimeout.Milliseconds(),
	}, &reply)
	switch encoded, _ := reply.Result.Value.(string); {
	case err != nil:
		return nil, err
	case json.Unmarshal([]byte(encoded), &outcome) != nil:
		return nil, fault.New(fault.ScriptError, "the main process gave no result that can be read")
	case outcome.Thrown != nil:
		return nil, fault.New(fault.ScriptError, "the script threw").Quoting(*outcome.Thrown)
	case outcome.TooLarge > 0:
		return nil, fault.New(fault.TooLarge, "the result has %d characters as JSON; the limit is 70,000", outcome.TooLarge).Try("return a part of it")
	}
	return outcome.Result, nil
}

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
