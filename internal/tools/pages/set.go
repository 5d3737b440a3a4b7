// Package pages is the page toolset: seeing and acting on any web app.
package pages

import (
	"github.com/webpuppet/webpuppet/internal/browser/attach"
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
	// Connect is the owner's --connect, or nil.
	Connect *attach.Endpoint
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{
		s.snapshotTool(), s.clickTool(), s.hoverTool(), s.dragTool(), s.scrollTool(),
		s.typeTool(), s.fillFormTool(), s.selectTool(), s.pressTool(), s.uploadTool(),
		s.waitForTool(), s.dialogTool(), s.tabsTool(), s.resizeTool(), s.emulateTool(), s.evaluateTool(), s.attachTool(),
	}
}

// onPage completes the declaration of a tool that works on the session's page.
func onPage(spec call.Spec) call.Spec {
	spec.Browser, spec.AtPage, spec.OpenWorld = true, true, true
	return spec
}

// withInput is onPage for a tool whose input may undo or overwrite anything that the page can.
func withInput(spec call.Spec) call.Spec {
	spec.Destructive = true
	return onPage(spec)
}
