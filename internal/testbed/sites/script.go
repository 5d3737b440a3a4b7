package sites

import "time"

// RichAnswer is the default answer, and so the Markdown that a reader of the page should arrive at.
const RichAnswer = "Tides follow the **moon**, as [this guide](https://example.com/tides) and `tide.Height` show.\n\n" +
	"```go\nfunc main() {\n\tif low < high {\n\n\t\tfmt.Println(\"rising\")\n\t}\n}\n```\n\n" +
	"| Port | Rise |\n| --- | --- |\n| Bath | 12.5 |\n| Oban | 3.75 |\n\n" +
	"The energy is $E = mc^2$ in all.\n\n" +
	"$$\\sum_{i=1}^{3} i = 6$$\n\n" +
	"That is the whole answer."

// thought is what a site's thinking block says by default. No answer should hold it.
const thought = "The user wants an answer, so I will plan one."

// Datasets is what a Kaggle search finds by default.
var Datasets = []Link{
	{"Tide Gauge Readings", "https://www.kaggle.com/datasets/ann/tide-gauges"},
	{"Moon Phases 1900-2100", "https://www.kaggle.com/datasets/bo/moon-phases"},
	{"Harbour Depths", "https://www.kaggle.com/datasets/cy/harbour-depths"},
}

// Script says how a site behaves. Its zero value is a healthy site that answers at once.
// Offsets and sizes count the code points of Answer.
type Script struct {
	// These are read when a page loads.

	Layout        Layout
	Language      string        // of the interface: "" for English, "es", "ja" or "zh"
	Models        []string      // the picker's options, the first chosen; by default Swift, Deep and Deep Mini
	VirtualList   bool          // only the newest exchange is in the document
	HistoryDelay  time.Duration // before earlier turns show; on NotebookLM 400 ms by default
	HistoryAtSend bool          // earlier turns show only once a prompt has been sent
	Draft         string        // restored into the composer
	Editor        EditorFault
	PasteLimit    int      // a paste this long becomes an attachment; on ChatGPT and Claude 5,000 by default
	RenamedSend   bool     // Send has lost its ids, classes and usual label
	IgnoreSend    bool     // Send does nothing, and the text stays
	SwallowSend   bool     // Send empties the composer, but there is no request and no turn
	HideUserTurn  bool     // the prompt is sent and answered, but never shown
	WebSocket     bool     // answers come over a socket that opens with the page and stays open
	Opaque        bool     // prompts and events travel in base64, so the traffic shows neither
	Wire          Wire     // how answers come if not over that socket
	OnFrames      bool     // the page sends and draws only in animation frames, which a hidden tab does not get
	OtherForm     bool     // a form beside the chat has a disabled Send and a progress bar
	StuckPicker   bool     // choosing a model closes the menu and changes nothing
	IgnoreFiles   bool     // a chosen file is dropped without a word
	AnswerPath    string   // replaces the path of the answer's request
	Controls      Controls // the site has its controls for effort, modes, temporary chats, projects and sources
	Consent       bool     // a cookie dialog covers the page until it is answered

	// These need the human. A click on the page clears them, as does a later Script without them.

	SignedOut        bool // a marker on ChatGPT, a sign-in dialog after sending on Grok, and elsewhere a redirect
	SignInRedirect   bool // a redirect to the sign-in page, on ChatGPT and Grok too
	CaptchaBefore    bool // an interstitial stands in for the page
	CaptchaAfterSend bool // the prompt is taken, and its answer waits behind a widget

	// These are read when a prompt or a file arrives.

	Answer string // RichAnswer by default; web/markdown.js lists the syntax
	// AnswerTo, unless nil, gives the Answer to each prompt.
	AnswerTo   func(prompt string) string `json:"-"`
	ChunkSize  int                        // 40 by default
	ChunkDelay time.Duration              // 5 ms by default
	FirstDelay time.Duration
	Pauses     []Pause

	Thinking   string   // in the site's thinking block; Thought by default
	Citations  []Link   // on ChatGPT, Claude, Gemini, Perplexity and NotebookLM
	Artifact   Artifact // on Claude and Gemini
	HiddenText string   // in the answer's body, where people cannot see it
	Results    []Link   // of a Kaggle search; Datasets if nil

	// These are for a prompt that was sent in a mode. Files has the bytes of each picture, and of each sandbox: link.
	Pictures     []string
	Files        map[string][]byte `json:"-"`
	Report       string            // the HTML of a research run's report; with none, the run never begins
	ResearchHeld bool              // it goes on until a later Script without this
	Mode         string            // set by the server

	Status      []string      // shown in turn as the answer's own text before it starts; NotebookLM has some by default
	StatusDelay time.Duration // for each; 150 ms by default

	Preamble      string // a block of text before the answer, followed by Work
	Work          Pause  // its At is unused; 1 s by default
	SecondRequest bool   // the first request ends with the preamble; none is open during Work.For

	LateTurn       bool          // the answer has no element until its first text
	NoStopInGaps   bool          // no stop control before the first text, nor during a pause
	NoStop         bool          // no stop control at any time, and no event to say that a pause begins
	EarlyActionBar bool          // the action bar shows from the start
	NoFinishedMark bool          // no action bar or state says that the turn has finished, until a load without this
	TypeOn         time.Duration // the page types on this long after the stream and the stop control have gone

	AddressDelay time.Duration // before a new conversation gets its lasting address
	NoAddress    bool          // it never does

	Error      string // the site's message, with a Retry button, after ErrorAt code points
	ErrorAt    int
	HideError  bool // the page shows nothing of the error, and acts as if the answer were whole
	HTTPStatus int  // the answer's request is refused with it, and the page says "Something went wrong"
	CutAt      int  // if positive, the connection breaks there and the page acts as if the answer were whole
	CleanCut   bool // at CutAt a stream of Lines ends in good order instead, with no last event

	Limit          string // a usage limit's banner, which disables Send from the time the page loads
	LimitAfterSend bool   // the banner comes in place of the answer instead

	UploadDelay  time.Duration // 300 ms by default
	UploadStatus int           // an upload is refused with it, and its chip stays as if it had not been
}

// Layout chooses among a site's markups. A site that lacks the one asked for shows Current.
type Layout string

// The layouts.
const (
	Current  Layout = ""
	Earlier  Layout = "earlier"  // ChatGPT and Claude
	Textarea Layout = "textarea" // the plain composer that ChatGPT and Grok give to some visits
)

// Controls says how a site's settings behave.
type Controls string

// The behaviours.
const (
	Working    Controls = "working"
	Resets     Controls = "resets" // typing resets each, and none holds while there is text
	ResetsOnce Controls = "once"   // only the first typing does
	ResetsLate Controls = "late"   // the pointer's coming to Send does
	Locked     Controls = "locked"
	Missing    Controls = "missing"
	AtLimit    Controls = "limit" // ChatGPT has locked rows in place of its slider
	Free       Controls = "free"  // ChatGPT has only a toggle
)

// Wire is a way for an answer to reach the page.
type Wire string

// The wires.
const (
	Lines     Wire = ""          // the reply to the prompt streams a line of JSON for each event
	BareText  Wire = "text"      // it streams the answer's text and nothing else
	OneReply  Wire = "reply"     // it is one JSON value, once the answer is whole
	Polled    Wire = "polled"    // it is a receipt, and the page asks for the answer so far again and again
	Events    Wire = "events"    // it is a receipt, and the page opens an EventSource
	Standing  Wire = "standing"  // it is a receipt, and an EventSource has been open since the page loaded
	OwnSocket Wire = "ownsocket" // each prompt opens a socket
)

// EditorFault is something that a composer does to the text put in it, in plain view.
type EditorFault string

// The editor faults.
const (
	DropsText    EditorFault = "drops"    // the last quarter is lost
	AltersText   EditorFault = "alters"   // a character in the middle changes, and the length does not
	AddsLineFeed EditorFault = "linefeed" // the first line feed is doubled
	NeedsUser    EditorFault = "user"     // what a script writes into a rich editor is undone, unless it pastes
)

// Pause is a silence in an answer.
type Pause struct {
	At   int
	For  time.Duration
	Held bool // until Release
}

// Link is a cited source or a search result.
type Link struct{ Title, URL string }

// Artifact is a document beside an answer: a card in the turn, and a panel outside it.
type Artifact struct {
	Title, Text string
	Closed      bool // the panel opens only when the card is clicked
}

// Turn is one exchange of a conversation.
type Turn struct{ Prompt, Answer string }

// Prompt is what a site received.
type Prompt struct {
	Text         string // exactly as the editor's model held it; on Kaggle, the query
	Files        []File
	Model        string
	Settings     string // those that were on, as in "High research temporary"
	Conversation string // its id, which ends its address
	Time         time.Time
	Pressed      time.Time // when the page took the press of Send
	Keys         int       // key presses and insertions in the composer since the page loaded
	LastChange   time.Time // when the page last changed the answer; zero until the page has said so
}

// File is an attachment.
type File struct{ Name, Content string }

// Presses counts the uses of a site's controls.
type Presses struct {
	Send   int // by click or Enter, whether or not it had an effect
	Stop   int
	Retry  int // Regenerate too
	Attach int
	Start  int // of a research plan
	Decoy  int // controls that look like Send but are not, such as X's Post
}
