package ending

import "time"

// doubt is why an answer cannot be called whole. The zero value means that its end is proved.
type doubt struct {
	about string
	// timeout is the silence after which the answer is unconfirmed.
	timeout time.Duration
}

const (
	never = time.Duration(1<<63 - 1)
	// The more reason there is to expect more, the longer a silence is waited out.
	shortTimeout  = 10 * time.Second
	mediumTimeout = 25 * time.Second
	longTimeout   = 2 * time.Minute

	streamEnd = "the answer's stream to end"
	marking   = "the site to mark this turn finished"
	idlePage  = "the page to stop showing that it is working"
	anySign   = "any sign that the answer has ended"
)

// marked reports whether the manifest's marker was seen to appear on this turn, or is confirmed by the stream's end.
func (j *Judge) marked() bool {
	return j.Page.Marker == MarkerHere && !j.signs.earlyMarker && (j.signs.seenWithoutMarker || j.Traffic.Ended || j.Reading)
}

// hasFinalActionBar is the same for an action bar, which proves nothing by itself: each of several messages may get one.
func (j *Judge) hasFinalActionBar() bool {
	return j.Page.ActionBar && !j.signs.earlyBar && (j.signs.seenWithoutBar || j.Traffic.Ended || j.Reading)
}

// rendered reports whether the page has rendered the end of a stream that has ended.
func (j *Judge) rendered() bool { return j.Traffic.Ended && j.Traffic.progress == caughtUp }

// lacksMarker reports whether the manifest recognised the turn, and the turn has no marker.
func (j *Judge) lacksMarker() bool {
	return j.HasMarker && j.Page.Marker != MarkerHere && (j.Page.TurnSelector != "" || j.Page.Marker == MarkerElsewhere)
}

func (j *Judge) doubt() doubt {
	if j.signs.showing(Stop) && !j.Page.Choices {
		return doubt{"the site to stop generating", never}
	}
	if j.Empty() {
		return doubt{"the answer to begin", never}
	}
	for _, check := range []func() doubt{j.trafficDoubt, j.pageDoubt} {
		if d := check(); d.about != "" {
			return d
		}
	}
	idle, _ := j.signs.backToIdle(j.Page)
	switch {
	case j.Traffic.Ended && (!j.Reading || j.Traffic.known), idle, j.marked(), j.isStored(), j.Page.Choices && !j.signs.showing(Stop):
		return doubt{}
	case j.signs.showing(Controls) || len(j.signs.changes) > 0:
		return doubt{anySign, mediumTimeout}
	}
	return doubt{anySign, shortTimeout}
}

// isStored reports whether the answer came whole with its document, and nothing could bring more.
func (j *Judge) isStored() bool {
	if j.Reading && j.Prompt != "" {
		return j.hasFinalActionBar() && j.Conventions.EndsWithBar // a site also stores the half of an answer
	}
	return (j.Reading || j.reloaded) && (j.hasFinalActionBar() || !j.Traffic.live)
}

// trafficDoubt returns the doubt that the traffic raises. Traffic outranks the page, which may drop its signs in a pause.
func (j *Judge) trafficDoubt() doubt {
	t := j.Traffic
	idle, sure := j.signs.backToIdle(j.Page)
	timeout := longTimeout
	if idle || j.marked() {
		timeout = mediumTimeout
	}
	pageEnded := j.marked() || sure && j.hasFinalActionBar()
	switch {
	case j.Reading && !t.known:
	case t.Open && (t.midAnswer || !pageEnded && (!sure || !t.binary && !j.hasClosed())):
		return doubt{streamEnd, timeout}
	case t.midAnswer, t.paused && !pageEnded:
		return doubt{streamEnd, mediumTimeout}
	case t.listening && !pageEnded && j.lacksClosing():
		return doubt{"the event with which this site's answers end", mediumTimeout}
	case t.followed && !pageEnded && (!sure || !t.SaidDone), t.otherStream && !t.Ended && !pageEnded && !sure:
		return doubt{"a later request to end", mediumTimeout}
	case t.progress == behind && t.unrenderedProse:
		return doubt{"the page to draw the rest of the stream", shortTimeout}
	}
	return doubt{}
}

// pageDoubt returns the doubt that the page raises. A weak sign may show for ever, so two proofs outweigh it.
func (j *Judge) pageDoubt() doubt {
	_, sure := j.signs.backToIdle(j.Page)
	ended := j.Traffic.Ended
	timeout := longTimeout
	if ended || sure || j.Reading {
		timeout = mediumTimeout
	}
	switch {
	case j.Page.BackgroundWork && !j.Reading:
		return doubt{"work that the site goes on with in a frame, which is not read", 3 * time.Second}
	case j.Page.AwaitsResearch && ended:
		return doubt{"the research to begin, so this reply may be a question", 5 * time.Second}
	case j.Page.AwaitsResearch:
		return doubt{"the research to begin", timeout}
	case j.Page.Choices:
	case j.marked() && (ended || sure || j.Reading):
	case j.signs.showing(Placeholder), j.signs.showing(Lock, State, Hint) && (!ended || !sure) && (!j.Reading || !j.hasFinalActionBar()):
		return doubt{idlePage, timeout}
	case j.lacksMarker() && !j.hasFinalActionBar() && !j.Reading && (j.Page.Marker == MarkerElsewhere || !j.Traffic.SaidDone):
		return doubt{marking, mediumTimeout}
	case j.lacksMarker() && !j.hasFinalActionBar() && j.Page.Marker == MarkerElsewhere:
		return doubt{marking, shortTimeout}
	}
	return doubt{}
}

// shortAnswer is the length below which the pace of a page that types an answer out has not yet been seen. It matters
// only where the traffic cannot show that all of the answer is drawn.
const shortAnswer = 24

// settleTime is how long the page must stay unchanged after the proof, which is as long as it may take to render the
// rest or to begin the next part.
func (j *Judge) settleTime() time.Duration {
	t, need := j.Traffic, j.proofLag()
	switch {
	case j.lacksMarker() && !j.Reading && !j.hasFinalActionBar() && !j.Page.Choices:
		need = 12 * time.Second // the marker has been renamed, unless this is a preamble
	case j.lacksMarker():
		need = max(need, 1500*time.Millisecond)
	}
	switch {
	case j.Page.Loading:
		need = max(need, 3*time.Second)
	case t.progress == behind:
		need = max(need, 1500*time.Millisecond)
	case t.Ended && !j.rendered() && !j.Reading && j.Page.Chars < shortAnswer:
		need = max(need, time.Second, min(3*j.cadence, 3*time.Second))
	case !j.rendered() || !j.marked() && !j.hasFinalActionBar():
		need = max(need, min(3*j.cadence, 3*time.Second))
	}
	return need
}

func (j *Judge) proofLag() time.Duration {
	t := j.Traffic
	idle, sure := j.signs.backToIdle(j.Page)
	switch {
	case j.Reading && j.marked():
		return 300 * time.Millisecond
	case j.Reading && !j.hasFinalActionBar() && j.HasMarker:
		return 2 * time.Second
	case j.Reading:
		return 600 * time.Millisecond
	case j.marked() && t.Ended, sure && (j.marked() || t.SaidDone || j.hasFinalActionBar() || j.rendered() || !t.Ended):
		return 120 * time.Millisecond
	case t.SaidDone && j.rendered() && !j.signs.showing(Controls):
		return 200 * time.Millisecond
	case t.Ended && j.signs.showing(Controls) && !sure && !t.SaidDone && !j.hasFinalActionBar():
		return 4 * time.Second // the page may be between two requests
	case j.rendered() && j.hasFinalActionBar():
		return 300 * time.Millisecond
	case t.Ended, j.marked(), !idle:
		return 1200 * time.Millisecond
	}
	return 2 * time.Second
}
