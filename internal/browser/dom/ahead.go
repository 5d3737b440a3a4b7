package dom

import (
	"encoding/json"
	"reflect"
)

// An exchange with the page costs more than most scripts do. So one that is about to be asked for may be run ahead, at
// the end of the exchange before. Its result is dropped if anything else is asked for first.

// ranAhead is a script that has run, and whose result has yet to be asked for.
type ranAhead struct {
	in     *Frame
	script ScriptCall
	value  json.RawMessage
}

// runAhead returns calls to add to an exchange with a frame, and a function that keeps their results once it is over.
func (v *View) runAhead(f *Frame, next []ScriptCall) (calls []ScriptCall, keep func()) {
	ran := make([]ranAhead, len(next))
	for i, script := range next {
		ran[i] = ranAhead{in: f, script: script}
		calls = append(calls, ScriptCall{script.function, &ran[i].value, script.args})
	}
	return calls, func() { v.ahead = ran }
}

// takeAhead returns the result of a lone script if that is the next which was run ahead, and otherwise nil.
func (v *View) takeAhead(f *Frame, all []ScriptCall) []json.RawMessage {
	ran := v.ahead
	v.ahead = nil
	if len(ran) == 0 || len(all) != 1 || ran[0].in != f || ran[0].value == nil ||
		ran[0].script.function != all[0].function || !reflect.DeepEqual(ran[0].script.args, all[0].args) {
		return nil
	}
	v.ahead = ran[1:]
	return []json.RawMessage{ran[0].value}
}
