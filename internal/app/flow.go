package app

import "github.com/webpuppet/webpuppet/internal/call"

func (a *App) flowTools() []call.Tool { return nil }
