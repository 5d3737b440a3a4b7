// Package core is the toolset that every server has.
package core

import (
	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/files"
	"github.com/webpuppet/webpuppet/internal/job"
	"github.com/webpuppet/webpuppet/internal/runs"
	"github.com/webpuppet/webpuppet/internal/visit"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// Set is what the tools work with.
type Set struct {
	// Site finds a provider by any of its names, with the owner's settings applied.
	Site func(name string) (providers.Manifest, error)
	visit.Pages
	Browser    *browser.Source
	Runs       *runs.Manager
	Jobs       *job.Manager
	Screen     *screening.Screen
	Folders    files.Folders
	PolicyName string
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{
		s.promptTool(), s.resultTool(), s.compareTool(),
		s.listProvidersTool(), s.capabilitiesTool(),
		s.navigateTool(), s.extractTool(), s.screenshotTool(),
		s.sessionOpenTool(), s.sessionCloseTool(), s.browserStatusTool(), detectBrowsersTool(),
		checkPermissionTool(),
		s.interventionStatusTool(), s.interventionCompleteTool(), s.pauseTool(), s.resumeTool(),
	}
}
