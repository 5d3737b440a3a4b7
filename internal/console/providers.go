package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/human/control"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/signins"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
)

type providerRow struct {
	ID, Name string
	// Success has no ID if there has been none.
	Success store.Run
	// Failure is the newest run, if that has failed.
	Failure      store.Run
	FailureCode  fault.Code
	Drift        []string
	SignIn       signIn
	LoginCommand string
}

// signIn is the state that was last seen. Nothing is opened to find out.
type signIn struct {
	State string
	Seen  time.Time
}

func signInOf(signedIn, asked time.Time) signIn {
	switch {
	case asked.After(signedIn):
		return signIn{"signed out", asked}
	case !signedIn.IsZero():
		return signIn{"signed in", signedIn}
	}
	return signIn{State: "not known"}
}

func (c *Console) providers(p page) {
	defer p.begin("Providers")()
	var view struct {
		Providers, Sites []providerRow
		Profile          string
		Err              error
	}
	names := map[string]string{}
	catalogue, badManifest := providers.Load(c.paths.Providers())
	if badManifest == nil {
		for _, site := range catalogue.All() {
			names[site.ID] = site.Name
		}
	}
	used, badStore := c.store.Providers(p.Context())
	sites, badRecord := signins.Of(c.paths.SignIns(), c.settings.Profile).Sites()
	for _, origin := range slices.Sorted(maps.Keys(sites)) {
		if site := sites[origin]; site.Provider == "" {
			view.Sites = append(view.Sites, providerRow{Name: origin, SignIn: signInOf(site.SignedIn, site.Asked), LoginCommand: c.inHome("webpuppet-mcp login " + origin)})
		} else {
			used = append(used, site.Provider)
		}
	}
	for _, id := range used {
		names[id] = cmp.Or(names[id], id)
	}
	waits := control.WaitsOf(control.List(p.Context(), c.paths.Handoffs()))
	for _, id := range slices.Sorted(maps.Keys(names)) {
		row := c.describeProvider(p.Context(), id, sites)
		if row.Name = names[id]; slices.ContainsFunc(waits, func(w control.Owned) bool {
			return w.Provider == id && intervention.Challenge{Reason: w.Reason}.SignsIn()
		}) {
			row.SignIn = signIn{State: "waiting for you"}
		}
		view.Providers = append(view.Providers, row)
	}
	view.Profile, view.Err = c.settings.Profile, errors.Join(badManifest, badStore, badRecord)
	p.write("providers", view)
}

func (c *Console) describeProvider(ctx context.Context, id string, sites map[string]signins.Site) providerRow {
	row := providerRow{ID: id, LoginCommand: c.inHome("webpuppet-mcp login " + id)}
	row.Success, _ = c.store.LastCompleteOf(ctx, id)
	success, _ := prompt.ResultOf(row.Success)
	row.Drift = success.Drift
	last, _ := c.store.LastOf(ctx, id)
	if result, _ := prompt.ResultOf(last); result.Error != nil {
		if row.Failure, row.FailureCode = last, result.Error.Code; len(result.Drift) > 0 {
			row.Drift = result.Drift
		}
	}
	var signedIn, asked time.Time
	if row.Success.ID != "" { // a whole answer shows that the site asked for no sign-in
		signedIn = row.Success.Updated
	}
	for _, site := range sites {
		if site.Provider == id {
			signedIn, asked = later(signedIn, site.SignedIn), later(asked, site.Asked)
		}
	}
	row.SignIn = signInOf(signedIn, asked)
	return row
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
