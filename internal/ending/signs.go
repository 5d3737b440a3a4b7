package ending

import (
	"slices"
	"time"
)

const (
	// drawingLag is how long after a sign has gone the page may still be drawing what it already had.
	drawingLag = 500 * time.Millisecond
	// reactionLag is how long a page takes to take a status down once the last of an answer has come.
	reactionLag = 200 * time.Millisecond
	// flicker is the longest that a sign is down while the page is only redrawn.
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
}

// history is what one sign has done since the send.
type history struct {
	up, seen bool
	went     time.Time
	// withText says that it was up beside some of the answer, and did not just give way to the first of it.
	withText bool
	// misled says that it was down while the answer went on, so that its going proves nothing.
	misled bool
}

func (h *history) observe(up, glimpsed bool, s step) {
	wasDown := h.seen && !h.up
	switch {
	case up:
		h.misled = h.misled || wasDown && h.withText && s.at.Sub(h.went) > flicker
		h.withText = h.withText || s.hasText
	case h.up, glimpsed:
		h.went = s.at
	case wasDown && s.grew:
		late := s.at.Sub(h.went) > drawingLag
		h.misled = h.misled || s.delivered.After(h.went) && s.hadText || !h.withText && (late || s.hadText)
	}
	if up && wasDown && !h.withText {
		h.misled = false // it had gone before there was an answer to mislead about
	}
	h.up, h.seen = up, h.seen || up || glimpsed
}

// returned reports whether the sign went as the answer ended.
func (h history) returned() bool { return h.seen && !h.up && !h.misled }

// signs follows how a page shows its work.
type signs struct {
	named   map[Sign]history
	changes map[string]history
	// changeEnded says that something with no telling name went just as the answer's last part came.
	changeEnded bool

	// earlyMarker and earlyBar say that the sign was up before the text was all there.
	earlyMarker, earlyBar bool
	// unmarked and unbarred say that this turn has been seen without the sign.
	unmarked, unbarred bool
}

var namedSigns = []Sign{Stop, Placeholder, Lock, State, Hint, Controls}

func (g *signs) observe(before, now Page, s step, lastText time.Time) {
	if g.named == nil {
		g.named, g.changes = map[Sign]history{}, map[string]history{}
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
	g.unmarked = g.unmarked || !marked && (now.TurnSelector != "" || s.hasText)
	g.unbarred = g.unbarred || !now.ActionBar && s.hasText
}

// observeChanges: a notice goes when its time is up, but a status goes when the last of the answer comes.
func (g *signs) observeChanges(shown []string, s step, lastText time.Time) {
	g.changeEnded = g.changeEnded && !s.grew
	cause := s.delivered
	if cause.IsZero() {
		cause = lastText
	}
	for _, name := range shown {
		h := g.changes[name]
		h.observe(true, false, s)
		g.changes[name] = h
	}
	for name, h := range g.changes {
		if !slices.Contains(shown, name) {
			g.changeEnded = g.changeEnded || h.withText && s.previous.Sub(cause) < reactionLag
			delete(g.changes, name)
		}
	}
}

func (g *signs) up(which ...Sign) bool {
	return slices.ContainsFunc(which, func(sign Sign) bool { return g.named[sign].up })
}

func (g *signs) seen(which ...Sign) bool {
	return slices.ContainsFunc(which, func(sign Sign) bool { return g.named[sign].seen })
}

// returned reports whether the page has come back from working to idle. It is sure unless all that
// shows this might also have happened at the answer's start, or by chance.
func (g *signs) returned(p Page) (idle, sure bool) {
	for _, sign := range namedSigns {
		if h := g.named[sign]; h.returned() {
			sure = sure || sign == Stop || sign == Lock || sign == State || h.withText && sign != Hint
			idle = idle || h.withText || p.EndsSentence
		}
	}
	return sure || (idle || g.changeEnded) && len(g.changes) == 0, sure
}
