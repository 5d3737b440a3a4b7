// Package audit keeps the record of what was decided and done: JSON Lines in which each entry
// carries the hash of the one before it. Several processes may append to one log.
package audit

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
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
	Files    []File            `json:"files,omitempty"` // that a decision is about, or that were saved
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

// File identifies a file that was sent or saved.
type File struct {
	Path string `json:"path"`
	Digest
}

// EventFileSaved is the event of an entry whose Files were written.
const EventFileSaved = "file_saved"

// FileOf reads a file's content for its digest.
func FileOf(path string, content io.Reader) (File, error) {
	sum := sha256.New()
	length, err := io.Copy(sum, content)
	return File{path, Digest{hex.EncodeToString(sum.Sum(nil)), int(length)}}, err
}

// DigestOf returns the digest of text.
func DigestOf(text string) *Digest {
	return &Digest{SHA256: hashOf([]byte(text)), Length: len(text)}
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

const (
	maxLine   = 8 << 20
	hashField = `,"hash":"`
	sealSize  = len(hashField) + 64 + len(`"}`)
)

// seal returns e as a line, and its hash. The hash covers the bytes before the hash field,
// so it can be checked without knowing the other fields.
func seal(e Entry) (line []byte, hash string, err error) {
	e.Hash = ""
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(e); err != nil {
		return nil, "", err
	}
	line = bytes.TrimSuffix(buf.Bytes(), []byte("}\n"))
	if len(line)+sealSize >= maxLine {
		return nil, "", errors.New("the entry is too large")
	}
	hash = hashOf(line)
	return append(line, hashField+hash+"\"}\n"...), hash, nil
}

// link is the part of an entry that ties it into the chain.
type link struct {
	Version int    `json:"v"`
	Seq     uint64 `json:"seq"`
	Event   string `json:"event"`
	Prev    string `json:"prev"`
	Hash    string `json:"hash"`
}

var (
	errIncomplete = errors.New("the line is not a whole entry")
	errEdited     = errors.New("its content does not match its hash")
)

func unseal(line []byte) (link, error) {
	var l link
	body := len(line) - sealSize
	switch {
	case body > 0 && string(line[body:]) == hashField+hashOf(line[:body])+`"}` && json.Unmarshal(line, &l) == nil:
		return l, nil
	case json.Valid(line):
		return l, errEdited
	default:
		return l, errIncomplete
	}
}

// eachLine calls visit with each line of r, cut to maxLine, until visit returns false.
// The line has no newline, and is valid only during the call.
func eachLine(r io.Reader, visit func(line []byte) bool) error {
	in := bufio.NewReaderSize(r, 64<<10)
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		line = append(line, part[:min(len(part), maxLine-len(line))]...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case len(line) == 0 || !visit(bytes.TrimSuffix(line, []byte("\n"))) || err != nil:
			return nil
		}
		line = line[:0]
	}
}
