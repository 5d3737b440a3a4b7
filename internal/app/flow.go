package app

import (
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/tools/flows"
)

func (a *App) flowTools() []call.Tool {
	return flows.Set{Site: a.Site, Work: a.work, Screen: a.Screen, Folders: a.folders, Named: a.Settings.FlowDirs}.Tools()
}
