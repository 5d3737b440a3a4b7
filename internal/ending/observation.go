// Package ending decides when an answer is over. It reads observations of a page and its traffic,
// and has no clock and no browser of its own.
//
// An answer is whole only on proof: its stream's own ending, or the page's return from working to idle.
package ending

import (
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// Observation is one moment of an exchange.
type Observation struct {
	At      time.Time
	Page    Page
	Streams []traffic.Stream
	// Reloaded says that the prompt led to a new document, which has loaded.
	Reloaded bool
}

// Page is what the page shows of one exchange, as its script reports it.
type Page struct {
	// Anchored says that the prompt's own turn is on the page.
	Anchored bool
	Chars    int
	Extras   int // pictures, files, drawings, frames and documents
	Digest   string
	// Head, Tail and LastPiece are the normalized text of the answer's start, its end and its last text node.
	Head, Tail, LastPiece     string
	EndsInProse, EndsSentence bool
	// Placeholder says that all of the text reads like a placeholder, such as "Thinking…".
	Placeholder bool
	// OpenFence says that the text shows a code fence that it does not close.
	OpenFence bool
	// Code has the start and the end of each code block, without white space. EndsInCode says that the last one ends the answer.
	Code       []CodeBlock
	EndsInCode bool

	// Signs are those that are showing. Glimpsed are those that came and went since the last observation.
	Signs, Glimpsed []Sign
	// Changes names what else the page shows, outside the exchange, that it did not show when idle.
	Changes []string
	// Loading says that a picture or a script is on its way.
	Loading   bool
	Marker    Marker
	ActionBar bool

	// Error is the site's message. Offer is the label of a control that offers to continue the answer.
	Error, Offer string
	// Approval is the text of a card that waits for the user's approval.
	Approval string
	// Choices says that the answer ends in buttons to choose from.
	Choices bool
	// BackgroundWork says that the turn only acknowledges work whose result comes later, in a frame.
	BackgroundWork bool
	// AwaitsResearch says that the prompt asked for such work, so that a turn without it is a question or a refusal.
	AwaitsResearch bool

	TurnSelector, BodySelector string
}

// CodeBlock is the two ends of a block of code.
type CodeBlock struct{ Start, End string }

// Sign is a way in which a page shows that it is working. Only one that the idle page lacked counts.
type Sign string

// The signs, from the strongest.
const (
	Stop        Sign = "stop"        // a stop control, or a busy state on the answer itself
	Placeholder Sign = "placeholder" // a spinner, a skeleton or a status line in the exchange
	Lock        Sign = "lock"        // a composer that takes no text
	State       Sign = "state"       // a busy state anywhere else
	Hint        Sign = "hint"        // a name, a word or an animation that suggests work
	Controls    Sign = "controls"    // the composer's controls differ from the idle ones, perhaps permanently
)

// Marker says where the manifest's finished marker is.
type Marker string

// The places of a marker.
const (
	MarkerHere      Marker = "here"
	MarkerElsewhere Marker = "elsewhere" // on earlier turns, so the selector still works
)
