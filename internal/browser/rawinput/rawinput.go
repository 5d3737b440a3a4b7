// Package rawinput is the only way for a DevTools input command to reach a page: a tab refuses any other. Only
// package input and the human's live view may use it.
package rawinput

import (
	"context"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

type marker struct{}

type client struct{ proto.Client }

func (c client) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	return c.Client.Call(context.WithValue(ctx, marker{}, true), session, method, params)
}

// Through wraps a tab's client so that it accepts input commands.
func Through(tab proto.Client) proto.Client { return client{tab} }

// IsStray reports whether a command is input that has not come through this package.
func IsStray(ctx context.Context, method string) bool {
	return (strings.HasPrefix(method, "Input.") || method == "DOM.setFileInputFiles") && ctx.Value(marker{}) == nil
}
