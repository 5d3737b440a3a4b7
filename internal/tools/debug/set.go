// Package debug is the debug toolset: logs, routes, recordings, metrics, audits and page objects.
package debug

import (
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/screening"
)

// Set holds the tools' dependencies.
type Set struct {
	pagetool.Pages
	Screen  *screening.Screen
	Folders guard.Folders
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{
		s.consoleTool(), s.networkTool(), s.routeTool(), s.recordTool(), s.performanceTool(), s.auditTool(), s.pageObjectTool(),
	}
}
