// Package core is the toolset that every server has.
package core

import (
	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// Set holds the tools' dependencies.
type Set struct {
	// Site finds a provider by any of its names, with the owner's settings applied.
	Site func(name string) (providers.Manifest, error)
	pagetool.Pages
	Browser *browser.Source
	Prompts *prompt.Manager
	Work    *work.Manager
	Screen  *screening.Screen
	Folders guard.Folders
	// Rules names the policy in force, and says why its latest edit is not, if that is so.
	Rules func() (policy, problem string)
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{
		s.promptTool(), s.resultTool(), s.compareTool(), s.historyTool(),
		s.listProvidersTool(), s.capabilitiesTool(),
		s.navigateTool(), s.extractTool(), s.screenshotTool(),
		s.sessionOpenTool(), s.sessionCloseTool(), s.browserStatusTool(), detectBrowsersTool(),
		checkPermissionTool(),
		s.interventionStatusTool(), s.interventionCompleteTool(), s.pauseTool(), s.resumeTool(),
	}
}
