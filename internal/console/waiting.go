package console

import (
	"errors"
	"net/http"
	"slices"

	"github.com/webpuppet/webpuppet/internal/human/control"
	"github.com/webpuppet/webpuppet/intervention"
)

type waitingView struct {
	Waits   []control.Owned
	Clients []control.Client
}

func (c *Console) whatWaits(p page) waitingView {
	clients := control.List(p.Context(), c.paths.Handoffs())
	// A pause is shown with its client.
	return waitingView{slices.DeleteFunc(control.WaitsOf(clients), func(w control.Owned) bool { return w.Reason == intervention.Paused }), clients}
}

func (c *Console) waiting(p page) {
	defer p.begin("Waiting")()
	p.write("waiting", c.whatWaits(p))
}

// live is what the page's script asks for, to keep the view up to date.
func (c *Console) live(p page) { p.write("waiting", c.whatWaits(p)) }

// act passes the owner's choice on to the client's process, or with no client to those of all.
func (c *Console) act(p page) {
	client, id, action := p.PostFormValue("client"), p.PostFormValue("of"), control.Action(p.PostFormValue("action"))
	err := control.ErrEnded
	for _, one := range control.List(p.Context(), c.paths.Handoffs()) {
		if one.ID == client {
			err = one.Do(p.Context(), id, action)
		} else if client == "" && (action == control.Pause || action == control.Resume) {
			if failed := one.Do(p.Context(), one.ID, action); errors.Is(err, control.ErrEnded) || err == nil && !errors.Is(failed, control.ErrEnded) {
				err = failed
			}
		}
	}
	if errors.Is(err, control.ErrEnded) {
		p.w.WriteHeader(http.StatusGone)
	} else if err != nil {
		p.w.WriteHeader(http.StatusBadGateway)
	}
}
