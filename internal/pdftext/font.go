package pdftext

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// unknown stands for a glyph whose font does not say which letter it is.
const unknown = "\uFFFD"

const maxCode = 0xFFFF

// font turns a string's codes into letters and widths.
type font struct {
	// wide says that a code has two bytes, and isUnicode that it is also the letter's own number.
	wide, isUnicode, vertical bool
	letters                   map[int]string
	widths                    map[int]float64
	// usualWidth is that of a code with none of its own. It and height are in units of the font's size.
	usualWidth, height float64
}

// fonts has those of one file, by their dictionaries.
type fonts map[string]*font

func (known fonts) load(v pdf.Value) *font {
	if v.Kind() != pdf.Dict {
		return nil
	}
	key := v.String()
	if known[key] == nil {
		f := &font{letters: map[int]string{}, widths: map[int]float64{}, height: 1}
		if v.Key("Subtype").Name() == "Type0" {
			f.readComposite(v)
		} else {
			f.readSimple(v)
		}
		survives(func() { f.readToUnicode(v.Key("ToUnicode")) }) // a letter that is lost here is reported as unknown
		known[key] = f
	}
	return known[key]
}

type character struct {
	text    string
	width   float64
	isSpace bool
}

func (f *font) glyphs(codes string) iter.Seq[character] {
	return func(yield func(character) bool) {
		step := 1
		if f.wide {
			step = 2
		}
		for ; len(codes) >= step; codes = codes[step:] {
			code := codeOf(codes[:step])
			text, named := f.letters[code]
			if !named && f.isUnicode {
				text = string(rune(code))
			} else if !named {
				text = unknown
			}
			width, measured := f.widths[code]
			if !measured {
				width = f.usualWidth
			}
			if !yield(character{text, width, !f.wide && code == ' '}) {
				return
			}
		}
	}
}

func codeOf(bytes string) (code int) {
	for i := range min(len(bytes), 3) {
		code = code<<8 | int(bytes[i])
	}
	return code
}

func (f *font) readComposite(v pdf.Value) {
	encoding, glyphs := v.Key("Encoding").Name(), v.Key("DescendantFonts").Index(0)
	f.wide, f.vertical = true, strings.HasSuffix(encoding, "-V")
	f.isUnicode = strings.Contains(encoding, "-UCS2-") || strings.Contains(encoding, "-UTF16-")
	if f.usualWidth = 1; f.vertical || f.isUnicode { // the widths are by glyph, which is then not the code
		return
	}
	if usual := glyphs.Key("DW"); !usual.IsNull() {
		f.usualWidth = usual.Float64() / 1000
	}
	for list := items(glyphs.Key("W")); len(list) >= 2; {
		first := int(list[0].Int64())
		if list[1].Kind() == pdf.Array {
			for i, width := range items(list[1]) {
				f.widths[first+i] = width.Float64() / 1000
			}
			list = list[2:]
			continue
		}
		for code := max(first, 0); code <= min(int(list[1].Int64()), maxCode); code++ {
			f.widths[code] = at(list, 2).Float64() / 1000
		}
		list = list[min(3, len(list)):]
	}
}

func (f *font) readSimple(v pdf.Value) {
	unit, first, widths := 0.001, int(v.Key("FirstChar").Int64()), items(v.Key("Widths"))
	if m := v.Key("FontMatrix"); !m.IsNull() {
		unit = math.Abs(m.Index(0).Float64())
	}
	widest := 0.0
	for i, width := range widths {
		f.widths[first+i] = width.Float64() * unit
		widest = max(widest, f.widths[first+i])
	}
	if v.Key("Subtype").Name() == "Type3" && widest > 0 && (widest < 0.2 || widest > 3) { // such a font may have any unit
		f.height = widest
	}
	if len(widths) == 0 {
		f.assumeWidths(v.Key("BaseFont").Name())
	}
	encoding, base := v.Key("Encoding"), charmap.Windows1252
	if cmp.Or(encoding.Name(), encoding.Key("BaseEncoding").Name()) == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := ' '; code < 256; code++ {
		f.letters[int(code)] = string(base.DecodeByte(byte(code)))
	}
	if encoding.IsNull() {
		survives(func() { f.readBuiltIn(v.Key("FontDescriptor").Key("FontFile")) })
	}
	code := 0
	for _, item := range items(encoding.Key("Differences")) {
		if item.Kind() == pdf.Name {
			f.name(code, item.Name())
			code++
		} else {
			code = int(item.Int64())
		}
	}
}

var encodingEntry = lazy.Regexp(`dup (\d+) ?/(\S+) put`)

// readBuiltIn reads the encoding at the head of a Type 1 font, which is all that TeX's fonts have.
func (f *font) readBuiltIn(program pdf.Value) {
	head := make([]byte, 16<<10)
	n, _ := io.ReadFull(program.Reader(), head)
	for _, entry := range encodingEntry().FindAllStringSubmatch(string(head[:n]), -1) {
		code, _ := strconv.Atoi(entry[1])
		f.name(code, entry[2])
	}
}

// name gives a code the letters of a glyph's name, such as eacute, f_f, one.sups or uni20AC.
func (f *font) name(code int, name string) {
	name, _, _ = strings.Cut(name, ".")
	var text strings.Builder
	for part := range strings.SplitSeq(name, "_") {
		digits := strings.TrimPrefix(strings.TrimPrefix(part, "uni"), "u")
		if number, err := strconv.ParseUint(digits, 16, 21); err == nil && digits != part && len(digits) >= 4 {
			text.WriteRune(rune(number))
		} else if letter := letterNamed(part); letter != "" {
			text.WriteString(letter)
		} else if strings.TrimFunc(part, unicode.IsLetter) == strconv.Itoa(code) && f.letters[code] != "" {
			return // a bitmap font only numbers its glyphs, as in a65
		} else {
			text.WriteString(unknown)
		}
	}
	f.letters[code] = text.String()
}

// letterNamed asks the library's list of glyph names, which only a font's encoder can reach.
func letterNamed(name string) (letter string) {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return ""
	}
	interpret([]byte("<</Encoding<</Differences[0/"+name+"]>>>> font\n"), func(_ string, operands []pdf.Value) {
		letter = strings.Trim((&pdf.Font{V: operands[0]}).Encoder().Decode("\x00"), "\x00")
	})
	return letter
}

// readToUnicode reads the font's own list of letters. The library ignores that where a font also has an encoding.
func (f *font) readToUnicode(list pdf.Value) {
	set := func(code int, target string, step int) {
		units := make([]uint16, (len(target)+1)/2)
		for i := range units {
			units[i] = uint16(codeOf(target[2*i : min(2*i+2, len(target))]))
		}
		if len(units) > 0 && int(units[0])+step != 0 {
			units[len(units)-1] += uint16(step)
			f.letters[code] = string(utf16.Decode(units))
		}
	}
	// The list is wrapped in PostScript, of which the library knows too little.
	code, _, _ := bytes.Cut(codeIn(list), []byte("endcmap"))
	interpret(code[max(0, bytes.Index(code, []byte("beginbf"))):], func(operator string, operands []pdf.Value) {
		for ; operator == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			set(codeOf(operands[0].RawString()), operands[1].RawString(), 0)
		}
		for ; operator == "endbfrange" && len(operands) >= 3; operands = operands[3:] {
			first, target := codeOf(operands[0].RawString()), operands[2]
			for code := first; code <= min(codeOf(operands[1].RawString()), maxCode); code++ {
				if target.Kind() == pdf.Array {
					set(code, target.Index(code-first).RawString(), 0)
				} else {
					set(code, target.RawString(), code-first)
				}
			}
		}
	})
}
