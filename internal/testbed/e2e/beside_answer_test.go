package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

func TestCitationsAndArtifacts(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	for name, home := range map[string]string{"by manifest": t.TempDir(), "by structure": homeWithBrokenSelectors(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			web := sites.Start(t)
			server := testbed.StartIn(t, home, siteFlags(web)...)
			for _, provider := range []string{"chatgpt", "claude", "gemini", "notebooklm", "perplexity"} {
				t.Run(provider, func(t *testing.T) {
					t.Parallel()
					wantCitations(t, server.For(t), web, provider)
					if provider == "claude" || provider == "gemini" {
						wantArtifacts(t, server.For(t), web, provider)
					}
				})
			}
		})
	}
}

func wantCitations(t *testing.T, bed *testbed.Bed, web *sites.Server, provider string) {
	almanac, gauges := sites.Link{Title: "Almanac", URL: "https://example.com/almanac"}, sites.Link{Title: "Gauges", URL: "https://example.org/g?id=2"}
	web.Script(provider, sites.Script{Answer: "See [this guide](https://example.com/guide).\n\nTides rise twice a day.", Citations: []sites.Link{almanac, gauges}})
	want := []adapter.Citation{adapter.Citation(almanac), adapter.Citation(gauges)}
	marks := "[Almanac](https://example.com/almanac)[Gauges](https://example.org/g?id=2)"
	if provider == "notebooklm" {
		want, marks = []adapter.Citation{{Title: "Almanac"}, {Title: "Gauges"}}, "[1][2]"
	}
	reply := bed.Call("prompt", promptFor(web, provider, "How often?"))
	wantAnswer(t, reply, "See [this guide](https://example.com/guide).\n\nTides rise twice a day."+marks)
	wantContains(t, reply.Content, "Almanac", "Gauges")
	if diff := cmp.Diff(want, reply.Citations); diff != "" {
		t.Errorf("citations (-want +got):\n%s", diff)
	}
}

// wantArtifacts has one answer open a document, the next leave its own closed, and the last have none.
func wantArtifacts(t *testing.T, bed *testbed.Bed, web *sites.Server, provider string) {
	const document = "High water is at **noon**.\n\n```go\nrise := 12.5\n```"
	session := bed.OpenSession(nil)
	defer bed.Call("session_close", args{"session_id": session})
	for _, turn := range []struct {
		artifact sites.Artifact
		want     []prompt.Artifact
	}{
		{sites.Artifact{Title: "Tide table", Text: document}, []prompt.Artifact{{Title: "Tide table", Text: document}}},
		{sites.Artifact{Title: "Moon phases", Text: "Full on Friday.", Closed: true}, []prompt.Artifact{{Title: "Moon phases"}}},
		{},
	} {
		answer := strings.TrimSpace("Here you are. " + strings.ToLower(turn.artifact.Title))
		web.Script(provider, sites.Script{Answer: answer, Artifact: turn.artifact})
		reply := bed.Call("prompt", args{"provider": provider, "message": "Write down: " + answer, "session_id": session})
		wantAnswer(t, reply, answer)
		wantContains(t, reply.Content, turn.artifact.Title)
		if diff := cmp.Diff(turn.want, reply.Artifacts); diff != "" {
			t.Errorf("artifacts (-want +got):\n%s", diff)
		}
	}
}
