package guard

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const notText = "not UTF-8 text"

// textOf decodes a file, and reports whether it is text.
func textOf(data []byte) ([]byte, bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err == nil && utf8.Valid(text) && bytes.IndexByte(text, 0) < 0
}

// sniff spares reading all of a large file that begins as no text does.
func sniff(root *os.Root, name string) (size int64, mayBeText bool) {
	const small = 256 << 10
	info, err := root.Stat(name)
	if err != nil || info.Size() < small {
		return 0, true
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, true // reading it says why
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 8<<10)
	_, _ = file.Read(start)
	start, _ = textOf(start)
	return info.Size(), bytes.IndexByte(start, 0) < 0
}

// Bundle makes one Markdown text of the Bundled files, each under its path in a fence that nothing in it can close.
func (s Selection) Bundle() File {
	var out bytes.Buffer
	for _, file := range s.Bundled {
		text, _ := textOf(file.data)
		fence := "```"
		for bytes.Contains(text, []byte(fence)) {
			fence += strings.Repeat("`", 1+len(fence)/16) // a long run takes few rounds
		}
		heading, language := file.label, strings.TrimPrefix(path.Ext(file.label), ".")
		if quoted := strconv.Quote(heading); quoted != `"`+heading+`"` { // a name may have a line break in it
			heading = quoted
		}
		if strings.ContainsFunc(language, func(r rune) bool { return r < '0' || r > 'z' || r == '`' }) {
			language = ""
		}
		fmt.Fprintf(&out, "## %s\n\n%s%s\n%s", heading, fence, language, text)
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			out.WriteByte('\n')
		}
		out.WriteString(fence + "\n\n")
	}
	return File{name: "source-files.txt", data: bytes.TrimSuffix(out.Bytes(), []byte("\n")), modified: time.Now(), parts: s.Bundled}
}
