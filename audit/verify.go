package audit

import (
	"errors"
	"fmt"
)

const maxTornListed = 100

// Report describes the part of a log that was found intact.
type Report struct {
	Entries uint64
	Files   int
	// Hash is the last intact entry's hash. A copy kept elsewhere can later prove that the log up to that entry was not rewritten.
	Hash string
	// Torn lists the first 100 places where a writer died in mid-line. No acknowledged entry
	// is lost there, so they do not fail the log.
	Torn []Problem
}

// Verify checks the chain in dir, in constant memory, while others may append to it. If an
// entry was edited, removed, added, moved or cut off, the error is a *Problem that names the
// first one. Any other error means that the log could not be checked.
func Verify(dir string) (Report, error) {
	s, err := takeSnapshot(dir)
	if err != nil {
		return Report{}, fmt.Errorf("read the audit log: %w", err)
	}
	v := verifier{snapshot: s}
	for _, f := range s.files {
		v.Files++
		v.file, v.line = f.name, 0
		var bad error
		err := f.lines(dir, 0, func(line []byte) bool {
			v.line++
			bad = v.check(line)
			return bad == nil
		})
		if err != nil {
			return v.Report, fmt.Errorf("read the audit log: %w", err)
		}
		if bad != nil {
			return v.Report, bad
		}
	}
	err = v.checkEnd()
	return v.Report, err
}

type verifier struct {
	Report
	snapshot
	file string
	line int
	// partial is an incomplete line since the last entry. What follows it shows whether a
	// crash tore it or somebody damaged it.
	partial *Problem
}

func (v *verifier) problem(format string, args ...any) *Problem {
	return &Problem{File: v.file, Line: v.line, Seq: v.Entries + 1, Reason: fmt.Sprintf(format, args...)}
}

func (v *verifier) check(line []byte) error {
	l, err := unseal(line)
	seq, prev := v.Entries+1, v.Hash
	if seq == 1 {
		prev = noHash
	}
	switch {
	case errors.Is(err, errIncomplete):
		if v.partial == nil {
			v.partial = v.problem("%v: it was cut short, damaged or added", err)
		}
		return nil
	case v.partial != nil && (err != nil || l.Seq != seq || l.Event != eventTornLine && l.Event != eventHeadLost):
		return v.partial
	case err != nil:
		return v.problem("it was edited: %v", err)
	case l.Seq != seq:
		return v.problem("it was removed or moved: entry %d is in its place", l.Seq)
	case l.Prev != prev:
		return v.problem("it does not follow from the entry before it: one of the two was replaced")
	case l.Version > formatVersion:
		return fmt.Errorf("entry %d is in format %d, which needs a newer version of this program", seq, l.Version)
	case l.Event == eventHeadLost:
		return v.problem("the head file was missing when it was written, so entries before it may have been cut off")
	case v.hasHead && seq == v.head.seq && l.Hash != v.head.hash:
		return v.problem("it is not the entry that the head file records")
	}
	v.acceptTorn()
	v.Entries, v.Hash = seq, l.Hash
	return nil
}

func (v *verifier) checkEnd() error {
	switch {
	case !v.hasHead && v.Files > 0:
		return &Problem{File: headName, Reason: fmt.Sprintf(
			"the file is missing or damaged, so entries after %d may have been cut off", v.Entries)}
	case v.hasHead && v.head.seq > v.Entries && v.partial != nil:
		return v.partial
	case v.hasHead && v.head.seq > v.Entries:
		return &Problem{File: fileName(v.head.file), Seq: v.Entries + 1, Reason: fmt.Sprintf(
			"it is missing: the end of the log, up to entry %d, was cut off", v.head.seq)}
	}
	v.acceptTorn()
	return nil
}

func (v *verifier) acceptTorn() {
	if v.partial != nil && len(v.Torn) < maxTornListed {
		v.Torn = append(v.Torn, Problem{File: v.partial.File, Line: v.partial.Line, Reason: "the line was torn by a crash"})
	}
	v.partial = nil
}
