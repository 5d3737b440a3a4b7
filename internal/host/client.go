package host

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	// maxHosts bounds the hosts that one call tries, as it may be what kills them.
	maxHosts = 4
	// deliveryTimeout bounds the wait for earlier replies to reach a client that is not reading.
	deliveryTimeout = 2 * time.Second
)

// repeatable are the tools that find the run which an earlier try began, and so send nothing twice.
var repeatable = []string{"prompt", "compare", "result"}

// Client runs an app's calls at the host of its profile. It is safe for concurrent use.
type Client struct {
	app   *app.App
	place place

	joining sync.Mutex
	link    atomic.Pointer[link]
	// local says that calls run in this process: it has no use for the profile, or can have no host.
	local bool

	mu sync.Mutex
	// undelivered counts the replies with a run's last result that have yet to be settled.
	undelivered int
	settled     wait.Signal
}

// NewClient starts no host yet. build identifies the program. The caller must Close the client before the app.
func NewClient(a *app.App, build string) *Client {
	c := &Client{app: a, place: placeOf(a.Paths.Data, a.Settings.Profile, build), local: strings.TrimSpace(a.Settings.Connect) != ""}
	a.FollowRules(func() bool {
		l := c.link.Load()
		return l != nil && l.life.Err() == nil
	})
	return c
}

// All returns the tools that are listed, which are the same at the host.
func (c *Client) All() []call.Tool { return c.app.Registry.All() }

// Call runs a tool. If the host dies meanwhile, a call that is safe to repeat goes to the next.
func (c *Client) Call(ctx context.Context, client call.Client, name string, arguments json.RawMessage) call.Reply {
	tool, known := c.app.Registry.Find(name)
	onlyReads := !known || tool.Operation == policy.ReadStatus
	isRepeatable := slices.Contains(repeatable, strings.TrimPrefix(name, call.Prefix))
	if !onlyReads {
		c.awaitDeliveries(ctx) // the same prompt again, after its answer, is a new one
	}
	c.app.RefreshRules() // so that this process has any that the call is judged by
	for tried := range maxHosts {
		// A call that waits for an approval becomes a run, which webpuppet_result looks for at the host.
		l, err := c.join(ctx, !onlyReads || c.app.Policy().Decide(ctx, policy.Request{Tool: name, Operation: policy.ReadStatus}).Ask)
		if client.Repeats = tried > 0; err != nil {
			return c.app.Registry.Refuse(client, err)
		} else if l == nil {
			return c.app.Registry.Call(ctx, client, name, arguments)
		}
		reply, err := l.call(ctx, client, callParams{Tool: name, Arguments: arguments, Repeats: client.Repeats})
		if err == nil {
			c.collectOnDelivery(ctx, &reply)
			return reply
		}
		if ctx.Err() != nil {
			return c.app.Registry.Refuse(client, ctx.Err())
		}
		if errors.Is(err, errSilent) {
			return c.app.Registry.Refuse(client, c.silenceError())
		}
		if l.close(); !onlyReads && !isRepeatable {
			break
		}
	}
	hint := "it may have had its effect, so look at the page before you repeat it"
	if isRepeatable {
		hint = "the same call again finds its run, and sends nothing twice"
	}
	return c.app.Registry.Refuse(client, fault.New(fault.Interrupted, "the host process stopped during this call, and its browser with it").Try("%s", hint))
}

func (c *Client) silenceError() error {
	r, _ := c.place.read()
	return fault.New(fault.Timeout, "the host process (pid %d) has not answered for %s, so it is not known what came of this call", r.PID, answerTimeout).
		Try("if that process is ended, the next call starts another, and the same prompt sends nothing twice")
}

// join returns the link to a living host, or nil if the call is to run in this process.
func (c *Client) join(ctx context.Context, needed bool) (*link, error) {
	c.joining.Lock()
	defer c.joining.Unlock()
	last := c.link.Load()
	if c.local || last != nil && last.life.Err() == nil {
		return last, nil
	}
	if last != nil {
		last.close()
	}
	var err error
	for range maxHosts {
		var conn net.Conn
		if !needed {
			if conn, err = c.place.dial(ctx); err != nil {
				return nil, nil //nolint:nilnil // there is no host, so there is nothing that only it would know
			}
		} else if conn, err = c.place.dialOrStart(ctx, c.app.Origin); err != nil {
			break
		}
		var l *link
		log := newLogCopier(c.place.logFile(), app.LogOutput(), c.app.Settings.LogLevel())
		if l, err = newLink(ctx, conn, log, joinParams{c.app.Origin, c.app.LastGoodRules(), last != nil}); err == nil {
			c.link.Store(l)
			return l, nil
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, c.silenceError()
		}
		// Any other failure is that of a host which was just ending.
		if refusal, refused := errors.AsType[*jsonrpc.Error](err); refused && refusal.Code == codeRefused {
			return nil, fault.New(fault.InvalidArgument, "the settings no longer load: %s", refusal.Message).Try("the owner must mend that; the next call then works")
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	slog.Warn("running without a host, so other clients wait for the profile", "error", err)
	c.link.Store(nil)
	c.local = true
	return nil, nil //nolint:nilnil // as above
}

// collectOnDelivery marks runs as collected only once the client has their results. Whichever process dies before
// that, the same prompt joins its run.
func (c *Client) collectOnDelivery(ctx context.Context, reply *call.Reply) {
	runs := reply.Collects
	if len(runs) == 0 || ctx.Err() != nil {
		return
	}
	c.countUndelivered(1)
	var once sync.Once
	reply.OnSettled(func(lost bool) {
		once.Do(func() {
			go func() {
				defer c.countUndelivered(-1)
				if !lost {
					c.collect(runs)
				}
			}()
		})
	})
}

func (c *Client) collect(runs []string) {
	if l := c.link.Load(); l != nil {
		if _, err := collectMethod.call(l.life, l.session, runs); err == nil {
			return
		}
	}
	if err := c.app.Collect(context.Background(), runs); err != nil {
		slog.Error("run not marked as collected", "error", err)
	}
}

func (c *Client) countUndelivered(more int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.undelivered += more
	c.settled.Notify()
}

func (c *Client) awaitDeliveries(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	_ = c.settled.Until(ctx, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.undelivered == 0
	})
}

// ReleaseRuns is for a client that has stopped writing, as one that was killed has. Its successor may ask the same again
// while this process still waits for a reply to pass on.
func (c *Client) ReleaseRuns() {
	if l := c.link.Load(); l != nil {
		ctx, cancel := context.WithTimeout(l.life, deliveryTimeout)
		defer cancel()
		_, _ = releaseRunsMethod.call(ctx, l.session, none{})
	}
}

// Close leaves the host, where the client's runs go on.
func (c *Client) Close() {
	c.awaitDeliveries(context.Background())
	c.joining.Lock()
	defer c.joining.Unlock()
	if l := c.link.Load(); l != nil {
		l.leave()
	}
}
