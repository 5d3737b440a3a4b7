package providers

import "time"

// Kind says how a site is driven.
type Kind string

// The kinds of site.
const (
	Chat   Kind = "chat"   // a composer, a send control and a transcript
	Search Kind = "search" // a query in the address, and a list of links
)

// Manifest describes one site. It may gain fields, so build one with field names.
type Manifest struct {
	Version int      `yaml:"version"`
	ID      string   `yaml:"id"`
	Name    string   `yaml:"name"`
	Aliases []string `yaml:"aliases"`
	Kind    Kind     `yaml:"kind"`

	// URL opens a new conversation. For a Search site it contains {query}.
	URL string `yaml:"url"`
	// Conversation is a regular expression for the permanent address of a conversation
	// (for a Search site, of a result). It is matched against the path, query and fragment.
	Conversation string `yaml:"conversation"`
	// Throwaway is the same for a conversation's temporary address, which cannot be opened again.
	Throwaway string `yaml:"throwaway"`
	// NeedsConversation marks a site that has no new-chat address.
	NeedsConversation bool `yaml:"needs_conversation"`
	// AnswerRequest lists substrings of the address of the request that carries the answer.
	AnswerRequest []string `yaml:"answer_request"`
	// MinInterval is the least time between two prompts.
	MinInterval time.Duration `yaml:"min_interval"`
	// Stealth asks for go-rod/stealth in headless tabs, under --stealth auto.
	Stealth bool `yaml:"stealth"`

	Hosts Hosts `yaml:"hosts"`
	// SignInPaths are path prefixes of sign-in pages on the site's own hosts.
	SignInPaths  []string     `yaml:"signin_paths"`
	Capabilities Capabilities `yaml:"capabilities"`
	Selectors    Selectors    `yaml:"selectors"`
	Settings     Settings     `yaml:"settings"`
	// SandboxURL is the path from which the file of a sandbox: link is fetched. It contains {path}.
	SandboxURL string `yaml:"sandbox_url"`
}

// Hosts lists domains (each with its subdomains) or full origins, by what they are needed for.
type Hosts struct {
	Pages     []string `yaml:"pages"`     // the application itself
	Resources []string `yaml:"resources"` // scripts, images, APIs and frames; never a page
	SignIn    []string `yaml:"signin"`    // sign-in and consent pages, which belong to the human
}

// Capabilities is what a site offers, whether or not it can be driven.
type Capabilities struct {
	Conversations bool `yaml:"conversations"`
	Files         bool `yaml:"files"`
	Vision        bool `yaml:"vision"`
	Search        bool `yaml:"search"`
	Code          bool `yaml:"code"`
	Models        bool `yaml:"models"`
	Citations     bool `yaml:"citations"`
}

// Selectors holds CSS selectors for each part of a page, best first. They reach into open
// shadow roots, and hidden matches are skipped. A part whose selectors all miss is
// looked for by the page's structure.
type Selectors struct {
	Composer   []string `yaml:"composer" json:"composer"`
	Send       []string `yaml:"send" json:"send"`
	Avoid      []string `yaml:"avoid" json:"avoid"`             // never typed into or clicked, nor anything inside
	ModeSwitch []string `yaml:"mode_switch" json:"mode_switch"` // toggles, of which the one called Chat must be on
	Chip       []string `yaml:"chip" json:"chip"`               // a tool's mark in the composer or a UserTurn, which is no part of the prompt
	Generating []string `yaml:"generating" json:"generating"`   // anywhere on the page, only while it answers
	Finished   []string `yaml:"finished" json:"finished"`       // on, in, around or just after a finished Turn

	UserTurn []string `yaml:"user_turn" json:"user_turn"` // one prompt
	Turn     []string `yaml:"turn" json:"turn"`           // one answer, without its prompt
	Body     []string `yaml:"body" json:"body"`           // the text in a Turn; several matches are joined
	LeaveOut []string `yaml:"leave_out" json:"leave_out"` // thinking and interface text in a Turn
	Thinking []string `yaml:"thinking" json:"thinking"`   // the same, but counted as thinking
	// BackgroundWork marks, in a Turn, work that continues after the turn has ended.
	BackgroundWork []string `yaml:"background_work" json:"background_work"`

	CodeBlock    []string `yaml:"code_block" json:"code_block"`       // a code block with its header
	CodeLanguage []string `yaml:"code_language" json:"code_language"` // in a CodeBlock; its text names the language
	InlineCode   []string `yaml:"inline_code" json:"inline_code"`     // inline code that is not a code element
	Citation     []string `yaml:"citation" json:"citation"`           // in a Turn; is or contains a source's link or label

	ArtifactCard  []string `yaml:"artifact_card" json:"artifact_card"`   // in a Turn; represents a document
	ArtifactPanel []string `yaml:"artifact_panel" json:"artifact_panel"` // that document, outside the Turn

	// These save an answer's pictures. Each of MorePictures shows another, and PictureDownload gives one at its full size.
	MorePictures    []string `yaml:"more_pictures" json:"more_pictures"`
	PictureDownload []string `yaml:"picture_download" json:"picture_download"`

	// A research run begins as BackgroundWork. Its parts are in that frame, or else after the prompt or beside the transcript.
	ResearchStart   []string `yaml:"research_start" json:"research_start"`     // starts a plan that waits
	ResearchWorking []string `yaml:"research_working" json:"research_working"` // shown only until it ends
	ResearchReport  []string `yaml:"research_report" json:"research_report"`
	ResearchSources []string `yaml:"research_sources" json:"research_sources"` // links, shown only once it has ended

	FileInput  []string `yaml:"file_input" json:"file_input"`   // may be hidden
	FileButton []string `yaml:"file_button" json:"file_button"` // clicked, in order, until a file chooser opens
	Uploading  []string `yaml:"uploading" json:"uploading"`     // present until an upload ends

	ModelPicker  []string `yaml:"model_picker" json:"model_picker"`
	ModelOption  []string `yaml:"model_option" json:"model_option"`
	ModelSubmenu []string `yaml:"model_submenu" json:"model_submenu"` // in the picker's menu; leads to more options

	SignedOut []string `yaml:"signed_out" json:"signed_out"`
	Consent   []string `yaml:"consent" json:"consent"`
	Limit     []string `yaml:"limit" json:"limit"` // only ever shown for a usage limit
	Error     []string `yaml:"error" json:"error"` // only ever shown for a failed answer

	Result []string `yaml:"result" json:"result"` // for a Search site, a result's link
}

// Driven returns the declared capabilities that the engine can use, given the manifest's selectors.
func (m Manifest) Driven() Capabilities {
	declared, s := m.Capabilities, m.Selectors
	if m.Kind == Search {
		return Capabilities{Search: declared.Search && len(s.Result) > 0}
	}
	attaches := len(s.FileInput) > 0 || len(s.FileButton) > 0
	cites := len(s.Citation) > 0
	return Capabilities{
		Conversations: declared.Conversations,
		Files:         declared.Files && (attaches || m.Settings.Source.Usable()),
		Vision:        declared.Vision && attaches,
		Search:        declared.Search && (cites || m.Settings.Search.Usable()),
		Code:          declared.Code,
		Models:        declared.Models && len(s.ModelPicker) > 0 && len(s.ModelOption) > 0,
		Citations:     declared.Citations && cites,
	}
}
