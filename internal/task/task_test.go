package task

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/store"
)

func TestASpecIsReadByItsFields(t *testing.T) {
	for _, spec := range []string{
		`[{"id": "pay", "kind": "action", "label": "Pay now", "state": "disabled", "bounds": [1, 2, 30, 40]}]`,
		`{"page": {"children": [{"testId": "pay", "type": "Button", "name": "Pay  now", "enabled": false, "rect": {"left": 1, "top": 2.4, "w": 30, "h": 40}}]}}`,
		`{"pay": {"kind": "action", "label": "Pay now", "state": {"disabled": true, "checked": false}, "bounds": {"x": 1, "y": 2, "width": 30, "height": 40}}}`,
		"# Layout\r\n\r\n| Test ID | Kind | Label | State | Bounds |\r\n|:--|--|--|--|--|\r\n| `pay` | action | Pay now | disabled | 1, 2, 30, 40 |\r\n",
		"- action pay \"Pay now\" [disabled] 1,2 30x40",
		"Some words.\n\n* **action** `pay` “Pay now” (disabled) at 1,2,30,40\n* the action is above",
	} {
		if got := (Layout{Components: parseSpec(spec)}).Markdown(); got.String() != `- action pay "Pay now" [disabled] 1,2 30x40` {
			t.Errorf("%s gave %s", spec, got)
		}
	}
}

func TestAReplyIsReadWhereItsMeaningIsPlain(t *testing.T) {
	for reply, want := range map[string]string{
		`<think>{"action": "done"}</think>I use {id}: {"Type": "Fill", "target": 7, "value": 10000000, "submit": "true"}`: `"Action":"type","ID":"7","Key":"","URL":"","Direction":"","Text":"10000000","Submit":true`,
		"Not {\"action\": \"done\"}, but\n```json\n{\"action\": {\"type\": \"click\", \"id\": \"a\"}}\n```":               `"Action":"click","ID":"a"`,
		`{"action": "click_at", "args": {"x": "20", "y": "NaN"}}`:                                                         `"X":20,"Y":null`,
		`{"action": "click", "id": "a"} {"action": "done"}`:                                                               "2 JSON objects",
		`{"steps": [{"action": "click", "id": "a"}`:                                                                       "not one JSON object",
		"": "no text",
	} {
		o, err := decodeReply(reply)
		if got := fmt.Sprint(asJSON(parseDecision(o)), err); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", reply, got)
		}
	}
}

func TestNoPartOfACriterionIsIgnored(t *testing.T) {
	for reply, want := range map[string]string{
		`{"plan": {"successCriteria": {"control": "Qty", "value": 3}}}`: `[{"control":"Qty","value":"3"}]`,
		`{"success": [{"control": "Qty", "value": "", "url": null}]}`:   `[{"control":"Qty","value":""}]`,
		`{"success": [{"control": "Pay", "disabled": true}]}`:           `"disabled" cannot be checked`,
		`{"success": [{"control": "Gift", "checked": "on"}]}`:           `"checked" cannot be checked`,
		`{"success": ["the item is in the list"]}`:                      "not of a form",
	} {
		o, _ := decodeReply(reply)
		p, err := parsePlan(o)
		if got := fmt.Sprint(asJSON(p.Success), err); !strings.Contains(got, want) {
			t.Errorf("%s gave %s", reply, got)
		}
	}
}

func TestACriterionChecksTheDuplicateThatItNames(t *testing.T) {
	l := Layout{Components: []analyze.Component{{ID: "qty~tea", Value: "3"}, {ID: "qty~jam", Value: "1"}}}
	for id, wrong := range map[string]bool{"qty~tea": false, "qty~jam": true, "qty~gone": false} {
		if got := l.contradicted([]flow.Criterion{{Control: id, Value: new("3")}}); (got != nil) != wrong {
			t.Errorf("%s: got %v", id, got)
		}
	}
}

func TestAReusedElementIsDetected(t *testing.T) {
	buttons := func(rows string) (all []analyze.Component) {
		for i, row := range strings.Split(rows, ",") {
			all = append(all, analyze.Component{Ref: fmt.Sprint("e", i), Label: "Remove", Row: row})
		}
		return all
	}
	for _, c := range []struct {
		before, after string
		another       bool
	}{
		{"Ann,Bo", "Cy,Bo", false},
		{"Ann,Bo", "Ann", false},
		{"Ann 9 s ago,Bo 9 s ago", "Ann 10 s ago,Bo 10 s ago", false},
		{"Ann,Bo", "Bo,Ann", true},
		{"Ann,Bo", "Cy,Di", true},
		{"Order 1,Order 2,Order 3", "Order 1,Order 3", true},
		{"Order 1,Order 2", "Order 1,Order 7,Order 2", true},
	} {
		if identityChanged("e1", buttons(c.before), buttons(c.after)) != c.another {
			t.Errorf("the second row: want %+v", c)
		}
	}
}

func TestAFlowIsReplayedOnlyForItsOwnTask(t *testing.T) {
	for _, c := range []struct{ name, step, task, want string }{
		{`Add "${ITEM}"`, "inputText: ${ITEM}", ` add  "Rye (dark)". `, "map[ITEM:Rye (dark)]"},
		{`Add "${ITEM}"`, "inputText: ${ITEM}", `Add "Rye" and "Oats"`, ""},
		{`Add ${ITEM}`, "inputText: ${ITEM}", `Add Milk`, "map[ITEM:Milk]"},
		{`Add ${ITEM}`, "inputText: ${ITEM}", `Add Milk and then pay`, ""},
		{`Add "Milk"`, "inputText: Milk", `Add "MILK"`, ""},
		{`Remove "${ITEM}"`, "tapOn: {id: remove-milk}", `Remove "Milk"`, "map[ITEM:Milk]"},
		{`Add "${ITEM}"`, "inputText: ${ITEM}\n- call: {tool: milk}", `Add "Rye"`, "map[ITEM:Rye]"},
		{`Remove "${ITEM}"`, "tapOn: {id: first}", `Remove "Rye"`, ""},
		{`Remove "${ITEM}"`, "inputText: ${ITEM}\n- tapOn: {id: remove-milk}", `Remove "Rye"`, ""},
	} {
		w, got := workflow{Summary: flow.Summarise([]byte("name: '" + c.name + "'\nenv: {ITEM: Milk}\n---\n- " + c.step + "\n- assertPage: Done"))}, ""
		if w.matches(c.task) {
			got = fmt.Sprint(w.values)
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTheIndexFollowsTheFiles(t *testing.T) {
	k := Knowledge{Dir: t.TempDir(), Index: store.New(filepath.Join(t.TempDir(), "db"))}
	defer func() { _ = k.Index.Close() }()
	write := func(path, text string) {
		path = filepath.Join(k.Dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal(err)
		}
	}
	want := func(host, query, titles string) {
		t.Helper()
		found, err := k.Search(t.Context(), host, query, 10)
		var got []string
		for _, d := range found {
			got = append(got, d.Host+" "+d.Title)
		}
		if err != nil || strings.Join(got, ";") != titles {
			t.Errorf("%q: want %q, got %q, %v", query, titles, got, err)
		}
	}
	write("shop.example/a.md", "\ufeff# Returns\r\nThe café takes parcels back. 退货请联系客服")
	write("127.0.0.1_8080/b.TXT", "\xff\xfeI\x00n\x00v\x00o\x00i\x00c\x00e\x00")
	for _, query := range []string{"how do I return a parcel?", "CAFE", "客服", `returns" AND NOT (*:^`} {
		want("", query, "shop.example Returns")
	}
	want("", "invoices", "127.0.0.1:8080 Invoice")
	for _, query := range []string{"", `"`, "the zebra", "服客"} {
		want("", query, "")
	}
	want("shop.example", "invoice", "")
	for _, address := range []string{"shop.example/", "Shop.example/help", "https://shop.example:443/help"} {
		want(address, "returns", "shop.example Returns")
	}
	write("shop.example/a.md", "---\ntags: [zoo]\n---\n\n# Zebras")
	want("", "returns", "")
	want("shop.example", "zebra", "shop.example Zebras")
}
