package electron

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

const (
	keptLines = 2000
	maxLine   = 2000 // bytes
	// maxExcerpt keeps an excerpt within one result.
	maxExcerpt = 40_000
)

var (
	colours = lazy.Regexp(`\x1b\[[\d;?]*[A-Za-z]`)
	// debuggerNoise matches the lines about our own connections, which reveal the debugging addresses.
	debuggerNoise = lazy.Regexp(`^(Debugger (listening on|ending on|attached\.)|DevTools listening on|For help, see: https://nodejs|Waiting for the debugger)`)
)

// output keeps the last lines that an app has printed.
type output struct {
	mu      sync.Mutex
	lines   []string
	count   int // of all lines so far
	partial []byte
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(text) {
		o.partial = append(o.partial, piece[:min(len(piece), maxLine+1-len(o.partial))]...)
		if piece[len(piece)-1] != '\n' {
			break
		}
		if line := cleanLine(o.partial); line != "" && !debuggerNoise().MatchString(line) {
			o.lines, o.count = append(o.lines[max(0, len(o.lines)-keptLines+1):], line), o.count+1
		}
		o.partial = o.partial[:0]
	}
	return len(text), nil
}

func cleanLine(raw []byte) string {
	line := strings.TrimRight(string(raw), " \r\n")
	if len(line) > maxLine {
		line = line[:maxLine] + "…"
	}
	return strings.ToValidUTF8(colours().ReplaceAllString(line, ""), "")
}

// Query selects the last Limit lines after line number After that contain Find, ignoring case.
type Query struct {
	After, Limit int
	Find         string
}

// Excerpt is the answer to a Query.
type Excerpt struct {
	Lines []string
	// Last is the number of the newest whole line, and Omitted counts earlier ones that matched or are no longer kept.
	Last, Omitted int
}

// Output returns some of what a launched app has printed, including an unfinished last line.
func (a *App) Output(q Query) Excerpt { return a.output.excerpt(q) }

func (o *output) excerpt(q Query) Excerpt {
	o.mu.Lock()
	defer o.mu.Unlock()
	forgotten := o.count - len(o.lines)
	lines := slices.Clone(o.lines[min(len(o.lines), max(0, q.After-forgotten)):])
	if unfinished := cleanLine(o.partial); unfinished != "" {
		lines = append(lines, unfinished)
	}
	find := strings.ToLower(q.Find)
	lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(strings.ToLower(line), find) })
	from := len(lines)
	for size := 0; from > 0 && len(lines)-from < q.Limit && size < maxExcerpt; size += len(lines[from]) {
		from--
	}
	return Excerpt{Lines: lines[from:], Last: o.count, Omitted: from + max(0, forgotten-q.After)}
}
