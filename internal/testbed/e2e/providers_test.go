package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

func TestEachManifestAtItsRealAddress(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	layouts := map[string][]sites.Layout{"chatgpt": {sites.Earlier, sites.Textarea}, "claude": {sites.Earlier}, "grok": {sites.Textarea}}
	for _, provider := range chatProviders {
		var sent []string
		for _, layout := range append(layouts[provider], sites.Current) {
			t.Run(provider+"/"+string(layout), func(t *testing.T) {
				web.Script(provider, sites.Script{Layout: layout})
				first := bed.For(t).Call("prompt", promptFor(web, provider, trickyPrompt))
				sent = append(sent, trickyPrompt)
				wantAnswer(t, first, sites.RichAnswer)
				if len(first.Drift)+len(first.Notes)+len(first.BlockedHosts) > 0 || !first.Screening.Passed {
					t.Errorf("a healthy page gave:\n%s", first.Content)
				}
				wantSent(t, web, provider, sent...)
			})
		}
	}
}

func TestKaggleReturnsLinks(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	var want []string
	for i, link := range sites.Datasets {
		want = append(want, fmt.Sprintf("%d. [%s](%s)", i+1, link.Title, link.URL))
	}
	reply := bed.Call("prompt", args{"provider": "Kaggle", "message": "tides & moons #1"})
	wantAnswer(t, reply, strings.Join(want, "\n"))
	wantSent(t, web, "kaggle", "tides & moons #1")
	if len(reply.Citations) != len(sites.Datasets) {
		t.Errorf("citations: %v", reply.Citations)
	}

	web.Script("kaggle", sites.Script{Results: []sites.Link{}})
	wantAnswer(t, bed.Call("prompt", args{"provider": "kaggle", "message": "nothing"}), "The search found nothing.")
}

func TestRedirectToSignInNeedsTheHuman(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	for _, provider := range append([]string{"kaggle"}, chatProviders...) {
		t.Run(provider, func(t *testing.T) {
			bed := bed.For(t)
			web.Script(provider, sites.Script{SignInRedirect: true})
			reply := bed.Call("prompt", promptFor(web, provider, "Hello"))
			wantStatus(t, reply, work.NeedsHuman)
			if reply.Intervention.Reason != intervention.Login {
				t.Errorf("reason %s", reply.Intervention.Reason)
			}
			wantStatus(t, bed.Call("result", args{"run_id": reply.RunID, "cancel": true}), work.Cancelled)
			wantSent(t, web, provider)
		})
	}
	bed.Fails("denied", "navigate", args{"url": "https://accounts.google.com/"})
}
