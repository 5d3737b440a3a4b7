package control

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/human/localweb"
)

// listTimeout leaves out a process that has been suspended.
const listTimeout = 5 * time.Second

// direct never goes through a proxy of the environment, which would see the secret.
var direct = &http.Client{Transport: &http.Transport{IdleConnTimeout: 30 * time.Second}}

// List returns the clients of every process that has claimed a port in dir.
func List(ctx context.Context, dir string) []Client {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	links := localweb.Published(dir)
	found := make([][]Client, len(links))
	var all sync.WaitGroup
	for i, link := range links {
		all.Go(func() {
			_ = request(ctx, http.MethodGet, link+"clients", &found[i]) // it may just have ended
			for j := range found[i] {
				found[i][j].process = link
			}
		})
	}
	all.Wait()
	return slices.SortedFunc(slices.Values(slices.Concat(found...)), func(a, b Client) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

// Owned is a Wait with its client.
type Owned struct {
	Wait
	Client Client
}

// WaitsOf returns all that the clients wait for, oldest first.
func WaitsOf(clients []Client) (waits []Owned) {
	for _, c := range clients {
		for _, w := range c.Waits {
			waits = append(waits, Owned{w, c})
		}
	}
	slices.SortStableFunc(waits, func(a, b Owned) int { return a.Since.Compare(b.Since) })
	return waits
}

// Do takes an action on the client, or on one of its waits, by its id. It fails with ErrEnded if that has gone.
func (c Client) Do(ctx context.Context, id string, action Action) error {
	return request(ctx, http.MethodPost, c.process+url.PathEscape(id)+"/"+url.PathEscape(string(action)), nil)
}

// request keeps the link, which is a secret, out of its error.
func request(ctx context.Context, method, link string, into any) error {
	r, err := http.NewRequestWithContext(ctx, method, link, nil)
	if err != nil {
		return ErrEnded
	}
	r.Header.Set("Origin", "http://"+r.Host)
	response, err := direct.Do(r)
	if err != nil {
		return cmp.Or(ctx.Err(), ErrEnded)
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode == http.StatusGone:
		return ErrEnded
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("the client's process answered %s", response.Status)
	case into != nil:
		return json.NewDecoder(response.Body).Decode(into)
	}
	return nil
}
