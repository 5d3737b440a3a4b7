// Package flows is the flow toolset: many steps in one call, from YAML.
package flows

import (
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// Set holds the tools' dependencies.
type Set struct {
	Site    func(name string) (providers.Manifest, error)
	Work    *work.Manager
	Screen  *screening.Screen
	Folders guard.Folders
	// Named are the folders of the flows on the command line. Only flows are read from them.
	Named []string
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool { return []call.Tool{s.runTool(), s.exportTool()} }
