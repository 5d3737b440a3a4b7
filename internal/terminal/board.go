package terminal

import (
	"io"
	"slices"
	"strings"
	"sync"
)

// Board shows the progress of several things at once: on a terminal in one line, and elsewhere a line for each new stage.
type Board struct {
	Out io.Writer

	mu    sync.Mutex
	lines []*BoardLine
}

// BoardLine is the progress of one of them.
type BoardLine struct {
	board       *Board
	name, stage string
}

// Line adds one.
func (b *Board) Line(name string) *BoardLine {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(b.lines, &BoardLine{board: b, name: name})
	return b.lines[len(b.lines)-1]
}

// Show sets its stage, which is a message up to its first semicolon.
func (l *BoardLine) Show(message string) {
	b := l.board
	b.mu.Lock()
	defer b.mu.Unlock()
	was := l.stage
	if l.stage, _, _ = strings.Cut(message, map[bool]string{true: ";", false: ":"}[Is(b.Out)]); !Is(b.Out) {
		if l.stage != was {
			(&Progress{Out: b.Out}).Show(l.name + ": " + message)
		}
		return
	}
	var parts []string
	for _, line := range slices.DeleteFunc(slices.Clone(b.lines), func(line *BoardLine) bool { return line.stage == "" }) {
		stage, _, _ := strings.Cut(line.stage, ": waiting")
		parts = append(parts, line.name+" "+strings.TrimSuffix(stage, " so far"))
	}
	(&Progress{Out: b.Out}).Show(strings.Join(parts, " | "))
}

// Clear makes room for other output, until the next Show.
func (l *BoardLine) Clear() {
	l.board.mu.Lock()
	defer l.board.mu.Unlock()
	l.stage = ""
	l.board.Clear()
}

// Clear removes the line.
func (b *Board) Clear() { (&Progress{Out: b.Out}).Clear() }
