package adapter

import "time"

// look is what the page shows of one exchange, as its script reports it.
type look struct {
	// Anchored says that the prompt's own turn is on the page.
	Anchored bool
	Chars    int
	Extras   int // pictures and documents
	Digest   string
	// Head, Tail and LastPiece are skeletons of the answer's start, its end and its last text node.
	Head, Tail, LastPiece string
	EndsInProse           bool

	Busy      bool // the site says so
	SeemsBusy bool // class names, or controls that look unlike the idle page's
	Marker    marker
	ActionBar bool
	Error     string

	TurnSelector, BodySelector string
}

func (l look) empty() bool { return l.Chars == 0 && l.Extras == 0 }

// marker says where the manifest's finished marker is.
type marker string

const (
	markerHere      marker = "here"
	markerElsewhere marker = "elsewhere" // on earlier turns, so the selector still works
)

// evidence is everything that bears on whether an answer is whole.
type evidence struct {
	look
	net network
	// HasMarker says that the manifest names a finished marker.
	HasMarker bool
	// WasBusy and SeemedBusy say that the sign was up at some time since the send.
	WasBusy, SeemedBusy bool
	// Lapsed says that the busy sign went and came back, so that its going proves nothing.
	Lapsed bool
	// EarlyMarker and EarlyBar say that the sign was up before the text was all there, and so proves nothing.
	EarlyMarker, EarlyBar bool
	// SeenUnmarked and SeenUnbarred say that this turn has been seen without the sign. If not, it may have
	// been up from the start, which matters where no request's end can bear it out.
	SeenUnmarked, SeenUnbarred bool
	// Reading says that nothing was sent: the answer may have ended long ago. Recovering says
	// that it was unfinished when last seen.
	Reading, Recovering bool
	// Cadence is the longest recent gap between changes of the text since its stream ended.
	Cadence time.Duration
}

// never is the quiet needed when no amount of it would be evidence.
const never = time.Duration(1<<63 - 1)

const (
	steadyText = "the text to stop changing"
	marking    = "the site to mark this turn finished"
	streamEnd  = "the answer's stream to end"
)

// see takes in a new look.
func (v *evidence) see(now look) {
	// A few characters may follow a true end: a citation's number, or the last frame of typing.
	grew := now.Chars > v.Chars+3
	v.EarlyMarker = v.EarlyMarker || now.Marker == markerHere && (now.empty() || grew && v.Marker == markerHere)
	v.EarlyBar = v.EarlyBar || now.ActionBar && (now.empty() || grew && v.ActionBar)
	v.SeenUnmarked = v.SeenUnmarked || now.Marker != markerHere && (now.TurnSelector != "" || !now.empty())
	v.SeenUnbarred = v.SeenUnbarred || !now.ActionBar && !now.empty()
	v.Lapsed = v.Lapsed || now.Busy && v.WasBusy && !v.Busy
	v.WasBusy, v.SeemedBusy = v.WasBusy || now.Busy, v.SeemedBusy || now.SeemsBusy
	v.look = now
}

func (v evidence) marked() bool {
	return v.Marker == markerHere && !v.EarlyMarker && (v.SeenUnmarked || !v.net.Listening)
}

func (v evidence) barred() bool {
	return v.ActionBar && !v.EarlyBar && (v.SeenUnbarred || !v.net.Listening)
}

// proven says that the page has drawn the end of a stream that has ended.
func (v evidence) proven() bool { return v.net.Ended && v.net.Progress == caughtUp }

// failed says that the answer's request failed. A page that is only read makes many that do not matter.
func (v evidence) failed() bool { return v.net.failed() && (!v.Reading || v.net.Known) }

// quietNeeded returns for how long nothing must have changed before the answer counts as whole,
// and what is being waited for. The weaker the other evidence, the longer.
func (v evidence) quietNeeded() (time.Duration, string) {
	switch {
	case v.Busy:
		return never, "the site to stop generating"
	case v.net.Open && (!v.Reading || v.net.Known):
		return never, streamEnd
	case v.empty():
		return never, "the answer to begin"
	}
	need, what := v.siteQuiet()
	if v.Reading {
		need, what = v.readingQuiet()
	} else if other := v.otherStreamQuiet(); other > need {
		need, what = other, streamEnd
	}
	switch {
	case need == never:
	case v.net.Progress == behind && v.net.Missing < 12:
		need = max(need, 1500*time.Millisecond)
	case v.net.Progress == behind:
		need, what = max(need, 5*time.Second), "the page to draw the rest of the stream"
	case v.net.Progress != caughtUp || !v.marked():
		need = max(need, min(3*v.Cadence, 3*time.Second))
	}
	return need, what
}

// otherStreamQuiet is for an open stream that may bring more of the answer, or only notifications.
func (v evidence) otherStreamQuiet() time.Duration {
	switch {
	case v.net.MidAnswer && v.marked():
		return 10 * time.Second
	case v.net.MidAnswer:
		return 30 * time.Second
	case v.net.Lingering && !v.marked():
		return 3 * time.Second
	case !v.net.MayBeOpen, v.marked() && v.net.Ended, v.net.SaidDone:
		return 0
	case v.marked():
		return 3 * time.Second
	case v.net.Ended:
		return 20 * time.Second
	}
	return never
}

func (v evidence) siteQuiet() (time.Duration, string) {
	// The site's own turn was recognised, so the lack of its marker means something.
	expected := v.HasMarker && v.TurnSelector != ""
	switch {
	case v.marked() && v.proven():
		return 120 * time.Millisecond, steadyText
	case v.marked() && (v.net.Ended || v.WasBusy && !v.net.Listening):
		return 250 * time.Millisecond, steadyText
	case v.marked():
		return 1500 * time.Millisecond, steadyText

	// A marker that came early leaves the stream as the only witness.
	case v.Marker == markerHere && v.proven() && v.net.SaidDone:
		return 250 * time.Millisecond, steadyText
	case v.Marker == markerHere && v.net.Ended:
		return 2 * time.Second, steadyText
	case v.Marker == markerHere && v.net.Listening:
		return 15 * time.Second, streamEnd
	case v.Marker == markerHere:
		return 5 * time.Second, steadyText

	// The site has a marker and this turn lacks it: a preamble or a cut, or else a renamed marker.
	case v.Marker == markerElsewhere:
		return never, marking
	case expected && v.barred() && v.net.Ended:
		return 3 * time.Second, marking
	case expected && v.barred():
		return 8 * time.Second, marking
	case expected && v.net.SaidDone && !v.net.Others:
		return 12 * time.Second, marking
	case expected:
		return never, marking
	case v.HasMarker && !v.barred() && !v.net.SaidDone:
		return max(4*time.Second, v.unmarkedQuiet()), marking
	}
	return v.unmarkedQuiet(), steadyText
}

// readingQuiet is for a conversation that was opened to be read.
func (v evidence) readingQuiet() (time.Duration, string) {
	streaming := v.net.Open || v.net.MayBeOpen
	expected := v.HasMarker && v.TurnSelector != ""
	switch {
	case v.marked() && !v.net.Open:
		return 300 * time.Millisecond, steadyText
	case v.Marker == markerHere:
		return 3 * time.Second, steadyText
	case expected && !v.barred() && (v.Recovering || streaming || v.Marker == markerElsewhere):
		return never, marking
	case v.SeemsBusy, streaming && !v.barred():
		return 5 * time.Second, marking
	case (v.HasMarker || v.Recovering) && !v.barred():
		return 2 * time.Second, marking
	}
	return 600 * time.Millisecond, steadyText
}

// unmarkedQuiet is for a site that has no finished marker, or none that is known.
func (v evidence) unmarkedQuiet() time.Duration {
	proven := v.proven()
	switch {
	case v.net.Others:
		return 6 * time.Second
	case proven && !v.net.SaidDone && !v.barred(): // another request may follow with the rest
		return 1500 * time.Millisecond
	case proven && v.WasBusy:
		return 200 * time.Millisecond
	case proven:
		return 700 * time.Millisecond
	case v.net.Ended && v.SeemsBusy && !v.WasBusy:
		return 4 * time.Second
	case v.net.Ended && (v.WasBusy || v.SeemedBusy):
		return 1200 * time.Millisecond
	case v.net.Ended:
		return 2 * time.Second
	// Over a socket nothing ends, and a silence may be the model's.
	case v.SeemsBusy && !v.WasBusy:
		return 30 * time.Second
	case v.Lapsed && !v.barred():
		return 15 * time.Second
	case v.WasBusy && v.barred():
		return 2 * time.Second
	case (v.WasBusy || v.SeemedBusy) && (v.barred() || !v.net.Listening):
		return 4 * time.Second
	}
	return 10 * time.Second
}

// unproven reports whether silence alone ended the answer.
func (v evidence) unproven() bool {
	if v.Reading || v.marked() || v.net.Ended {
		return false
	}
	return v.EarlyMarker || v.net.MidAnswer || !v.WasBusy && (!v.SeemedBusy || v.SeemsBusy)
}
