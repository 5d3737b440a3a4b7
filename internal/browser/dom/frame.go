package dom

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
)

// maxFrames bounds the frames that are remembered for one document.
const maxFrames = 256

// frameKey identifies one frame of a tab.
type frameKey struct {
	host  tab.FrameHost
	frame proto.PageFrameID
}

func (p *Page) client(ctx context.Context) proto.Client { return p.ClientIn(ctx, p.host) }

func (p *Page) object(ctx context.Context, function string, args ...any) (proto.RuntimeRemoteObjectID, error) {
	const invoke = `function (name, args) { return this[name](...JSON.parse(args)); }`
	value, err := p.call(ctx, invoke, function, args)
	if err == nil && value.ObjectID == "" {
		err = ErrNavigated
	}
	return value.ObjectID, err
}

// domNode has the fields of a DevTools node that are used here.
type domNode struct {
	BackendNodeID         proto.DOMBackendNodeID
	FrameID               proto.PageFrameID
	ShadowRootType        string
	Children, ShadowRoots []domNode
}

func (p *Page) describe(ctx context.Context, object proto.RuntimeRemoteObjectID, depth int) (domNode, error) {
	var described struct{ Node domNode }
	reply, err := p.client(ctx).Call(ctx, "", "DOM.describeNode", map[string]any{"objectId": object, "depth": depth, "pierce": depth != 0})
	if err == nil {
		err = json.Unmarshal(reply, &described)
	}
	return described.Node, asNavigated(err)
}

func (p *Page) nodeOf(ctx context.Context, element Handle) (domNode, error) {
	object, err := p.object(ctx, "elementOf", element)
	if err != nil {
		return domNode{}, err
	}
	defer func() { _ = proto.RuntimeReleaseObject{ObjectID: object}.Call(p.client(ctx)) }()
	return p.describe(ctx, object, 0)
}

// enterFrame returns the document in an iframe element. Scripts run there, but input, screenshots and URLs are still the tab's.
func (p *Page) enterFrame(ctx context.Context, iframe Handle) (*Page, error) {
	node, err := p.nodeOf(ctx, iframe)
	if err != nil {
		return nil, err
	}
	at := frameKey{p.HostOf(node.FrameID, p.host), node.FrameID}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.frames[at] == nil {
		if p.frames == nil || len(p.frames) >= maxFrames {
			p.frames = map[frameKey]*Page{}
		}
		p.frames[at] = New(p.Tab)
		p.frames[at].frameKey = at
	}
	return p.frames[at], nil
}

// revealClosedRoots lets the scripts see into the document's closed shadow roots, and reports whether any is new to them.
func (p *Page) revealClosedRoots(ctx context.Context) (found bool, err error) {
	in, err := p.bundle(ctx)
	if err != nil {
		return false, err
	}
	// The markup is far cheaper to fetch than the node tree, and shows whether there are any.
	markup, err := p.client(ctx).Call(ctx, "", "DOM.getOuterHTML", map[string]any{"objectId": in.document, "includeShadowDOM": true})
	if err != nil {
		return false, p.forgetIfNavigated(asNavigated(err))
	}
	var known int
	present := bytes.Count(markup, []byte(`shadowrootmode=\"closed\"`))
	if present == 0 {
		return false, nil
	}
	if err := p.Run(ctx, "countClosedRoots", &known); err != nil || known == present {
		return false, err
	}
	document, err := p.describe(ctx, in.document, -1)
	for pending := []domNode{document}; err == nil && len(pending) > 0; pending = pending[1:] {
		if pending[0].ShadowRootType == "closed" {
			_, err = p.callWithNode(ctx, in, "registerClosedRoot", pending[0].BackendNodeID)
			found = true
		}
		pending = append(append(pending, pending[0].ShadowRoots...), pending[0].Children...)
	}
	return found, err
}

// callWithNode passes a node that DevTools has named to a function of the scripts, and returns its result as JSON.
func (p *Page) callWithNode(ctx context.Context, in installation, function string, node proto.DOMBackendNodeID) (string, error) {
	resolved, err := proto.DOMResolveNode{BackendNodeID: node, ExecutionContextID: in.world}.Call(p.client(ctx))
	if err != nil {
		return "", asNavigated(err)
	}
	defer func() { _ = proto.RuntimeReleaseObject{ObjectID: resolved.Object.ObjectID}.Call(p.client(ctx)) }()
	result, err := p.evaluate(ctx, "Runtime.callFunctionOn", map[string]any{
		"objectId": in.bundle, "functionDeclaration": "function (name, node) { return JSON.stringify(this[name](node)); }",
		"arguments": []map[string]any{{"value": function}, {"objectId": resolved.Object.ObjectID}},
	})
	return result.Value, err
}

// CallInPage calls a module's only export in the page's own world, with an element as this and one string argument.
// The function must return a string. It is terminated when ctx ends.
func (p *Page) CallInPage(ctx context.Context, element Handle, module, argument string) (string, error) {
	_, function, _ := strings.Cut(module, "export ")
	defer func() {
		if ctx.Err() != nil {
			_ = proto.RuntimeTerminateExecution{}.Call(p.client(context.WithoutCancel(ctx)))
		}
	}()
	node, err := p.nodeOf(ctx, element)
	if err != nil {
		return "", err
	}
	own, err := proto.DOMResolveNode{BackendNodeID: node.BackendNodeID}.Call(p.client(ctx))
	if err != nil {
		return "", asNavigated(err)
	}
	defer func() { _ = proto.RuntimeReleaseObject{ObjectID: own.Object.ObjectID}.Call(p.client(ctx)) }()
	value, err := p.evaluate(ctx, "Runtime.callFunctionOn", map[string]any{
		"objectId": own.Object.ObjectID, "functionDeclaration": function, "awaitPromise": true, "arguments": []map[string]string{{"value": argument}},
	})
	return value.Value, err
}

// Frontmost returns the page that the human would be looking at: the newest popup, or else this one.
func (p *Page) Frontmost(ctx context.Context) *Page {
	window := p.Popup(ctx)
	if window == nil || window.Err() != nil {
		return p
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.popup == nil || p.popup.Tab != window {
		p.popup = New(window)
	}
	return p.popup
}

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
