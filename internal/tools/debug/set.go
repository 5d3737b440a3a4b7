// Package debug is the debug toolset: logs, routes, recordings, metrics, audits and page objects.
package debug

import (
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/files"
	"github.com/webpuppet/webpuppet/internal/visit"
	"github.com/webpuppet/webpuppet/screening"
)

// Set is what the tools work with.
type Set struct {
	visit.Pages
	Screen  *screening.Screen
	Folders files.Folders
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{
		s.consoleTool(), s.networkTool(), s.routeTool(), s.recordTool(), s.performanceTool(), s.auditTool(), s.pageObjectTool(),
	}
}
