package words

import (
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const softHyphen = '\u00AD'

type class uint8

const (
	separator class = iota
	letter
	unspaced
	ignored
)

// plainLower maps ASCII letters and digits to lower case, and all else to 0.
var plainLower = func() (table [256]byte) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		table[c], table[unicode.ToUpper(c)] = byte(c), byte(c)
	}
	return table
}()

func classify(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return letter
	case r == '\t', r == '\n', r == '\r', ' ' <= r && r < 0x7F:
		return separator
	case 0x0410 <= r && r <= 0x044F: // Cyrillic, to spare it the tables
		return letter
	// Korean has spaces, but joins its particles to the word.
	case 0x3400 <= r && r <= 0x9FFF, 0x3041 <= r && r <= 0x30FF, 0xAC00 <= r && r <= 0xD7A3, 0x0E01 <= r && r <= 0x0E4E:
		return unspaced
	// Accents, Arabic vowel signs and the Arabic filler.
	case 0x0300 <= r && r <= 0x036F, 0x064B <= r && r <= 0x065F, r == 0x0640, Invisible(r), unicode.IsControl(r):
		return ignored
	case unicode.IsLetter(r), unicode.IsMark(r), unicode.IsDigit(r):
		return letter
	}
	return separator
}

// Invisible reports whether r normally has no glyph and no width.
func Invisible(r rune) bool {
	switch {
	case r < 0x200B:
		return r == softHyphen || r == 0x034F || r == 0x061C || r == 0x115F || r == 0x1160 ||
			r == 0x17B4 || r == 0x17B5 || 0x180B <= r && r <= 0x180F
	case r <= 0x206F:
		return r <= 0x200F || 0x202A <= r && r <= 0x202E || r >= 0x2060
	}
	return r == 0x3164 || 0xFE00 <= r && r <= 0xFE0F || r == 0xFEFF || r == 0xFFA0 ||
		0x1D173 <= r && r <= 0x1D17A || 0xE0000 <= r && r <= 0xE0FFF
}

// decompose returns the compatibility decomposition of one character, or nil.
func decompose(r rune, char string) []byte {
	// Han and most of the Russian alphabet have none, which spares them the tables.
	if 0x4E00 <= r && r <= 0x9FFF || 'а' <= r && r <= 'я' && r != 'й' {
		return nil
	}
	plain := norm.NFKD.PropertiesString(char).Decomposition()
	// A few characters expand to whole phrases, which would multiply the work.
	if len(plain) > 2*len(char) && utf8.RuneCount(plain) > 3 {
		return nil
	}
	return plain
}

// lookalikes lists, after each Latin letter, the Cyrillic, Greek, Armenian, Coptic, Cherokee, Lisu and phonetic letters drawn like it.
var lookalikes = sync.OnceValue(func() map[rune]rune {
	const table = "aаАαΑɑᴀᎪꓮ bВЬьΒвʙᏴꓐƅ cсСϲϹᴄᏟꓚⲥ dԁᴅᎠꓓԀ eеЕΕεᴇᎬꓰҽє fꜰϜꓝ gɡԍɢցԌᏀꓖ hһҺНΗнհʜᎻꓧ iіІιΙɪӀɩꓲ jјЈϳᴊͿᎫꓙ kкКκΚᴋᏦꓗ lӏʟᏞꓡǀ mМΜмᴍᎷꓟϺ " +
		"nΝηոпɴꓠռ oоОοΟօᴏՕꓳⲟσ pрРρΡᴘᏢꓑⲣ qԛԚզ rгʀᎡꓣ sѕЅꜱᏚꓢՏ tТΤτтᴛᎢꓔ uυսᴜՍꓴʋ vνѵѴᴠᏙꓦ wԝԜωᴡᎳꓪѡɯ xхХχΧꓫ yуУүҮΥγʏꓬ zΖᴢᏃꓜ"
	m := map[rune]rune{}
	var latin rune
	for _, r := range table {
		if r < utf8.RuneSelf {
			latin = r
		} else {
			m[r] = latin
		}
	}
	return m
})

func allLookLatin(letters []rune) bool {
	return !slices.ContainsFunc(letters, func(r rune) bool { return lookalikes()[r] == 0 })
}
