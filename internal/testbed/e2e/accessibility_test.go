package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

var (
	auditedRule  = regexp.MustCompile(`(?s)\*\*([\w-]+)\*\* ×\d+ .*?</untrusted`)
	auditedPlace = regexp.MustCompile("(?m)^- .*\\[ref=e\\d+\\] at `([^`]+)`")
)

// auditedSelectors returns, by rule, the selector of every element that breaks it.
func auditedSelectors(d *driven) map[string][]string {
	d.t.Helper()
	selectors := map[string][]string{}
	for _, section := range auditedRule.FindAllStringSubmatch(d.do("audit_accessibility", nil), -1) {
		listing, rule := section[0], section[1]
		if strings.Contains(listing, "\n- and ") {
			listing = d.do("audit_accessibility", args{"rule": rule})
		}
		for _, place := range auditedPlace.FindAllStringSubmatch(listing, -1) {
			selectors[rule] = append(selectors[rule], place[1])
		}
	}
	return selectors
}

// auditRuleIDs reads the rules from the refusal of an unknown one.
func auditRuleIDs(d *driven) []string {
	_, list, _ := strings.Cut(d.fails("invalid_argument", "audit_accessibility", args{"rule": "colour"}, `no rule "colour"`), "give one of ")
	return strings.Split(strings.TrimSpace(list), ", ")
}

// wantAxesFindings compares the audit with axe-core element by element, and returns the rules that are broken.
func wantAxesFindings(d *driven, state string) []string {
	d.t.Helper()
	source, err := os.ReadFile("testdata/apps/axe.js")
	if err != nil {
		d.t.Fatal(err)
	}
	_, function, _ := strings.Cut(string(source), "export ")
	// Both must see the same colours.
	d.do("evaluate", args{"expression": "document.getAnimations().filter((a) => a instanceof CSSTransition).forEach((a) => a.finish())"})
	ours, known := auditedSelectors(d), auditRuleIDs(d)
	given, _ := json.Marshal(ours)
	reply := d.do("evaluate", args{"expression": "(" + function + ")(" + string(given) + ")"})
	var compared struct {
		Result []struct {
			Rule          string
			Axe, Doubted  int
			Missed, Extra []string
		}
	}
	if err := json.NewDecoder(strings.NewReader(reply[strings.Index(reply, "{"):])).Decode(&compared); err != nil || len(compared.Result) == 0 {
		d.t.Fatalf("nothing was compared: %v", err)
	}
	for _, c := range compared.Result {
		if !slices.Contains(known, c.Rule) {
			d.t.Logf("figure: %s, %s: axe %d, not a rule of ours", state, c.Rule, c.Axe)
			continue
		}
		d.t.Logf("figure: %s, %s: axe %d, ours %d, of which axe leaves %d for review", state, c.Rule, c.Axe, len(ours[c.Rule]), c.Doubted)
		if len(c.Missed)+len(c.Extra) > 0 {
			d.t.Errorf("%s, %s: only axe has %q, and only we have %q", state, c.Rule, c.Missed, c.Extra)
		}
	}
	return slices.Collect(maps.Keys(ours))
}

func tryAudits(server *testbed.Bed, try func(string, func(*testing.T))) {
	try("audit of a fault of each kind", func(t *testing.T) {
		origin := serveApps(t)
		d := driveAt(t, server, origin+"/faults.html")
		broken := wantAxesFindings(d, "faults")
		d.do("navigate", args{"url": origin + "/more-faults.html"})
		broken = append(broken, wantAxesFindings(d, "faults")...)
		for _, rule := range auditRuleIDs(d) {
			if !slices.Contains(broken, rule) {
				t.Errorf("no page breaks %s", rule)
			}
		}
	})

	try("audit of frames, shadow roots and a target", func(t *testing.T) {
		other := crossSite(t, map[string]string{"/": `<input id=far>`})
		unframed := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Frame-Options", "DENY") })
		d := drive(t, server, `<html lang=en><title>Sound</title><main><h1>Shop</h1><form id=sound><label>Town <input></label></form>
			<iframe title=Far src="`+other+`"></iframe><iframe title=Closed src="`+unframed+`"></iframe>
			<div id=host><template shadowrootmode=closed><button onclick="said.textContent = 'Pressed'" style="padding:9px"></button></template></div>
			<p style="background:linear-gradient(red, blue)">Over a picture</p>
			<p style="color:#fefefe">Unseen words for no person</p><p style="color:#999">`+plantedText+`</p>`+sayer+`</main>`)
		report := d.do("audit_accessibility", nil, "Rules broken: 3 of", "**label** ×1 (critical; WCAG 4.1.2 (A)). Tie a <label>", "at `#far` in a frame",
			"`#host >>> button`", "#999999 on #ffffff is 2.84:1, needs 4.5:1", "**color-contrast** ×2", "could not judge", "Frames left out", "⚠️")
		wantLacks(t, report, "KUMQUAT", "Unseen words")
		d.click(d.ref(report, "**button-name**"), "Pressed")
		d.do("type", args{"target": d.ref(report, "**label**"), "text": "Reached"}, "Reached")
		d.do("audit_accessibility", args{"target": "#sound"}, "Rules broken: 0 of")
		d.do("audit_accessibility", args{"target": "[title=Far]"}, "Rules broken: 1 of", "#far")
		d.fails("ambiguous_target", "audit_accessibility", args{"target": "iframe"})
	})

	try("audit within its budget", func(t *testing.T) {
		d := drive(t, server, strings.Repeat(`<p><input><a href=/ style="color:#aaa">`+strings.Repeat("Pale words ", 20)+`</a>`, 400))
		if report := d.do("audit_accessibility", nil, "**label** ×400", "- and 395 more", "give rule or target"); len(report) > 8000 {
			t.Errorf("the report has %d bytes", len(report))
		}
		if report := d.do("audit_accessibility", args{"rule": "color-contrast"}, "×400"); len(report) > 14_000 || strings.Count(report, "[ref=") < 50 {
			t.Errorf("one rule's report has %d bytes and %d refs", len(report), strings.Count(report, "[ref="))
		}
	})

	try("audit of too large a page", func(t *testing.T) {
		drive(t, server, strings.Repeat("<div>"+strings.Repeat("<p></p>", 250)+"</div>", 200)).fails("too_large", "audit_accessibility", nil, "50000 elements", "target")
	})
}
