// Package script runs an agent's JavaScript in goja. The engine is a separate process, since goja cannot bound what a
// script allocates. All that it can do is ask the server to call tools.
package script

import "encoding/json"

// EngineArgument is the argument that makes the server's binary run as an engine.
const EngineArgument = "script-engine"

// toEngine goes to the engine: a script to run, or the reply to one of its calls.
type toEngine struct {
	Code  string `json:"code,omitempty"`
	Call  int    `json:"call,omitempty"`
	Reply string `json:"reply,omitempty"`
}

// fromEngine comes from the engine: a call to make, a line to log, or the script's end.
type fromEngine struct {
	Call      int             `json:"call,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Log       *string         `json:"log,omitempty"`
	End       *Result         `json:"end,omitempty"`
}

// Result is a script's result: its value, or what it threw.
type Result struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Thrown *Exception      `json:"thrown,omitempty"`
}

// Exception is an exception. The script controls all of its fields.
type Exception struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	// Call is the id of the failed call that caused the exception, or zero.
	Call int `json:"call"`
}
