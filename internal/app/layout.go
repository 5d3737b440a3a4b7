package app

import (
	"context"
	"os"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// Layout screens HTML that came from no page. Its browser has a throwaway profile, under a policy
// that allows no site.
type Layout struct {
	screen  *screening.Screen
	dir     string
	browser *browser.Manager
	page    *dom.Page
}

// OpenLayout starts the browser. The caller must Close the layout.
func (a *App) OpenLayout(ctx context.Context) (*Layout, error) {
	noSites, err := policy.New(policy.Config{})
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "webpuppet-screen-")
	if err != nil {
		return nil, err
	}
	options := a.options
	options.ProfilesDir, options.DownloadDir, options.Throwaway = dir, dir, true
	options.Headless, options.Routes, options.Connect = true, netgate.Routes{LoopbackOnly: true}, nil
	l := &Layout{screen: a.Screen, dir: dir, browser: browser.NewManager(options, guard.New(noSites, a.log))}
	tab, err := l.browser.Open(ctx, tab.Options{}, nil)
	if err != nil {
		l.Close()
		return nil, err
	}
	l.page = dom.New(tab)
	return l, nil
}

// Screen returns what a person would see of the HTML, as screened Markdown.
func (l *Layout) Screen(ctx context.Context, html string) (screening.Result, error) {
	content, err := l.page.LayOut(ctx, html)
	if err != nil {
		return screening.Result{}, err
	}
	return l.screen.Page(content)
}

// Close ends the browser and removes its profile.
func (l *Layout) Close() {
	l.browser.Close()
	_ = os.RemoveAll(l.dir)
}
