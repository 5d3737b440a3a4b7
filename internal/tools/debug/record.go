package debug

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/policy"
)

var recordingExtensions = map[capture.Kind]string{capture.Trace: ".json", capture.HAR: ".har", capture.Video: ".mkv"}

type recordArgs struct {
	Kind      string `json:"kind" jsonschema:"trace, har or video"`
	Action    string `json:"action" jsonschema:"start or stop"`
	Path      string `json:"path,omitempty" jsonschema:"a .json, .har or .mkv file; default a new artifact"`
	Cursor    bool   `json:"cursor,omitempty" jsonschema:"for a video's start: draw the pointer and move it smoothly"`
	Overwrite bool   `json:"overwrite,omitempty"`
	call.InSession
}

func (s Set) recordTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_record", Description: "Record a Chrome trace or a video of the tab, or a HAR of the session's requests. stop saves the file.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, OpenWorld: true, Example: `{"kind": "har", "action": "start"}`,
	}, planRecord, s.record)
}

func planRecord(_ context.Context, _ *call.Call, args recordArgs) (_ recordArgs, _ call.Subject, err error) {
	args.Kind, args.Action = strings.ToLower(strings.TrimSpace(args.Kind)), strings.ToLower(strings.TrimSpace(args.Action))
	kind := capture.Kind(args.Kind)
	switch extension := recordingExtensions[kind]; {
	case extension == "":
		err = fault.New(fault.InvalidArgument, "kind must be trace, har or video, not %.40q", args.Kind)
	case args.Action != "start" && args.Action != "stop":
		err = fault.New(fault.InvalidArgument, "action must be start or stop, not %.40q", args.Action)
	case args.Path != "" && !strings.EqualFold(filepath.Ext(args.Path), extension):
		err = fault.New(fault.InvalidArgument, "the path of a %s must end in %s", kind, extension)
	case args.Cursor && kind != capture.Video:
		err = fault.New(fault.InvalidArgument, "cursor is for a video alone")
	}
	return args, call.Subject{Operation: kind.Operation()}, err
}

func (s Set) record(ctx context.Context, c *call.Call, args recordArgs) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	what := capture.Recording{Kind: capture.Kind(args.Kind), Cursor: args.Cursor}
	if args.Path == "" && args.Action == "start" {
		args.Path = c.ArtifactName(args.Kind, recordingExtensions[what.Kind])
	}
	if args.Path != "" {
		if what.File, err = s.Folders.Writable(ctx, c.Scope, args.Path, args.Overwrite); err != nil {
			return nil, err
		}
	}
	release, err := session.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if args.Action == "start" {
		return s.startRecording(ctx, c, session, what)
	}
	admission, err := c.Admission(ctx)
	if err != nil {
		return nil, err
	}
	saved, err := session.Capture.Stop(ctx, admission, what.Kind, what.File)
	if err != nil {
		return nil, err
	}
	out := call.Say("Saved the %s (%s, %s) as %s", what.Kind, saved.Summary, humanize.Bytes(uint64(saved.Bytes)), saved.Path)
	for _, note := range saved.Notes {
		out.Say("%s", note)
	}
	return out.With(map[string]any{"path": saved.Path, "bytes": saved.Bytes}), nil
}

// startRecording opens a blank tab if there is none, so that a page can be recorded from its first request.
func (s Set) startRecording(ctx context.Context, c *call.Call, session *session.Session, what capture.Recording) (*call.Result, error) {
	p := session.Page()
	if p == nil || p.Err() != nil {
		opened, err := session.NewTab(ctx)
		if p = opened.Page; err != nil {
			return nil, err
		}
	} else {
		address := p.Document().URL
		if err := p.AdmitShown(ctx, c.Scope, address); err != nil {
			return nil, err
		}
		site, _ := s.Catalogue.ForURL(address)
		if waiting, err := s.CheckChallenge(ctx, c, session, p, site); waiting != nil || err != nil {
			return waiting, err
		}
	}
	if err := session.Capture.Start(ctx, c.Scope, p.Tab, what); err != nil {
		return nil, err
	}
	return call.Say("Recording a %s. The same kind with action stop saves it; closing the session first throws it away.", what.Kind), nil
}
