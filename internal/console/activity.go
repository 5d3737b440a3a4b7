package console

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
)

// maxEntriesShown bounds one call's entries, of which a long-lived page can cause any number.
const maxEntriesShown = 300

type callFilter struct{ Client, Tool, Site, Show, Since string }

func (f callFilter) matches(c audit.Call) bool {
	has := func(text, part string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(part)) }
	shown := map[string]bool{
		"":         true,
		"denied":   c.Denied || c.Blocked,
		"failed":   tone(c.Outcome) == "bad",
		"approved": slices.ContainsFunc(c.Entries, func(e audit.Entry) bool { return e.Decision == audit.Ask || strings.HasPrefix(e.Rule, "approval.") }),
		"files":    len(c.Sent)+len(c.Saved) > 0,
	}
	atSite := has(c.Site, f.Site) || slices.ContainsFunc(c.Entries, func(e audit.Entry) bool { return has(e.URL, f.Site) || has(e.Provider, f.Site) })
	return shown[f.Show] && has(c.Client, f.Client) && has(c.Tool, f.Tool) && atSite
}

type callRow struct {
	audit.Call
	Remedies []remedy
	Omitted  int
}

func (c *Console) activity(p page) {
	defer p.begin("Activity")()
	filter := callFilter{p.param("client"), p.param("tool"), p.param("site"), p.param("show"), p.param("since")}
	p.write("activity", struct {
		callFilter
		Chain chainState
	}{filter, c.chain.state(false)})
	p.flush()
	end := c.listCalls(p, filter)
	p.write("calls-end", end)
}

// listCalls writes one page of calls. Later pages count from the entry that was the newest for the first.
func (c *Console) listCalls(p page, filter callFilter) (end listEnd) {
	since, err := app.ParseDuration("since", filter.Since)
	if end.Filtered, end.Err = filter != (callFilter{}), err; err != nil {
		return end
	}
	newest, _ := strconv.ParseUint(p.param("from"), 10, 64)
	skip, _ := strconv.Atoi(p.param("skip"))
	found := 0
	for calls, err := range audit.NewestCalls(from(audit.ReadBackward(c.paths.Audit()), &newest)) {
		if end.Err = err; err != nil || p.Context().Err() != nil {
			return end
		}
		for _, call := range calls {
			if since > 0 && time.Since(call.Began) > since {
				return end
			}
			if !filter.matches(call) {
				continue
			}
			if found++; end.Shown == pageSize {
				end.Older = p.with("from", strconv.FormatUint(newest, 10), "skip", strconv.Itoa(found-1))
				return end
			} else if found > skip {
				row := callRow{call, c.remediesOf(call), max(0, len(call.Entries)-maxEntriesShown)}
				row.Entries = row.Entries[:len(row.Entries)-row.Omitted]
				p.write("call", row)
				end.Shown++
			}
		}
		p.flush()
	}
	return end
}

// from leaves out the entries after the newest. If that is zero, it sets it to the first that comes.
func from(entries iter.Seq2[audit.Entry, error], newest *uint64) iter.Seq2[audit.Entry, error] {
	return func(yield func(audit.Entry, error) bool) {
		for e, err := range entries {
			if *newest == 0 {
				*newest = e.Seq
			}
			if e.Seq <= *newest && !yield(e, err) {
				return
			}
		}
	}
}
