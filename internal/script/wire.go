// Package script runs an agent's JavaScript in goja. The engine is a process of its own, since goja
// cannot bound what a script allocates, and all that it can do is ask the server to make calls.
package script

import "encoding/json"

// EngineArgument is the one with which the server's binary becomes an engine.
const EngineArgument = "script-engine"

// order goes to the engine: a script to run, or the reply to one of its calls.
type order struct {
	Code  string `json:"code,omitempty"`
	Call  int    `json:"call,omitempty"`
	Reply string `json:"reply,omitempty"`
}

// report comes from the engine: a call to make, a line to log, or the script's end.
type report struct {
	Call      int             `json:"call,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Log       *string         `json:"log,omitempty"`
	End       *Ending         `json:"end,omitempty"`
}

// Ending is a script's value, or else what it threw.
type Ending struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Thrown *Thrown         `json:"thrown,omitempty"`
}

// Thrown is all the script's own words.
type Thrown struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	// Call, unless zero, is the one whose failure this is.
	Call int `json:"call"`
}
