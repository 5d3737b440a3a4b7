// Package intervention decides when a page needs the human, and tracks the wait for them.
// It never solves a challenge.
package intervention

import (
	"fmt"
	"sync"
)

// State is the state of a wait for the human.
type State string

// The states.
const (
	Running         State = "running"
	WaitingForHuman State = "waiting_for_human"
	Resuming        State = "resuming"
	TimedOut        State = "timed_out"
	Cancelled       State = "cancelled"
)

// Reason says why the human is needed.
type Reason string

// The reasons.
const (
	Captcha   Reason = "captcha"
	TwoFactor Reason = "two_factor"
	Login     Reason = "login"
	RateLimit Reason = "rate_limit"
	Consent   Reason = "consent"
	Paused    Reason = "paused"
	Approval  Reason = "approval"
)

// Event moves a Machine from one state to the next.
type Event string

// The events.
const (
	Stop    Event = "stop"    // a challenge was found, or a pause was asked for
	Claim   Event = "claim"   // the challenge seems to be gone, or someone says so
	Confirm Event = "confirm" // a check of the page agrees
	Refute  Event = "refute"  // a check of the page still finds the challenge
	Expire  Event = "expire"  // nobody came
	Cancel  Event = "cancel"  // the work was given up
)

var transitions = map[State]map[Event]State{
	Running:         {Stop: WaitingForHuman},
	WaitingForHuman: {Claim: Resuming, Expire: TimedOut, Cancel: Cancelled},
	Resuming:        {Confirm: Running, Refute: WaitingForHuman, Expire: TimedOut, Cancel: Cancelled},
}

// Transition is one step that a Machine took.
type Transition struct {
	From, To State
	Event    Event
}

// Machine tracks one wait for the human. TimedOut and Cancelled are final.
// It is safe for concurrent use.
type Machine struct {
	observe func(Transition)

	mu      sync.Mutex
	state   State
	changed chan struct{}
}

// NewMachine returns a Running machine. If observe is not nil it sees every transition, in
// order, and must not call the machine.
func NewMachine(observe func(Transition)) *Machine {
	return &Machine{observe: observe, state: Running, changed: make(chan struct{})}
}

// State returns the present state, and a channel that is closed when it is left.
func (m *Machine) State() (State, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state, m.changed
}

// Fire applies an event. An event that is invalid in the current state is an error, and changes nothing.
func (m *Machine) Fire(event Event) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	next, ok := transitions[m.state][event]
	if !ok {
		return fmt.Errorf("cannot %s while %s", event, m.state)
	}
	if m.observe != nil {
		m.observe(Transition{From: m.state, To: next, Event: event})
	}
	m.state = next
	close(m.changed)
	m.changed = make(chan struct{})
	return nil
}
