package core

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

const maxMessage = 2 << 20

type promptArgs struct {
	Provider        string   `json:"provider" jsonschema:"an id from webpuppet_list_providers"`
	Message         string   `json:"message,omitempty" jsonschema:"the text to send; required"`
	Prompt          string   `json:"prompt,omitempty" jsonschema:"another name for message"`
	Context         string   `json:"context,omitempty" jsonschema:"sent before the message"`
	ConversationURL string   `json:"conversation_url,omitempty" jsonschema:"continues that conversation"`
	Files           []string `json:"files,omitempty" jsonschema:"paths in an allowed folder"`
	Model           string   `json:"model,omitempty" jsonschema:"as the site's picker names it"`
	WaitSeconds     *float64 `json:"wait_seconds,omitempty" jsonschema:"default 50"`
	call.InSession
}

type promptPlan struct {
	prompt.Request
	paths   []string
	timeout time.Duration
}

func (s Set) promptTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_prompt",
		Description: "Send a message to an AI chat site in the user's signed-in browser and get the whole answer as Markdown. " +
			"Starts a new conversation unless given a conversation_url or a session_id that has one. " +
			"If status is running, unconfirmed or needs_human, follow up with webpuppet_result.",
		Operation: policy.SendPrompt, Browser: true, OpenWorld: true,
		Example: `{"provider": "claude", "message": "What is a monad?"}`,
	}, s.planPrompt, s.prompt)
}

func (s Set) planPrompt(_ context.Context, c *call.Call, args promptArgs) (p promptPlan, subject call.Subject, err error) {
	p.paths, p.Request = args.Files, prompt.Request{Workspace: c.Workspace, Scope: c.Scope, Screen: s.Screen, Repeated: c.Client.Repeats, Model: strings.TrimSpace(args.Model)}
	if p.Site, err = s.Site(args.Provider); err != nil {
		return p, subject, err
	}
	if p.Prompt, err = promptText(args); err != nil {
		return p, subject, err
	}
	if p.timeout, err = work.TimeoutOf(args.WaitSeconds); err != nil {
		return p, subject, err
	}
	if c.Client.Repeats {
		p.LostSession = args.SessionID
	} else if args.SessionID != "" {
		if p.Session, err = c.Session(); err != nil {
			return p, subject, err
		}
	}
	subject = call.Subject{URL: startAddress(p.Site), Provider: p.Site.ID, Prompt: p.Prompt}
	if args.ConversationURL != "" {
		p.Conversation, err = call.CanonicalURL(args.ConversationURL)
		subject.URL = p.Conversation
	}
	return p, subject, err
}

func promptText(args promptArgs) (string, error) {
	message := args.Message
	switch {
	case message == "":
		message = args.Prompt
	case args.Prompt != "" && args.Prompt != message:
		return "", fault.New(fault.InvalidArgument, "message and prompt are two names for one argument, and they differ").Try("give only message")
	}
	if strings.TrimSpace(message) == "" {
		return "", fault.New(fault.InvalidArgument, "the argument \"message\" is required, and must not be blank")
	}
	if strings.TrimSpace(args.Context) != "" {
		message = args.Context + "\n\n" + message
	}
	if len(message) > maxMessage {
		return "", fault.New(fault.TooLarge, "the message has %d bytes; the limit is 2 MB", len(message)).Try("attach long material with files")
	}
	return message, nil
}

func startAddress(site providers.Manifest) string { return strings.ReplaceAll(site.URL, "{query}", "") }

func (s Set) prompt(ctx context.Context, c *call.Call, p promptPlan) (*call.Result, error) {
	id, joined, err := s.start(ctx, c, p.Request, p.paths)
	if err != nil {
		return nil, err
	}
	if p.Session != nil {
		s.RecordAction(c, p.Session, nil)
	}
	result, err := s.Prompts.Wait(ctx, c.Workspace, id, c.Waiter(p.timeout, false))
	if err != nil {
		return nil, err
	}
	if joined && !c.Client.Repeats {
		result.Notes = append([]string{joinedNote}, result.Notes...)
	}
	return s.deliver(ctx, c, result, "")
}

const joinedNote = "The same prompt had already been asked and not collected, so this call joined that run."

// start begins a prompt for which SendPrompt has been admitted.
func (s Set) start(ctx context.Context, c *call.Call, req prompt.Request, paths []string) (id string, joined bool, err error) {
	site := req.Site
	continues := req.Conversation != "" || req.LostSession != "" || req.Session != nil && req.Session.Conversation().Provider == site.ID
	if err := checkSupported(req, continues, len(paths) > 0); err != nil {
		return "", false, err
	}
	operations := []policy.Operation{policy.NewConversation, policy.ReadResponse}
	address := startAddress(site)
	if continues {
		operations[0] = policy.ContinueConversation
	}
	if req.Conversation != "" {
		address = req.Conversation
		if err := s.checkConversation(ctx, site, address); err != nil {
			return "", false, err
		}
	}
	// Otherwise the tab would ask as it loads, when the call may already have returned.
	if c.Evaluate(ctx, policy.Request{Operation: policy.Navigate, URL: address, Provider: site.ID}).Ask {
		operations = append(operations, policy.Navigate)
	}
	for _, operation := range operations {
		if err := c.Require(ctx, policy.Request{Operation: operation, URL: address, Provider: site.ID}); err != nil {
			return "", false, err
		}
	}
	if len(paths) > 0 {
		if req.Files, err = s.Folders.Read(ctx, c.Scope, paths...); err != nil {
			return "", false, err
		}
		// The run asks again at the page. This way a refusal comes before anything is opened.
		if _, err := c.AdmitPayload(ctx, policy.Request{Operation: policy.AttachFile, URL: address, Provider: site.ID}, guard.Payload{Files: req.Files}); err != nil {
			return "", false, err
		}
	}
	return s.Prompts.Start(ctx, req)
}

// checkSupported refuses what the site has no way to do. A site with no selectors is tried by structure.
func checkSupported(req prompt.Request, continues, hasFiles bool) error {
	site := req.Site
	described := len(site.Selectors.Composer) > 0
	switch {
	case site.Kind == providers.Search && (req.Conversation != "" || hasFiles || req.Model != ""):
		return fault.New(fault.InvalidArgument, "%s is a search: it takes no conversation_url, files or model", site.Name)
	case site.NeedsConversation && !continues:
		return fault.New(fault.InvalidArgument, "%s has no new-chat page", site.Name).Try("give the notebook's address as conversation_url")
	case described && hasFiles && site.Capabilities.Files && !site.Driven().Files:
		return fault.New(fault.InvalidArgument, "files cannot be attached to a prompt on %s", site.Name).Try("see webpuppet_provider_capabilities")
	}
	return nil
}

// checkConversation keeps SendPrompt to the provider's conversations. Anywhere else, typing into a
// box and pressing Enter is something other than a prompt.
func (s Set) checkConversation(ctx context.Context, site providers.Manifest, address string) error {
	err := checkByManifest(site, address)
	if err == nil {
		return nil
	}
	// The site itself may have moved to the address after an earlier prompt.
	if provider, lookupErr := s.Prompts.ProviderAt(ctx, address); lookupErr != nil || provider == site.ID {
		return lookupErr
	}
	return err
}

func checkByManifest(site providers.Manifest, address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil || !weburl.OnSite(u, site.Hosts.Pages):
		return fault.New(fault.InvalidArgument, "conversation_url is not an address of %s", site.Name).Try("its hosts are %s", strings.Join(site.Hosts.Pages, ", "))
	case site.Conversation != "" && !site.IsConversation(address):
		return fault.New(fault.InvalidArgument, "conversation_url is not the address of a conversation on %s", site.Name).
			Try("use the conversation_url of an earlier result; its path must match %s", site.Conversation)
	}
	return nil
}
