package control

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
)

// Local is a client whose calls this process runs.
type Local struct {
	Client
	Requests *human.Requests
	Pause    func(context.Context)
}

// Serve offers this process's clients to the home's other processes, until the server is closed.
func Serve(web *localweb.Server, clients func() []Local) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /clients", func(w http.ResponseWriter, _ *http.Request) {
		var all []Client
		for _, local := range clients() {
			all = append(all, local.describe())
		}
		_ = json.NewEncoder(w).Encode(all)
	})
	mux.HandleFunc("POST /{id}/{action}", func(w http.ResponseWriter, r *http.Request) {
		if !slices.ContainsFunc(clients(), func(l Local) bool { return l.do(r.Context(), r.PathValue("id"), Action(r.PathValue("action"))) }) {
			w.WriteHeader(http.StatusGone)
		}
	})
	link, _, err := web.Mount(mux)
	if err != nil {
		return err
	}
	return web.Publish(link)
}

func (l Local) describe() Client {
	c := l.Client
	c.Standing = l.Requests.Standing.List()
	for _, r := range l.Requests.Pending("") {
		challenge := r.Challenge()
		w := Wait{
			ID: r.ID, Provider: r.Provider, Reason: challenge.Reason, Summary: r.Summary(), Advice: r.Advice(), PageText: challenge.Message,
			Since: r.Since, Deadline: r.Deadline, Question: r.Question,
		}
		if w.Blocked, w.Commands = r.Remedy(); !r.IsApproval() {
			w.Link = r.ViewLink()
		}
		c.Waits = append(c.Waits, w)
	}
	return c
}

// do reports whether the action was this client's, and could be taken.
func (l Local) do(ctx context.Context, id string, action Action) bool {
	pending := l.Requests.Pending("")
	if id == l.ID {
		switch action {
		case Pause:
			l.Pause(ctx)
		case Revoke:
			l.Requests.Standing.Clear()
		case Resume:
			for _, r := range slices.DeleteFunc(pending, func(r *human.Request) bool { return !r.IsPause() }) {
				_ = r.Complete(ctx)
			}
		default:
			return false
		}
		return true
	}
	at := slices.IndexFunc(pending, func(r *human.Request) bool { return r.ID == id })
	switch answer := guard.Answer(action); {
	case at < 0:
		return false
	case answer == guard.Declined || answer.Approves():
		return pending[at].Answer(answer)
	case action == Cancel:
		pending[at].Cancel()
		return true
	}
	return action == Done && !pending[at].IsApproval() && pending[at].Complete(ctx) == nil
}
