package debug

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

var (
	requestTypes = strings.Fields("document fetch xhr script stylesheet image font media websocket eventsource manifest ping preflight prefetch other")
	statusFilter = lazy.Regexp(`^([1-5][0-9x]{2}|failed|pending|)$`)
)

type networkArgs struct {
	Request int    `json:"request,omitempty" jsonschema:"a number from the list: shows its headers and bodies"`
	Method  string `json:"method,omitempty"`
	Type    string `json:"type,omitempty" jsonschema:"such as document, fetch (with xhr), script or image"`
	Status  any    `json:"status,omitempty" jsonschema:"such as 404, 5xx, failed or pending"`
	logArgs
	call.InSession
}

type networkPlan struct {
	logFilter
	method, kind, status string
	request              int
}

func (s Set) networkTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_network", Description: "List the tab's requests since the page loaded, or show one with its headers and bodies. Credentials are masked.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, ReadOnly: true, OpenWorld: true, Example: `{"status": "failed"}`,
	}, planNetwork, s.network).Either("status", "string", "integer")
}

func planNetwork(_ context.Context, _ *call.Call, args networkArgs) (p networkPlan, _ call.Subject, err error) {
	p = networkPlan{request: args.Request, method: strings.TrimSpace(args.Method), kind: strings.ToLower(strings.TrimSpace(args.Type))}
	if args.Status != nil {
		p.status = strings.ToLower(strings.TrimSpace(fmt.Sprint(args.Status)))
	}
	switch {
	case p.kind != "" && !slices.Contains(requestTypes, p.kind):
		err = fault.New(fault.InvalidArgument, "type must be one of %s, not %.40q", strings.Join(requestTypes, ", "), args.Type)
	case !statusFilter().MatchString(p.status):
		err = fault.New(fault.InvalidArgument, "status must be a code such as 404, a class such as 5xx, failed or pending, not %.40q", p.status)
	default:
		p.logFilter, err = args.filter()
	}
	return p, call.Subject{}, err
}

func (p networkPlan) matches(r capture.Request) bool {
	if p.method != "" && !strings.EqualFold(p.method, r.Method) || p.kind != "" && p.kind != r.Type && (p.kind != "fetch" || r.Type != "xhr") {
		return false
	}
	switch p.status {
	case "failed":
		return r.Failed()
	case "pending":
		return r.Status == 0 && !r.Ended
	}
	return strings.HasPrefix(strconv.Itoa(r.Status), strings.TrimRight(p.status, "x"))
}

func (s Set) network(ctx context.Context, c *call.Call, p networkPlan) (*call.Result, error) {
	return s.readLog(ctx, c, func(log logReader) (*call.Result, error) {
		requests, dropped := log.view.Session.Capture.Requests(log.view.Tab)
		var entries []logEntry
		for _, r := range requests {
			if r.Number == p.request && log.mayRead(ctx, r.Page, r.Frame) {
				return log.showRequest(ctx, r, p.MaxChars), nil
			} else if p.matches(r) {
				entries = append(entries, logEntry{r.Source, r.Number, func() untrusted.Text { return requestLine(c, r, 300) }})
			}
		}
		if p.request != 0 {
			return nil, fault.New(fault.NotFound, "this tab's log has no request %d", p.request).Try("list them by leaving out request")
		}
		return log.list(ctx, "Requests", entries, p.logFilter, dropped), nil
	})
}

func requestLine(c *call.Call, r capture.Request, addressChars int) untrusted.Text {
	line := untrusted.Sprintf("%d. %s %s → ", r.Number, r.Method, maskedPiece(c, r.URL, addressChars))
	if r.Status != 0 {
		line = line.Append("%d, ", r.Status)
	}
	if r.Failure != "" {
		line = line.Append("failed: %s, ", maskedPiece(c, r.Failure, 200))
	} else if r.Status == 0 {
		line = line.Append("pending, ")
	}
	if line = line.Append("%s", r.Type); r.Cached {
		line = line.Append(", cached")
	} else if r.Ended && r.Failure == "" {
		line = line.Append(", %s, %d ms", humanize.Bytes(uint64(r.Bytes)), r.Took.Milliseconds())
	}
	if r.Route != 0 {
		line = line.Append(", route %d", r.Route)
	}
	return line
}

// showRequest gives the headers at most half of the budget, and the request's body half of the rest.
func (l logReader) showRequest(ctx context.Context, r capture.Request, budget int) *call.Result {
	head := requestLine(l.Call, r, budget/8).Append("%s%s", l.headerLines("Request", r.Sent, budget*3/16), l.headerLines("Response", r.Received, budget*3/16))
	out, room := new(call.Result).QuotePieces(head), budget-head.Size()
	quote := func(title, text string, limit int) {
		piece := masked(l.Call, text, len(text)+budget)
		if limit = max(limit, 0); len(piece) > limit {
			title += fmt.Sprintf(", the first %d of %d bytes (max_chars gives more)", limit, len(piece))
		}
		out.Say("%s:", title).Quote(capture.Truncate(piece, limit))
		room -= min(len(piece), limit)
	}
	if r.SentBody != "" {
		quote("Request body", r.SentBody, room/2)
	}
	if r.SentTruncated {
		out.Say("The request's body is over 64 KB or holds files, and was not kept whole.")
	}
	switch body, err := l.view.Session.Capture.Body(ctx, r); {
	case err != nil:
		out.Say("No response body is shown: %v.", err)
	case !l.mayRead(ctx, strings.TrimPrefix(r.URL, "blob:")):
		out.Say("No response body is shown: the policy does not allow reading that address.")
	case len(body) == 0:
		out.Say("The response body is empty.")
	case !capture.IsText(body):
		out.Say("The response body is %s of binary data.", humanize.Bytes(uint64(len(body))))
	default:
		quote("Response body", string(body), room)
	}
	return out
}

func (l logReader) headerLines(title string, headers []capture.Header, budget int) (lines untrusted.Text) {
	for i, h := range headers {
		if i == 0 {
			lines = lines.Append("\n%s headers:", title)
		}
		if lines.Size() > budget {
			return lines.Append("\n  … and %d more", len(headers)-i)
		}
		lines = lines.Append("\n  %s: %s", untrusted.Of(h.Name), maskedPiece(l.Call, h.Value, budget/4))
	}
	return lines
}
