// Package apps is the electron toolset: launching, watching and stopping Electron apps.
package apps

import (
	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
)

// Set holds the tools' dependencies.
type Set struct {
	Apps     *electron.Apps
	Browsers *browser.Source
	// ExpandPath expands a path in the same way as the owner's settings.
	ExpandPath func(string) string
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{s.launchTool(), s.statusTool(), logsTool(), evalMainTool(), stopTool()}
}

func errNoApp(session *session.Session) error {
	return fault.New(fault.NotFound, "session %s is on no app", session.ID).Try("start one with webpuppet_electron_launch")
}
