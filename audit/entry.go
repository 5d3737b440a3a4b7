// Package audit keeps the record of what was decided and done: JSON Lines in which each entry
// carries the hash of the one before it. Several processes may append to one log.
package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

const formatVersion = 1

// Kind says what an entry records.
type Kind string

// The kinds of entry.
const (
	KindDecision Kind = "decision" // written before an action
	KindOutcome  Kind = "outcome"  // written after it
	KindEvent    Kind = "event"    // anything else; Entry.Event names it
)

// Verdict is what was decided.
type Verdict string

// The verdicts.
const (
	Allowed Verdict = "allowed"
	Denied  Verdict = "denied"
	Ask     Verdict = "ask"     // the human must approve
	Invalid Verdict = "invalid" // the call was malformed, so the policy was not consulted
)

// Entry is one line of the log. It may gain fields, so build one with field names.
// Append sets Version, Seq, Prev and Hash, and Time if it is zero.
type Entry struct {
	Version int       `json:"v"`
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Event   string    `json:"event,omitempty"`

	Call    string `json:"call,omitempty"`   // shared by the entries of one call
	Parent  string `json:"parent,omitempty"` // the call that made this one
	Client  string `json:"client,omitempty"`
	Session string `json:"session,omitempty"`

	Tool      string `json:"tool,omitempty"`
	Operation string `json:"operation,omitempty"`
	Risk      int    `json:"risk"`
	Provider  string `json:"provider,omitempty"`
	URL       string `json:"url,omitempty"` // stored without user info, query values or fragment

	Decision Verdict `json:"decision,omitempty"`
	Rule     string  `json:"rule,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	Policy   string  `json:"policy,omitempty"` // the digest of the policy in force

	Outcome  string            `json:"outcome,omitempty"`
	Duration time.Duration     `json:"duration_ns,omitempty"`
	Prompt   *Digest           `json:"prompt,omitempty"`
	Answer   *Digest           `json:"answer,omitempty"`
	Findings []string          `json:"findings,omitempty"`
	Detail   map[string]string `json:"detail,omitempty"`

	Prev string `json:"prev"`
	Hash string `json:"hash,omitempty"`
}

// Digest identifies a text that the log must not contain.
type Digest struct {
	SHA256 string `json:"sha256"`
	Length int    `json:"length"` // in bytes
}

// DigestOf returns the digest of text.
func DigestOf(text string) *Digest {
	return &Digest{SHA256: hashOf([]byte(text)), Length: len(text)}
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
