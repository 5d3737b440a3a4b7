package capture

import (
	_ "embed" // for the scripts

	"github.com/go-rod/rod/lib/proto"
)

var (
	//go:embed early/js/interactions.js
	interactionsJS string
	//go:embed early/js/moves.js
	movesJS string
)

// navigationMark is the prefix of the trace entry in which moves.js reports a new address.
const navigationMark = "webpuppet moved "

// addEarlyScripts runs them in the page scripts' isolated world, at the start of each document.
func addEarlyScripts(c proto.Client) error {
	_, err := proto.PageAddScriptToEvaluateOnNewDocument{Source: interactionsJS + movesJS, WorldName: "webpuppet", RunImmediately: true}.Call(c)
	return err
}
