package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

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
