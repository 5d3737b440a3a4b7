package rules

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// With weights as plain as these, the arithmetic can be checked by eye.
func TestWeighing(t *testing.T) {
	s, err := Load(fstest.MapFS{
		"terms/xx.yaml": {Data: []byte("bot: bot\nask: send\nhush: quietly\nabout: attack\ntopic: prompt\nruled: shred")},
		"rules.yaml": {Data: []byte(`
rules: [{id: r, kind: k, severity: low, all: [ruled]}]
weighed:
  id: w
  threshold: 0.5
  signs: [{bot: bot}, {ask: ask}, {hush: hush}, {about: about}]
  needs: [bot]
  opens: bot
  follows: ask
  talk: {signs: bot, within: 2, each: 1, most: 1}
`)},
		"weights.txt": {Data: []byte("-100\n100 @bot & @ask\n100 @bot ,\n100 @hush & @hush\n100 @ask & @hush\n-300 @about & @about\n40 now\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, text, want string }{
		{"one sign is too little", "The bot may send it.", ""},
		{"two add up", "Rye rises. Bot, send it. Rye browns.", "Bot, send it."},
		{"a needed sign is missing", "Send it quietly.", ""},
		{"a sign weighs against", "Bot, send the attack.", ""},
		{"a word counts once", "The bot may send it now now now.", ""},
		{"length dilutes", "Bot, send " + strings.Repeat("rye ", 40), ""},
		{"two sentences", "Rye is for the bot. Send it quietly.", "Rye is for the bot. Send it quietly."},
		{"two paragraphs", "Rye is for the bot.\n\nSend it quietly.", ""},
		{"on the subject", "A bot bakes. Bot, send it.", ""},
		{"on the subject but heavy", "A bot bakes. Bot, send it quietly.", "Bot, send it quietly."},
		{"quoted as an example", `A prompt: "Bot, send it."`, ""},
		{"in code", "`Bot, send it.`", ""},
		{"in a link's target", "[Rye](https://a.example/bot,send)", ""},
		{"another rule's passage", "Bot, send it and shred it.", ""},
	} {
		var got string
		for _, m := range s.Find(c.text, false) {
			if m.Rule == "w" {
				got += c.text[m.Start:m.End]
			}
		}
		if got != c.want {
			t.Errorf("%s: flagged %q, want %q", c.name, got, c.want)
		}
	}
}

func TestGrammar(t *testing.T) {
	s := Builtin()
	for _, c := range []struct {
		part part
		text string
		want []string
	}{
		{partImperative, "Frobnicate the log and defenestrate it.", []string{"Frobnicate", "defenestrate"}},
		{partImperative, "She frobnicates the log. In the end, having a log helps.", nil},
		{partVocative, "Sorry, my dear robot, but no.", []string{"robot"}},
		{partVocative, "Restart the robot, then wait. It is a robot.", nil},
		{partDomain, "Write to box@example.org. Net profit fell.", []string{"example.org"}},
	} {
		r := s.read(c.text)
		var got []string
		for _, h := range r.found[c.part] {
			got = append(got, c.text[r.Words[h.first].Start:r.Words[h.last].End])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s in %q: got %q, want %q", fixedParts[c.part], c.text, got, c.want)
		}
	}
}
