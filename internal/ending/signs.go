package ending

import (
	"slices"
	"time"
)

const (
	// renderLag is how long after a sign has gone the page may still be rendering what it already had.
	renderLag = 500 * time.Millisecond
	// reactionLag is how long a page takes to remove a status once the last of an answer has come.
	reactionLag = 200 * time.Millisecond
	// flicker is the longest that a sign disappears while the page is only rendered again.
	flicker = 100 * time.Millisecond
	// A few characters may follow a true end: a citation's number, or the last frame of typing.
	strayChars = 3
)

// step is what changed between two observations.
type step struct {
	at, previous time.Time
	// hasText and hadText are about this observation and the one before. grew says that text was added.
	hasText, hadText, grew bool
	// delivered is when any stream or socket last had data.
	delivered time.Time
	// onlyExtras says that the answer so far has no words.
	onlyExtras bool
	// arrivedBy reports whether the end of the page's text is in what a stream had brought by then.
	arrivedBy func(time.Time) bool
}

// history is what one sign has done since the send.
type history struct {
	showing, seen bool
	disappeared   time.Time
	// withText says that it showed together with some of the answer, and was not just replaced by the first text.
	withText bool
	// unreliable says that it was absent while the answer went on, so that its disappearance proves nothing.
	unreliable bool
	// lateExtra says the same of a picture or a file, until words show that the page was only slow to draw.
	lateExtra bool
}

func (h *history) observe(showing, glimpsed bool, s step) {
	wasAbsent := h.seen && !h.showing
	switch {
	case showing:
		h.unreliable = h.unreliable || wasAbsent && h.withText && s.at.Sub(h.disappeared) > flicker
		h.withText = h.withText || s.hasText
	case h.showing, glimpsed:
		h.disappeared = s.at
	case wasAbsent && s.grew && !h.unreliable:
		late := s.at.Sub(h.disappeared) > renderLag
		wentOn := h.lateExtra || s.delivered.After(h.disappeared) && s.hadText || !h.withText && (late || s.hadText)
		h.lateExtra, h.unreliable = wentOn && s.onlyExtras, wentOn && !s.onlyExtras && !s.arrivedBy(h.disappeared)
	}
	if showing && wasAbsent && !h.withText {
		h.unreliable, h.lateExtra = false, false // it had gone before there was an answer to mislead about
	}
	h.showing, h.seen = showing, h.seen || showing || glimpsed
}

// backToIdle reports whether the sign disappeared as the answer ended.
func (h history) backToIdle() bool { return h.seen && !h.showing && !h.unreliable && !h.lateExtra }

// signs tracks how a page shows that it is working.
type signs struct {
	named   map[Sign]history
	changes map[string]bool // whether each has shown together with some of the answer
	// changeEnded says that something with no meaningful name disappeared just as the answer's last part came.
	changeEnded bool

	// earlyMarker and earlyBar say that the marker or action bar showed before the text was all there.
	earlyMarker, earlyBar bool
	// seenWithoutMarker and seenWithoutBar say that this turn has been seen without them.
	seenWithoutMarker, seenWithoutBar bool
}

var namedSigns = []Sign{Stop, Placeholder, Lock, State, Hint, Controls}

func (g *signs) observe(before, now Page, s step, lastText time.Time) {
	if g.named == nil {
		g.named, g.changes = map[Sign]history{}, map[string]bool{}
	}
	for _, sign := range namedSigns {
		h := g.named[sign]
		h.observe(slices.Contains(now.Signs, sign), slices.Contains(now.Glimpsed, sign), s)
		g.named[sign] = h
	}
	g.observeChanges(now.Changes, s, lastText)

	marked := now.Marker == MarkerHere
	g.earlyMarker = g.earlyMarker || marked && (!s.hasText || s.grew && before.Marker == MarkerHere)
	g.earlyBar = g.earlyBar || now.ActionBar && (!s.hasText || s.grew && before.ActionBar)
	g.seenWithoutMarker = g.seenWithoutMarker || !marked && (now.TurnSelector != "" || s.hasText)
	g.seenWithoutBar = g.seenWithoutBar || !now.ActionBar && s.hasText
}

// observeChanges sets changeEnded. A notice disappears on a timer, but a status does when the last of the answer comes.
func (g *signs) observeChanges(shown []string, s step, lastText time.Time) {
	g.changeEnded = g.changeEnded && !s.grew
	cause := s.delivered
	if cause.IsZero() {
		cause = lastText
	}
	for _, name := range shown {
		g.changes[name] = g.changes[name] || s.hasText
	}
	for name, withText := range g.changes {
		if !slices.Contains(shown, name) {
			g.changeEnded = g.changeEnded || withText && s.previous.Sub(cause) < reactionLag
			delete(g.changes, name)
		}
	}
}

func (g *signs) showing(which ...Sign) bool {
	return slices.ContainsFunc(which, func(sign Sign) bool { return g.named[sign].showing })
}

// backToIdle reports whether the page has gone back from working to idle. It is sure unless all of the evidence might
// also have occurred at the answer's start, or by chance.
func (g *signs) backToIdle(p Page) (idle, sure bool) {
	for _, sign := range namedSigns {
		if h := g.named[sign]; h.backToIdle() {
			sure = sure || sign == Stop || sign == Lock || sign == State || h.withText && sign != Hint
			idle = idle || h.withText || p.EndsSentence
		}
	}
	return sure || (idle || g.changeEnded) && len(g.changes) == 0, sure
}
