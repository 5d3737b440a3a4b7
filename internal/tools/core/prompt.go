package core

import (
	"cmp"
	"context"
	"net/url"
	"slices"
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
	Files           []string `json:"files,omitempty" jsonschema:"files, folders, globs and !exclusions in an allowed folder"`
	Model           string   `json:"model,omitempty" jsonschema:"as the site's picker names it"`
	Effort          string   `json:"effort,omitempty" jsonschema:"a level as the site names it"`
	Mode            string   `json:"mode,omitempty" jsonschema:"search, research or image"`
	Temporary       bool     `json:"temporary,omitempty" jsonschema:"kept neither by the site nor here"`
	ProjectURL      string   `json:"project_url,omitempty" jsonschema:"starts the chat in that project"`
	DryRun          bool     `json:"dry_run,omitempty" jsonschema:"lists files, tokens and secrets; sends nothing"`
	WaitSeconds     *float64 `json:"wait_seconds,omitempty" jsonschema:"default 50"`
	call.InSession
}

type promptPlan struct {
	prompt.Request
	paths   []string
	timeout time.Duration
	dryRun  bool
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
	p.paths, p.dryRun, p.Request = args.Files, args.DryRun, s.newRequest(c)
	p.Repeated, p.Model = c.Client.Repeats, strings.TrimSpace(args.Model)
	if p.Settings, err = settingsOf(args); err != nil {
		return p, subject, err
	}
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
	subject = call.Subject{URL: cmp.Or(p.Settings.Project, startAddress(p.Site)), Provider: p.Site.ID, Prompt: p.Prompt}
	if args.ConversationURL != "" {
		p.Conversation, err = call.CanonicalURL(args.ConversationURL)
		subject.URL = p.Conversation
	}
	if p.dryRun {
		subject = call.Subject{Operation: policy.ReadStatus, Opens: new(false)}
	}
	return p, subject, err
}

func (s Set) newRequest(c *call.Call) prompt.Request {
	return prompt.Request{Workspace: c.Workspace, Scope: c.Scope, Screen: s.Screen, Folders: s.Folders}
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
	if err := checkSupported(p.Request, len(p.paths) > 0); err != nil {
		return nil, err
	} else if p.dryRun {
		return s.dryRun(ctx, c, p)
	}
	id, joined, err := s.start(ctx, c, p.Request, s.selecting(ctx, c, p.paths, takesNoFiles(p.Site)))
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

// start begins a prompt for which SendPrompt has been admitted. It gets the files only once all else is allowed.
func (s Set) start(ctx context.Context, c *call.Call, req prompt.Request, files func() (guard.Selection, error)) (id string, joined bool, err error) {
	site := req.Site
	operations := []policy.Operation{policy.NewConversation, policy.ReadResponse}
	address := cmp.Or(req.Settings.Project, startAddress(site))
	if continues(req) {
		operations[0] = policy.ContinueConversation
		req.Settings.Temporary = req.Settings.Temporary || req.Conversation == "" && req.Session != nil && req.Session.Conversation().Temporary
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
	chosen, err := files()
	if err != nil {
		return "", false, err
	}
	if len(chosen.Files()) > 0 {
		if _, err := addFiles(&req, chosen); err != nil {
			return "", false, err
		}
		// The run asks again at the page. This way a refusal comes before anything is opened.
		if _, err := c.AdmitPayload(ctx, policy.Request{Operation: policy.AttachFile, URL: address, Provider: site.ID}, guard.Payload{Files: slices.Concat(req.Files, req.Inline)}); err != nil {
			return "", false, err
		}
	}
	return s.Prompts.Start(ctx, req)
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
