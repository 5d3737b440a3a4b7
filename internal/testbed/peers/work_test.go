package peers

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// The small page tells each effect in a heading, which every kind of snapshot has.
const smallPage = `<!doctype html><title>Order</title><link rel=icon href="data:,"><h1>Page %s</h1>
<nav><a href=#a>Shop</a> <a href=#b>Orders</a> <a href=#c>Help</a></nav><p>Leave a note for the baker, and count your loaves.
<p><label>Note <input oninput="echo.textContent = 'Holds ' + this.value"></label> <label><input type=checkbox> Sliced</label>
<select aria-label=Size><option>Small<option>Large</select> <button onclick="count.textContent = 'Clicks ' + ++clicks">Add</button>
<button onclick="count.textContent = 'Clicks ' + ++clicks">More</button>
<h2 id=count>Clicks 0</h2><h2 id=echo>Holds nothing</h2><script>let clicks = 0</script>`

func serve(t testing.TB) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/small/{name}", func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprintf(w, smallPage, r.PathValue("name")) })
	mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><title>Stock</title><link rel=icon href="data:,"><table>`)
		for i := range 5000 {
			_, _ = fmt.Fprintf(w, `<tr><td>%d<td><a href="#%[1]d">Item %[1]d</a><td>%d.00<td><button>Remove</button>`, i, i%90)
		}
	})
	mux.Handle("/swagger/", http.StripPrefix("/swagger/", http.FileServer(http.Dir(testbed.Installed(t, "apps", "swagger-ui-dist")))))
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join("..", "e2e", "testdata", "apps"))))
	mux.HandleFunc("GET /api/books/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"id": %s, "title": "Tides of the North Sea"}`, r.PathValue("id"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// largeRounds are fewer, as the large page takes each peer half a minute.
const largeRounds = 3

// turn is one start of a contestant.
type turn struct {
	contestant
	t       testing.TB
	session *mcp.ClientSession
	home    string
	figures figures
	last    string
	// known has the results since the last snapshot, whose refs all still hold.
	known string
	spent int
	// mayTimeOut lets a peer give up on the large page, as one does on a slow machine.
	mayTimeOut bool
}

func (c contestant) take(t testing.TB, origin string, into figures, round int) {
	home, err := os.MkdirTemp("", "peer") // a short path, for a socket
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	u, cmd := &turn{contestant: c, t: t, home: home, figures: into}, c.command(home)
	cmd.Env = append(cmd.Env, "BENCH_TURN="+home)
	started := time.Now()
	u.session, err = mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-06-18"})
	if err == nil {
		defer u.finish()
		_, err = u.session.ListTools(t.Context(), nil)
	}
	if into.add(start, time.Since(started)); err != nil {
		t.Fatalf("%s: %v", c.name, err)
	}
	u.smallWork(origin)
	if round < largeRounds {
		u.swaggerTask(origin)
		u.largeWork(origin)
	}
}

func (u *turn) finish() {
	if u.close != nil {
		_, _ = u.session.CallTool(context.Background(), &mcp.CallToolParams{Name: u.close.tool, Arguments: u.close.args})
	}
	_ = u.session.Close()
	// What is still shutting down would slow the next one.
	testbed.Until(u.t, u.name+" to end", func() bool { return len(u.processes()) == 0 })
}

func (u *turn) processes() []*process.Process {
	all, _ := process.Processes()
	return slices.DeleteFunc(all, func(p *process.Process) bool {
		environment, _ := p.Environ()
		return !slices.Contains(environment, "BENCH_TURN="+u.home)
	})
}

// do makes a call, which must succeed and say each of the given things.
func (u *turn) do(r request, says ...string) time.Duration {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), testbed.Timeout)
	defer cancel()
	started := time.Now()
	result, err := u.session.CallTool(ctx, &mcp.CallToolParams{Name: r.tool, Arguments: r.args})
	took := time.Since(started)
	if u.last = ""; err != nil {
		u.t.Fatalf("%s %v: %v", u.name, r, err)
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			u.last += text.Text
		}
	}
	if *show && u.name == "webpuppet-mcp" {
		fmt.Printf("%v took %s:\n%.3000s\n\n", r, took, u.last)
	}
	if u.known = u.last + "\n" + u.known; r.tool == u.snapshot.tool && r.args["find"] == nil {
		u.known = u.last
	}
	if result.IsError && u.mayTimeOut && regexp.MustCompile(`(?i)timed? ?out`).MatchString(u.last) {
		fmt.Printf("%s gave up on %s after %.1f s, which is counted as its time\n", u.name, r.tool, took.Seconds())
		return took
	}
	if u.spent += len(u.last); result.IsError || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(u.last, part) }) {
		u.t.Fatalf("%s %v: want %q in:\n%.3000s", u.name, r, says, u.last)
	}
	return took
}

// refOf returns the ref that an element was last given, or "".
func (u *turn) refOf(element string) string {
	for _, line := range regexp.MustCompile(`.*`+element+`.*`).FindAllString(u.known, -1) {
		if match := regexp.MustCompile(`(?:ref|uid)=(\w+)`).FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}

func (u *turn) smallWork(origin string) {
	const repeats = 5
	u.figures.add(coldNavigate, u.do(u.navigate(origin+"/small/cold")))
	u.do(u.snapshot, "Page cold")
	for i := range repeats {
		u.figures.add(warmNavigate, u.do(u.navigate(fmt.Sprint(origin, "/small/", i))))
		u.figures.add(firstSnapshot, u.do(u.snapshot, fmt.Sprint("Page ", i)))
	}
	for i := range repeats {
		// The buttons take turns, so that the pointer has to move.
		u.act(click, clickAndKnow, u.click(u.refOf([]string{`button "Add"`, `button "More"`}[i%2])), fmt.Sprint("Clicks ", i+1))
		u.act(fill, fillAndKnow, u.fill(u.refOf(`textbox "Note`), fmt.Sprint("rye ", i)), fmt.Sprint("Holds rye ", i))
	}
}

// act times an action and the snapshot after it, which counts towards knowing its effect unless the result has told that.
func (u *turn) act(alone, known row, action request, effect string) {
	took := u.do(action)
	u.figures.add(alone, took)
	told := strings.Contains(u.last, effect)
	looking := u.do(u.snapshot, effect)
	if u.figures.add(smallSnapshot, looking); !told {
		took += looking
	}
	u.figures.add(known, took)
}

func (u *turn) largeWork(origin string) {
	u.mayTimeOut = u.name != "webpuppet-mcp"
	defer func() { u.mayTimeOut = false }()
	// Each is the first look at a page that has just loaded.
	u.do(u.navigate(origin + "/large"))
	u.figures.add(largeSnapshot, u.do(u.snapshot, "Item 12"))
	if u.weigh(); u.search != nil {
		u.do(u.navigate(origin + "/large?again"))
		u.figures.add(largeSearch, u.do(u.search("Item 4321"), "Item 4321"))
	}
}

// weigh adds up the resident and the proportional set sizes of the server's own processes, as Linux gives them.
func (u *turn) weigh() {
	for r, name := range map[row]string{memory: "Rss", sharedMemory: "Pss"} {
		total := 0
		for _, p := range u.processes() {
			program, _ := p.Exe()
			sizes, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", p.Pid))
			if _, rest, found := strings.Cut(string(sizes), "\n"+name+":"); found && regexp.MustCompile(`^(node|agent-browser|webpuppet)`).MatchString(filepath.Base(program)) {
				kilobytes, _ := strconv.Atoi(strings.Fields(rest)[0])
				total += kilobytes
			}
		}
		if total > 0 {
			u.figures[r] = append(u.figures[r], float64(total)*1024/1e6)
		}
	}
}

// swaggerTask runs one operation as a thrifty agent would: it looks only when its results so far lack what it needs.
func (u *turn) swaggerTask(origin string) {
	find := func(words, element string) string {
		if u.refOf(element) == "" {
			u.do(u.await(words))
		}
		if u.refOf(element) == "" && u.search != nil {
			u.do(u.search(words))
		}
		if u.refOf(element) == "" {
			u.do(u.snapshot)
		}
		return u.refOf(element)
	}
	u.spent, u.known = 0, ""
	started := time.Now()
	u.do(u.navigate(origin + "/swagger.html"))
	u.do(u.click(find("Find a book", `button "GET /books.*Find a book`)))
	u.do(u.click(find("Try it out", `button "Try it out"`)))
	u.do(u.fill(find("Execute", `textbox "id"`), "7"))
	u.do(u.click(find("Execute", `button "Execute"`)))
	if !strings.Contains(u.last, "Tides") {
		u.do(u.await("Tides"))
	}
	if !strings.Contains(u.last, "North Sea") && u.search != nil {
		u.do(u.search("Tides"), "North Sea")
	} else if !strings.Contains(u.last, "North Sea") {
		u.do(request{u.snapshot.tool, args{"interactive": false}}, "North Sea")
	}
	u.figures.add(taskTime, time.Since(started))
	u.figures[taskBytes] = append(u.figures[taskBytes], float64(u.spent))
}
