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

// movedMark begins what moves.js writes into a trace, before the new address.
const movedMark = "webpuppet moved "

// addEarlyScripts has them run in the world of the page scripts, from the start of each document.
func addEarlyScripts(c proto.Client) error {
	_, err := proto.PageAddScriptToEvaluateOnNewDocument{Source: interactionsJS + movesJS, WorldName: "webpuppet", RunImmediately: true}.Call(c)
	return err
}
