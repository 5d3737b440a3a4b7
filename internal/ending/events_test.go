package ending

import "testing"

func TestEndingOfAStream(t *testing.T) {
	const piece = `data: {"type":"delta","text":"High water"}` + "\n\n"
	for name, c := range map[string]struct {
		body string
		want endSignal
	}{
		"a last marker":                {piece + "data: [DONE]\n\n", saidDone},
		"a named event, then pings":    {piece + "event: message_stop\ndata: {}\n\n: ping\n\nevent: ping\ndata: {}\n\n", saidDone},
		"a flag":                       {`{"text":"a","done":false}` + "\n" + `{"text":"","done":true}` + "\n", saidDone},
		"an error":                     {piece + `data: {"error":{"message":"overloaded"}}` + "\n\n", saidError},
		"an error before the marker":   {piece + `data: {"type":"error"}` + "\n\ndata: [DONE]\n\n", saidError},
		"a limit on length":            {piece + `data: {"choices":[{"finish_reason":"length"}]}` + "\n\ndata: [DONE]\n\n", saidTruncated},
		"news after the end":           {piece + `data: {"type":"done"}` + "\n\n" + `data: {"title":"","status":"pending"}` + "\n\n", noSignal},
		"a tool's end":                 {piece + `data: {"type":"tool_call","status":"done"}` + "\n\n", noSignal},
		"half an event":                {piece + `data: {"type":"del`, saidMore},
		"a flag that is not yet set":   {`{"text":"a","done":false}` + "\n", saidMore},
		"no reason to finish":          {`data: {"choices":[{"delta":{"content":"a"},"finish_reason":null}]}` + "\n\n", saidMore},
		"a message that is not closed": {"event: message_start\n" + `data: {"type":"message_start"}` + "\n\n" + piece, saidMore},
		"a start and no end":           {`data: {"type":"start"}` + "\n\n" + piece, saidMore},
		"a start and a flagged piece":  {`{"type":"start"}` + "\n" + `{"type":"delta","last":true}` + "\n", noSignal},
		"one piece after another":      {`{"n":1,"text":"High"}` + "\n" + `{"n":2,"text":" water"}` + "\n", repeating},
		"an unknown last event":        {piece + `data: {"type":"fin","text":"High water"}` + "\n\n", noSignal},
		"an unknown flag":              {`{"text":"a","z":false}` + "\n" + `{"text":"b","z":true}` + "\n", noSignal},
		"an answer that quotes events": {piece + `data: {"type":"delta","text":"{\"done\": true}"}` + "\n\n", repeating},
		"bare text that quotes them":   {"A stream ends like this:\ndata: [DONE]\n", noSignal},
	} {
		if got := endingOf([]byte(c.body)); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestEndingOfAPoll(t *testing.T) {
	for body, want := range map[string]endSignal{
		`{"text":"High","done":false}`:                    saidMore,
		`{"text":"High water","done":true}`:               saidDone,
		`[{"status":"running"},{"status":"completed"}]`:   saidMore,
		`[{"status":"failed"},{"status":"completed"}]`:    saidDone,
		`[{"status":"completed"},{"status":"failed"}]`:    saidError,
		`{"text":"It said \"done\": true, and went on."}`: noSignal,
	} {
		if got := endingOfPoll([]byte(body)); got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

func TestMessageOfAFailure(t *testing.T) {
	for body, want := range map[string]string{
		"{\n \"error\": {\"message\": \"The \\\"deep\\\" model is busy\"}\n}":                      `The "deep" model is busy`,
		`data: {"text":"High"}` + "\n\n" + `data: {"type":"error","detail":"Overloaded"}` + "\n\n": "Overloaded",
		"<html>Bad gateway</html>": "",
	} {
		if got := messageOf([]byte(body)); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
