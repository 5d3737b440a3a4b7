package dom

import (
	"context"
	"encoding/json"

	"github.com/go-rod/rod/lib/proto"
)

// InterceptChooser keeps the system's file dialog from opening for this frame until stop is called.
// opened returns the input that has asked for it, or zero while none has.
func (p *Page) InterceptChooser(ctx context.Context) (opened func() (Handle, error), stop func(), err error) {
	inputs, stop, err := p.CatchFileChooser(ctx, p.host)
	return func() (Handle, error) {
		select {
		case input := <-inputs:
			return p.handleOf(ctx, input)
		default:
			return 0, nil
		}
	}, stop, err
}

func (p *Page) handleOf(ctx context.Context, node proto.DOMBackendNodeID) (handle Handle, err error) {
	in, err := p.bundle(ctx)
	if err != nil {
		return 0, err
	}
	text, err := p.callWithNode(ctx, in, "keepFileInput", node)
	if err == nil {
		err = json.Unmarshal([]byte(text), &handle)
	}
	return handle, err
}
