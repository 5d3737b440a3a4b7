package tab

// carried says that where the tab goes next may hold what the agent composed after a private read, as a redirect
// from its address may, or a form that it has filled.
type carried struct {
	is bool
	// generation is that of the document which has the agent's input, and negative if only an address had it.
	generation int
}

// NoteInput records an action. A click on a later document than the agent's input follows that document's own link.
func (t *Tab) NoteInput(composed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if composed {
		t.carried = carried{true, t.document.Generation}
	} else if t.carried.generation != t.document.Generation {
		t.carried = carried{}
	}
}
