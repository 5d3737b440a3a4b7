package rawinput

import (
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

//go:embed js/copy.js
var copyJS string

// paste goes through the browser's clipboard, as only that gives a page a trusted paste event. It leaves nothing there.
func paste(c proto.Client, text string) error {
	if !copyText(c, text) {
		return proto.InputInsertText{Text: text}.Call(c)
	}
	defer copyText(c, " ") // an empty text would leave the clipboard as it is
	key := proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyDown, Key: "v", Code: "KeyV", WindowsVirtualKeyCode: 'V', Modifiers: 2, Commands: []string{"paste"}}
	err := key.Call(c)
	key.Type, key.Commands = proto.InputDispatchKeyEventTypeKeyUp, nil
	return errors.Join(err, key.Call(c))
}

// copyText reports whether the text is on the clipboard. A page may keep it from getting there.
func copyText(c proto.Client, text string) bool {
	tree, err := proto.PageGetFrameTree{}.Call(c)
	if err != nil {
		return false
	}
	world, err := proto.PageCreateIsolatedWorld{FrameID: tree.FrameTree.Frame.ID, WorldName: "webpuppet clipboard"}.Call(c)
	if err != nil {
		return false
	}
	_, function, _ := strings.Cut(copyJS, "export ")
	var reply struct{ Result struct{ Value bool } }
	encoded, err := c.Call(context.Background(), "", "Runtime.callFunctionOn", map[string]any{
		"functionDeclaration": function, "executionContextId": world.ExecutionContextID, "userGesture": true, "arguments": []map[string]string{{"value": text}},
	})
	return err == nil && json.Unmarshal(encoded, &reply) == nil && reply.Result.Value
}
