// Package sites is the site toolset: tasks in plain words, a page's layout, and what is known of sites.
package sites

import (
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/task"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/work"
)

// Set holds the tools' dependencies.
type Set struct {
	pagetool.Pages
	Work      *work.Manager
	Knowledge *task.Knowledge
	// Model is nil if the owner has named none. Endpoint is nil unless the model is behind an API.
	Model     *task.Model
	Endpoint  *task.Endpoint
	Strict    bool
	Artifacts string
}

// Tools returns the toolset, with the calls that a task is made of.
func (s Set) Tools() []call.Tool {
	return append([]call.Tool{s.taskTool(), s.infoTool(), s.searchTool()}, call.Unlisted(s.layoutTool(), s.askTool())...)
}
