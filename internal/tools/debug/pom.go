package debug

import (
	"context"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

const maxMembers = 150

var typeNamePattern = lazy.Regexp(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

type pageObjectArgs struct {
	Language  string `json:"language" jsonschema:"go (go-rod) or typescript (Playwright)"`
	Name      string `json:"name,omitempty" jsonschema:"of the type; default from the title"`
	Target    string `json:"target,omitempty" jsonschema:"only the controls in this element"`
	Path      string `json:"path,omitempty" jsonschema:"write it to this file instead"`
	Overwrite bool   `json:"overwrite,omitempty"`
	call.InSession

	target  dom.Locator
	dialect dialect
	file    guard.Destination
}

func (s Set) pageObjectTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name:        "webpuppet_generate_pom",
		Description: "Write a page object for tests, with a unique locator for each control that the page shows now.",
		Operation:   policy.ReadContent, Browser: true, AtPage: true, OpenWorld: true,
		Destructive: true, // it can replace the file at path
		Example:     `{"language": "typescript"}`,
	}, planPageObject, s.generatePageObject)
}

func planPageObject(_ context.Context, _ *call.Call, args pageObjectArgs) (p pageObjectArgs, _ call.Subject, err error) {
	p = args
	p.Language, p.Name = strings.ToLower(args.Language), capitalised(args.Name)
	var known bool
	switch p.dialect, known = dialects[p.Language]; {
	case !known:
		err = fault.New(fault.InvalidArgument, "language must be go or typescript, not %.40q", args.Language)
	case p.Name != "" && !typeNamePattern().MatchString(p.Name):
		err = fault.New(fault.InvalidArgument, "the name %.80q is not a letter followed by up to 63 letters, digits or underscores", args.Name).Try("write it like LoginPage")
	case p.Name == "Object" || p.Name == "Promise":
		err = fault.New(fault.InvalidArgument, "TypeScript keeps the name %s for itself", p.Name).Try("write it like %sPage", p.Name)
	case p.Path != "" && filepath.Ext(p.Path) != p.dialect.extension:
		err = fault.New(fault.InvalidArgument, "the path of a page object in %s must end in %s", p.Language, p.dialect.extension)
	default:
		p.target, err = dom.ParseTarget(args.Target)
	}
	return p, call.Subject{}, err
}

func (s Set) generatePageObject(ctx context.Context, c *call.Call, p pageObjectArgs) (_ *call.Result, err error) {
	if p.Path != "" {
		if p.file, err = s.Folders.Writable(ctx, c.Scope, p.Path, p.Overwrite); err != nil {
			return nil, err
		}
	}
	return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
		view.AwaitData(ctx, contentTimeout)
		found, err := analyze.Controls(ctx, view.DOM(), p.target, maxMembers)
		if err != nil {
			return nil, err
		}
		title, address, err := view.Title(ctx)
		if err == nil {
			err = view.AdmitShown(ctx, c.Scope, address)
		}
		if err != nil {
			return nil, err
		}
		m := &modeller{dialect: p.dialect, screen: s.Screen, taken: map[string]bool{}}
		object := m.model(p.Name, title, address, found.Controls)
		out := describePageObject(object, found).Flag(m.findings)
		if err := deliverCode(out, p, p.dialect.write(object)); err != nil {
			return nil, err
		}
		_ = pagetool.DescribeEvents(out, view.Page)
		return out, nil
	})
}

func describePageObject(object pageObject, found analyze.Inventory) *call.Result {
	out := call.Say("Controls in the page object: %d.", len(object.members))
	var placed int
	for _, member := range object.members {
		if member.byPosition {
			placed++
		}
	}
	if placed > 0 {
		out.Say("Found only by position, which a change of layout breaks: %d. A data-testid on each would last.", placed)
	}
	if lost := len(found.Controls) - len(object.members); lost > 0 {
		out.Say("Left out, because no locator of this library reaches them (as in a closed shadow root): %d.", lost)
	}
	if more := found.Count - len(found.Controls); more > 0 {
		out.Say("Left out, past the limit of %d: %d. Give a target for each part of the page.", maxMembers, more)
	}
	sayUnreadFrames(out, found.UnreadFrames)
	return out
}

// deliverCode quotes the code, or writes it to the plan's path.
func deliverCode(out *call.Result, p pageObjectArgs, code string) error {
	if p.Path == "" {
		if utf8.RuneCountInString(code) > call.PageChars {
			return fault.New(fault.TooLarge, "the page object has over %d characters", call.PageChars).Try("give a path or a target")
		}
		fenced := untrusted.Sprintf("```%s\n", p.Language)
		for line := range strings.Lines(code) {
			fenced = fenced.Append("%s\n", untrusted.Of(strings.TrimSuffix(line, "\n")))
		}
		out.QuotePieces(fenced.Append("```"))
		return nil
	}
	if err := p.file.Write([]byte(code)); err != nil {
		return fault.New(fault.InvalidArgument, "the page object could not be saved: %v", err)
	}
	out.Say("Saved as %s", p.file.Path())
	return nil
}
