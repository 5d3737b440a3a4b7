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
	// Reading says that nothing was sent: the answer may have ended long ago.
	Reading bool
	// Cadence is the longest recent gap between changes of the text since its stream ended.
	Cadence time.Duration
}

// never is the quiet needed when no amount of it would be evidence.
const never = time.Duration(1<<63 - 1)

// quietNeeded returns for how long nothing must have changed before the answer counts as whole,
// and what is being waited for. The weaker the other evidence, the longer.
func (v evidence) quietNeeded() (time.Duration, string) {
	switch {
	case v.Busy:
		return never, "the site to stop generating"
	case v.net.Open && !v.Reading:
		return never, "the answer's stream to end"
	case v.empty():
		return never, "the answer to begin"
	}
	need, what := v.siteQuiet()
	switch {
	case need == never:
	case v.net.Progress == behind && v.net.Missing < 12:
		need = max(need, 1500*time.Millisecond)
	case v.net.Progress == behind:
		need, what = max(need, 5*time.Second), "the page to draw the rest of the stream"
	case v.net.Progress != caughtUp:
		need = max(need, min(3*v.Cadence, 3*time.Second))
	}
	return need, what
}

func (v evidence) siteQuiet() (time.Duration, string) {
	const (
		steadyText = "the text to stop changing"
		marking    = "the site to mark this turn finished"
	)
	proven := v.net.Ended && v.net.Progress == caughtUp
	named := v.TurnSelector != ""
	switch {
	case v.Marker == markerHere && proven:
		return 120 * time.Millisecond, steadyText
	case v.Marker == markerHere && (v.net.Ended || v.WasBusy || v.Reading):
		return 300 * time.Millisecond, steadyText
	case v.Marker == markerHere:
		return 1500 * time.Millisecond, steadyText

	// The site has a marker and this turn lacks it: a preamble, or else a renamed marker.
	case v.Marker == markerElsewhere && !v.Reading:
		return never, marking
	case v.Reading && v.SeemsBusy:
		return 5 * time.Second, marking
	case v.Reading && v.HasMarker && !v.ActionBar:
		return 2 * time.Second, marking
	case v.Reading:
		return 600 * time.Millisecond, steadyText
	case v.HasMarker && named && v.ActionBar:
		return 3 * time.Second, marking
	case v.HasMarker && named && v.WasBusy && !v.net.Others:
		return 12 * time.Second, marking
	case v.HasMarker && named:
		return never, marking
	case v.HasMarker && !v.ActionBar:
		return max(4*time.Second, v.unmarkedQuiet(proven)), marking
	}
	return v.unmarkedQuiet(proven), steadyText
}

// unmarkedQuiet is for a site that has no finished marker, or none that is known.
func (v evidence) unmarkedQuiet(proven bool) time.Duration {
	switch {
	case v.net.Others:
		return 6 * time.Second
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
	case v.WasBusy && v.ActionBar:
		return 2 * time.Second
	case v.WasBusy || v.SeemedBusy:
		return 4 * time.Second
	}
	return 10 * time.Second
}

// unproven reports whether silence alone ended the answer.
func (v evidence) unproven() bool {
	return !v.Reading && v.Marker != markerHere && !v.net.Ended && !v.WasBusy && (!v.SeemedBusy || v.SeemsBusy)
}
