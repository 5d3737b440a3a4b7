package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// Each effect comes beside a change of text, which alone would need no frame and no second reading.
func TestAnActionsResultHasAllOfItsEffect(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	server := testbed.Start(t, "--policy", "permissive", "--tools", "page")
	const late = `out.textContent = 'Effect'`
	for name, c := range map[string]struct{ html, script string }{
		"a frame callback":   {"", `requestAnimationFrame(() => ` + late + `)`},
		"a timer":            {"", `setTimeout(() => ` + late + `)`},
		"a chain of tasks":   {"", `const {port1, port2} = new MessageChannel(); let n = 20; port1.onmessage = () => n-- ? port2.postMessage(0) : ` + late + `; port2.postMessage(0)`},
		"a size observer":    {`<div id=box></div><script>new ResizeObserver(() => box.offsetHeight && (` + late + `)).observe(box)</script>`, `box.style.height = '9px'`},
		"a drawing loop":     {`<script>let due; (function draw() { if (due) { due = false; ` + late + ` } requestAnimationFrame(draw) })()</script>`, `due = true`},
		"the focus":          {`<style>p.a {display: none} body:focus-within p.a {display: block}</style><div><p class=a>Effect</p></div>`, ""},
		"a sibling's class":  {`<style>.a {visibility: hidden} .on + div .a {visibility: visible}</style><hr id=rule><div><p class=a>Effect</p></div>`, `rule.className = 'on'`},
		"a drawer":           {`<style>nav {position: fixed; left: -300px; top: 200px} :checked + nav {left: 0}</style><input id=box type=checkbox><nav><p>Effect</p></nav>`, `box.checked = true`},
		"a folded box":       {`<style>.a {overflow: hidden; height: 0} :checked + .a {height: auto}</style><input id=box type=checkbox><div class=a><p>Effect</p></div>`, `box.checked = true`},
		"a new style sheet":  {`<div><p class=a style="color: white">Effect</p></div>`, `document.head.append(Object.assign(document.createElement('style'), {textContent: '.a {color: red !important}'}))`},
		"a field's value":    {`<div><p><input id=field></p></div>`, `field.value = 'Effect'`},
		"a distant label":    {`<p id=label hidden>Old</p><div><p><a href=# aria-labelledby=label>x</a></p></div>`, `label.textContent = 'Effect'`},
		"a late shadow root": {`<div><div id=host>Old</div></div>`, `host.attachShadow({mode: 'closed'}).innerHTML = '<p>Effect</p>'`},
		"a popover":          {`<div><div id=tip popover>Effect</div></div>`, `tip.showPopover()`},
	} {
		t.Run(name, func(t *testing.T) {
			d := drive(t, server.For(t), `<p id=count>0</p><p id=out>Nothing</p><button id=go>Go</button>`+c.html+
				`<script>go.onclick = () => { count.textContent++; `+c.script+` }</script>`)
			d.do("click", args{"target": "#go"}, "Effect")
		})
	}

	t.Run("seeded changes", func(t *testing.T) {
		d := drive(t, server.For(t), `<style>.off, .off + .pair {display: none} .faint p {opacity: 0}</style><button id=go>Go</button><main id=root></main><script>
			let seed = 7, made = 0;
			const pick = (list) => list[(seed = seed * 48271 % 2147483647) % list.length];
			const make = () => Object.assign(document.createElement(pick(['div', 'p', 'section', 'span', 'h2', 'li', 'button'])), {textContent: ' Word' + ++made + ' ', className: pick(['', '', 'pair'])});
			const boxes = () => [root, ...root.querySelectorAll('div, section, li')], any = () => pick([...root.querySelectorAll('*')]);
			const grow = () => pick(boxes()).append(make());
			for (let i = 0; i < 40; i++) grow();
			go.onclick = () => { for (let i = 0; i < 2; i++) pick([grow, grow, () => any().classList.toggle(pick(['off', 'faint'])), () => any().prepend(' Word' + ++made + ' '),
				() => { const moved = any(), to = pick(boxes()); if (!moved.contains(to)) to.append(moved); }, () => pick([...root.querySelectorAll('p, h2')])?.remove()])(); grow(); };
		</script>`)
		words := regexp.MustCompile(`Word\d+`)
		before := words.FindAllString(d.call("snapshot", nil).Content, -1)
		for range 25 {
			listed, gone, _ := strings.Cut(d.call("click", args{"target": "#go"}).Content, "gone:")
			after := words.FindAllString(d.call("snapshot", nil).Content, -1)
			for _, word := range slices.Concat(before, after) {
				isNew, isGone := !slices.Contains(before, word), !slices.Contains(after, word)
				if isNew && !slices.Contains(words.FindAllString(listed, -1), word) || isGone && slices.Contains(words.FindAllString(listed, -1), word) {
					t.Fatalf("%s is new: %t, and gone: %t, but the click says:\n%sgone:%s", word, isNew, isGone, listed, gone)
				}
			}
			before = after
		}
	})
}

func TestALongPageComesWholeInParts(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	server := testbed.Start(t, "--policy", "permissive", "--tools", "page")
	allParts := func(d *driven, tool string, given args) (parts []string) {
		for cursor := []string{"", ""}; cursor != nil; cursor = regexp.MustCompile("cursor `(.*?)`").FindStringSubmatch(parts[len(parts)-1]) {
			parts = append(parts, d.call(tool, withArgs(args{"cursor": cursor[1]}, given)).Content)
		}
		return parts
	}
	repeated := func(count int, format string) (text string) {
		for i := range count {
			text += fmt.Sprintf(format, i+1)
		}
		return text
	}
	wantEachOnce := func(parts []string, pattern string, count int) {
		t.Helper()
		if got := strings.Join(regexp.MustCompile(pattern+`\d+`).FindAllString(strings.Join(parts, ""), -1), ""); got != repeated(count, pattern+"%d") {
			t.Errorf("the %d parts do not have each %q once and in order", len(parts), pattern)
		}
	}

	// Comments count towards a section's size, and cost nothing to draw.
	padding := strings.Repeat("<!---->", 500)
	d := drive(t, server, "<table><tr><th>Name<th>Price"+repeated(120, "<tr><td>Row%d<td>1"+padding)+"</table><ol>"+repeated(100, "<li>Step%d"+padding)+"</ol><p id=last>End</p>")
	parts := allParts(d, "extract", nil)
	wantEachOnce(parts, "Row", 120)
	if len(parts) != 3 {
		t.Fatalf("want three sections, got %d", len(parts))
	}
	wantContains(t, parts[1], "| Name | Price |", "1. Step1\n", "100. Step100")
	wantContains(t, parts[2], "End")
	d.evaluate("last.remove()")
	d.fails("invalid_argument", "extract", args{"cursor": regexp.MustCompile("cursor `(.*?)`").FindStringSubmatch(parts[1])[1]}, "has changed")

	d = drive(t, server, "<button onclick=\"document.querySelectorAll('p').forEach((p) => p.append(' sold'))\">Sell</button>"+repeated(300, "<p>Row%d</p>"))
	small := args{"max_chars": 200}
	wantEachOnce(allParts(d, "snapshot", small), "Row", 300)
	cursor := regexp.MustCompile("cursor `(.*?)`").FindStringSubmatch(d.call("snapshot", args{"max_chars": 200, "cursor": "1000"}).Content)[1]
	d.click("button")
	d.do("snapshot", args{"max_chars": 200, "cursor": cursor}, "sold")
}
