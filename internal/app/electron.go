package app

import "github.com/webpuppet/webpuppet/internal/call"

func (a *App) electronTools() []call.Tool { return nil }
