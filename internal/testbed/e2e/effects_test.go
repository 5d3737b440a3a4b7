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
	server := testbed.Start(t, "--policy", "permissive", "--tools", "page,debug")
	const late = `out.textContent = 'Effect'`
	for name, c := range map[string]struct{ html, script string }{
		"a frame callback":     {"", `requestAnimationFrame(() => ` + late + `)`},
		"two frame callbacks":  {"", `requestAnimationFrame(() => requestAnimationFrame(() => ` + late + `))`},
		"a hovered colour":     {`<style>.a {color: white} body:has(#go:focus) .a {color: red}</style><div><p class=a>Effect</p></div>`, ""},
		"a generated name":     {`<style>li:first-child a::before {content: "Effect "}</style><ul id=list><li>Old<li><a href=#>Next</a></ul>`, `list.firstChild.remove()`},
		"a timer":              {"", `setTimeout(() => ` + late + `)`},
		"a timer of 50 ms":     {"", `setTimeout(() => ` + late + `, 50)`},
		"a chain of tasks":     {"", `const {port1, port2} = new MessageChannel(); let n = 20; port1.onmessage = () => n-- ? port2.postMessage(0) : ` + late + `; port2.postMessage(0)`},
		"a size observer":      {`<div id=box></div><script>new ResizeObserver(() => box.offsetHeight && (` + late + `)).observe(box)</script>`, `box.style.height = '9px'`},
		"a drawing loop":       {`<script>let due; (function draw() { if (due) { due = false; ` + late + ` } requestAnimationFrame(draw) })()</script>`, `due = true`},
		"the focus":            {`<style>p.a {display: none} body:focus-within p.a {display: block}</style><div><p class=a>Effect</p></div>`, ""},
		"a sibling's class":    {`<style>.a {visibility: hidden} .on + div .a {visibility: visible}</style><hr id=rule><div><p class=a>Effect</p></div>`, `rule.className = 'on'`},
		"a drawer":             {`<style>nav {position: fixed; left: -300px; top: 200px} :checked + nav {left: 0}</style><input id=box type=checkbox><nav><p>Effect</p></nav>`, `box.checked = true`},
		"a folded box":         {`<style>.a {overflow: hidden; height: 0} :checked + .a {height: auto}</style><input id=box type=checkbox><div class=a><p>Effect</p></div>`, `box.checked = true`},
		"a new style sheet":    {`<div><p class=a style="color: white">Effect</p></div>`, `document.head.append(Object.assign(document.createElement('style'), {textContent: '.a {color: red !important}'}))`},
		"a field's value":      {`<div><p><input id=field></p></div>`, `field.value = 'Effect'`},
		"a distant label":      {`<p id=label hidden>Old</p><div><p><a href=# aria-labelledby=label>x</a></p></div>`, `label.textContent = 'Effect'`},
		"a late shadow root":   {`<div><div id=host>Old</div></div>`, `host.attachShadow({mode: 'closed'}).innerHTML = '<p>Effect</p>'`},
		"a sibling's colour":   {`<style>.a {color: transparent} .on + div .a {color: red}</style><hr id=rule><div><p class=a>Effect</p></div>`, `rule.className = 'on'`},
		"a distant class":      {`<style>body:has(.on) .a {font-size: 0}</style><div><hr id=rule></div><div><p class=a>Effect</p></div>`, `rule.className = 'on'`},
		"a concealed checkbox": {`<label><span style="position: absolute; clip: rect(0, 0, 0, 0)"><input id=box type=checkbox></span>Effect</label>`, `box.checked = true`},
		"a popover":            {`<div><div id=tip popover>Effect</div></div>`, `tip.showPopover()`},
	} {
		t.Run(name, func(t *testing.T) {
			d := drive(t, server.For(t), `<p id=count>0</p><p id=out>Nothing</p><button id=go>Go</button>`+c.html+
				`<script>go.onclick = () => { count.textContent++; `+c.script+` }</script>`)
			d.do("click", args{"target": "#go"}, "Effect")
		})
	}

	t.Run("a delayed tooltip", func(t *testing.T) {
		for _, html := range []string{
			`<p id=tip onmouseenter="setTimeout(() => this.after('Effect'), 100)">Help</p>`,
			`<p id=tip onmouseenter="requestAnimationFrame(() => requestAnimationFrame(() => this.after('Effect')))">Help</p>`,
			`<style>div {width: 0; overflow: hidden; transition: width 600ms 50ms linear} p:hover + div {width: 900px}</style><p id=tip>Help</p><div>Effect</div>`,
		} {
			d := drive(t, server.For(t), `<p id=away>Away</p>`+html)
			d.do("hover", args{"target": "#tip"}, "Effect")
			d.do("hover", args{"target": "#away"})
		}
	})

	t.Run("a form waits for what one field does to the next", func(t *testing.T) {
		d := drive(t, server.For(t), `<input id=country onchange="fetch('/').then(() => state.add(new Option('Utah')))">
			<select id=state onchange="setTimeout(() => { town.readOnly = false; town.value = '' }, 30)"><option>None</select><input id=town readonly>`)
		d.do("fill_form", args{"fields": []args{{"target": "#country", "value": "US"}, {"target": "#state", "value": "Utah"}, {"target": "#town", "value": "Moab"}}})
		d.do("snapshot", nil, "Utah", "Moab")
	})

	t.Run("a colour scheme is no effect of the next action", func(t *testing.T) {
		for _, dark := range []string{"body {background: black}", "html {background: black}", "html {color-scheme: dark}"} {
			d := drive(t, server.For(t), `<style>p {color: black} @media (prefers-color-scheme: dark) {`+dark+`}</style><button>Go</button><div><p>Ink</p></div>`)
			d.do("emulate", args{"color_scheme": "light"})
			d.click("button")
			d.do("emulate", args{"color_scheme": "dark"})
			wantLacks(t, d.do("click", args{"target": "button"}, "Nothing"), "Ink")
		}
	})

	t.Run("our own waits are no timers of the page", func(t *testing.T) {
		d := drive(t, server.For(t), `<div style="height: 300vh"></div><button>Far</button>`)
		wantLacks(t, d.do("scroll", args{"direction": "down"}, "Scrolled"), "timer")
		wantLacks(t, d.do("click", args{"target": "button"}, "Clicked"), "timer")
	})

	t.Run("a debounced effect is announced", func(t *testing.T) {
		d := drive(t, server.For(t), `<input id=plain><input id=now oninput="out.textContent = 'Searching'; setTimeout(() => {}, 60000)">
			<input id=later oninput="setTimeout(() => out.textContent = 'Found', 60000)"><button onclick="this.disabled = true; setTimeout(() => {}, 60000)">Go</button>
			<p id=out></p><script>setTimeout(() => {}, 60000)</script>`)
		wantLacks(t, d.do("type", args{"target": "#plain", "text": "rye"}, "rye"), "timer")
		wantLacks(t, d.do("type", args{"target": "#now", "text": "rye"}, "Searching"), "timer")
		d.do("type", args{"target": "#later", "text": "rye"}, "has set a timer")
		d.do("click", args{"target": "button"}, "[disabled]", "has set a timer")
	})

	t.Run("what changes between two actions is no effect of the second", func(t *testing.T) {
		for _, change := range []string{
			`text.firstChild.data = 'Later'`, `shadow.firstChild.textContent = 'Later'`, `sheet.sheet.insertRule('#folded#folded {display: block}')`,
			`for (let i = 0; i < 400; i++) text.title = i; text.textContent = 'Later'`,
		} {
			// The second click restyles everything, so all is read again after it.
			d := drive(t, server.For(t), `<style id=sheet>#folded {display: none}</style><div><p id=text>Early</p><p id=folded>Later</p><div id=host></div></div>
				<button id=first onclick="window.shadow = host.attachShadow({mode: 'open'}); shadow.innerHTML = '<p>Inner</p>'; this.textContent = 'Done'">First</button>
				<button id=second onclick="document.body.className = 'on'; this.textContent = 'Effect'">Second</button>
				<script>onhashchange = () => { `+change+` }</script>`)
			d.do("click", args{"target": "#first"}, "Inner")
			d.do("navigate", args{"url": d.origin + "#on"})
			d.do("wait_for", args{"text": "Later"})
			wantLacks(t, d.do("click", args{"target": "#second"}, "Effect"), "Later", "Early", "Inner")
		}
	})

	t.Run("far down a large page", func(t *testing.T) {
		d := drive(t, server.For(t), `<button id=cut onclick="list.children[700].remove()">Cut</button><button id=tick onclick="list.lastChild.firstChild.checked = true">Tick</button><ul id=list>`+
			strings.Repeat("<li><input type=checkbox>Row</li>", 900)+"</ul>")
		wantLacks(t, d.do("click", args{"target": "#cut"}, "far from the viewport"), "Nothing")
		d.do("click", args{"target": "#tick"}, "[checked]")
	})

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
	cursorIn := func(part string) string {
		_, rest, _ := strings.Cut(part, "cursor `")
		cursor, _, _ := strings.Cut(rest, "`")
		return cursor
	}
	allParts := func(d *driven, tool string, given args) (parts []string) {
		for cursor := ""; parts == nil || cursor != ""; cursor = cursorIn(parts[len(parts)-1]) {
			parts = append(parts, d.call(tool, withArgs(args{"cursor": cursor}, given)).Content)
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
	d := drive(t, server, "<table><tr><td>Name<th>Price<tr><td>First<td>0<tbody><tr><th colspan=2>Group"+repeated(120, "<tr><td>Row%d<td>1"+padding)+"</table><ol>"+repeated(100, "<li>Step%d"+padding)+"</ol><p id=last>End</p>")
	parts := allParts(d, "extract", nil)
	wantEachOnce(parts, "Row", 120)
	if len(parts) != 3 {
		t.Fatalf("want three sections, got %d", len(parts))
	}
	wantContains(t, parts[1], "| Name | Price |", "1. Step1\n", "100. Step100")
	wantLacks(t, parts[1], "First", "Group")
	wantContains(t, parts[2], "End")
	d.evaluate("last.remove()")
	d.fails("invalid_argument", "extract", args{"cursor": cursorIn(parts[1])}, "has changed")

	d = drive(t, server, "<button onclick=\"first.remove(), document.querySelectorAll('i').forEach((i) => i.append(' sold'))\">Sell</button><p id=first>Soon gone</p>"+repeated(300, "<p><a href=#>Row%d</a><p><i></i>"))
	parts = allParts(d, "snapshot", args{"max_chars": 200})
	wantEachOnce(parts, "Row", 300)
	third := args{"max_chars": 200, "cursor": cursorIn(d.call("snapshot", args{"max_chars": 200, "cursor": cursorIn(parts[0])}).Content)}
	d.click("button")
	rows := regexp.MustCompile(`Row\d+`)
	if changed := d.do("snapshot", third, "sold"); rows.FindString(changed) != rows.FindString(parts[2]) {
		t.Errorf("it goes on at another row than in:\n%s\n%s", parts[2], changed)
	}
	d.do("navigate", args{"action": "reload"})
	d.fails("invalid_argument", "snapshot", third, "has changed")
}
