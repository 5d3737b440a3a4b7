package ending

import (
	"cmp"
	"net/http"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	// messageGrace is how long a site has to explain a failed request, or to repeat it.
	messageGrace   = time.Second
	confirmTimeout = 10 * time.Second
	emptyTimeout   = 8 * time.Second
	readTimeout    = 5 * time.Second
	// codeTimeout is for a page that draws its code blocks later than the text after them.
	codeTimeout = 8 * time.Second

	readAgain = "nothing was retried; webpuppet_result with the conversation_url reads what the site has kept"
	askAgain  = "nothing was retried; the prompt may be asked again"
)

// requestFailed reports whether the answer's request failed. A page that is only read makes many that do not matter.
func (j *Judge) requestFailed() bool { return j.Traffic.failed() && (!j.Reading || j.Traffic.known) }

// failure returns why the exchange has failed, or nil while it has not.
func (j *Judge) failure(d doubt) *fault.Error {
	p, t, busy := j.Page, j.Traffic, j.signs.showing(Stop)
	switch {
	case j.observations < minObservations:
	case p.Error != "" && (!t.Open && !busy || j.Quiet > 3*time.Second):
		return fault.New(fault.ProviderError, "%s reported an error in place of a whole answer", j.Site).Try(askAgain).Quoting(p.Error)
	case j.requestFailed() && j.Quiet > messageGrace && (!busy && !t.otherStream || j.Quiet > 5*time.Second):
		return j.requestFailure()
	case d.about == "" && j.Quiet > codeTimeout && j.reader.lacksCode(p):
		return fault.New(fault.ProviderError, "%s sent a whole code block, but its page shows only a part of it", j.Site).Try(readAgain)
	case d.timeout == never:
		return j.timeoutFailure(d.about)
	}
	return nil
}

func (j *Judge) requestFailure() *fault.Error {
	switch t := j.Traffic; {
	case t.saidError:
		return fault.New(fault.ProviderError, "the answer's stream from %s ended with an error", j.Site).Try(askAgain).Quoting(cmp.Or(j.Page.Error, t.Message))
	case t.Status != 0:
		return fault.New(fault.ProviderError, "%s answered the prompt with HTTP %d %s", j.Site, t.Status, http.StatusText(t.Status)).Quoting(t.Message)
	case t.incomplete:
		return fault.New(fault.ProviderError, "the stream from %s says that the answer is incomplete, as at a limit on length", j.Site).Try("ask for the rest in the same conversation")
	}
	return fault.New(fault.ProviderError, "the answer's stream from %s was cut (%s)", j.Site, j.Traffic.cut).Try(readAgain)
}

// timeoutFailure ends a wait in which no text has appeared, or the site never stops working.
func (j *Judge) timeoutFailure(waitingFor string) *fault.Error {
	p, t, working := j.Page, j.Traffic, j.Working()
	switch {
	case j.Reading && !j.signs.showing(Stop, Placeholder) && j.Quiet > readTimeout:
		return j.nothingToRead()
	case j.Reading:
	case !j.Confirmed && !t.FromPrompt && !working && j.Quiet > confirmTimeout:
		return fault.New(fault.Unconfirmed, "Send was pressed once, but the prompt never appeared in the conversation: it may have been sent").
			Try("look at the conversation before asking again")
	case !j.Empty() || working || t.paused || j.signs.showing(Placeholder) || j.Quiet <= emptyTimeout:
	case p.Marker == MarkerHere && (!t.listening || t.Ended):
		return fault.New(fault.ProviderError, "%s finished its turn with no answer in it", j.Site)
	case t.Ended:
		return fault.New(fault.ProviderChanged, "the prompt was sent, but no answer was found after it")
	}
	if j.Quiet > longestSilence || !working && j.Quiet > watchTimeout {
		return fault.New(fault.Timeout, "gave up after %s of waiting for %s", j.Quiet.Round(time.Second), waitingFor).
			Try("webpuppet_result with the conversation_url reads the answer again and sends nothing")
	}
	return nil
}

func (j *Judge) nothingToRead() *fault.Error {
	switch {
	case j.Prompt != "" && !j.Page.Anchored:
		return fault.New(fault.Interrupted, "the server stopped as the prompt was being sent, and the conversation does not show it: it may have been sent").
			Try("look at the conversation before asking again")
	case j.Page.Anchored:
		return fault.New(fault.NotFound, "the last prompt of that conversation has no answer")
	}
	return fault.New(fault.ProviderChanged, "the page shows no answer")
}

// cutShort returns why an answer that has ended is not whole, or nil.
func (j *Judge) cutShort() *fault.Error {
	const rest = "ask for the rest in the same conversation"
	t := j.Traffic
	switch {
	case j.Page.Offer != "":
		return fault.New(fault.ProviderError, "%s stopped before the end of its answer, and offers to continue; that was not pressed", j.Site).Try(rest).Quoting(j.Page.Offer)
	case j.Page.OpenFence, j.reader.stopsInFence(j.Page):
		return fault.New(fault.ProviderError, "the answer from %s stops inside a code block", j.Site).Try(rest)
	case t.Ended && !t.SaidDone && j.lacksClosing():
		return fault.New(fault.ProviderError, "the answer's stream from %s was cut (it lacks the event with which this site's whole answers end)", j.Site).
			Try("%s. If the site has changed, `webpuppet-mcp doctor PROVIDER --forget` drops what was learnt of it", readAgain)
	}
	return nil
}
