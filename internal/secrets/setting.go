package secrets

import (
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// setting is a name with a value, as in NAME=value or NAME: value.
type setting struct {
	name      string
	nameStart int
	// tight says that an equals sign has no space or quote before it and no space after it, as in a shell.
	tight, colon bool
	start, end   int
	quoted       bool
}

// secretInSetting reads the setting around the = or : at an offset.
func secretInSetting(text string, at int) spot {
	nameEnd := blanks.skipBack(text, at)
	if nameEnd > 0 && quotes[text[nameEnd-1]] {
		nameEnd--
	}
	s := setting{nameStart: nameBytes.skipBack(text, nameEnd), colon: text[at] == ':'}
	if s.nameStart > 0 && text[s.nameStart-1] == '\\' && s.nameStart < nameEnd && text[s.nameStart] == 'n' {
		s.nameStart++ // a file inside a JSON string has escaped line breaks
	}
	s.name = text[s.nameStart:nameEnd]
	kind := kindOfName(s.name)
	if kind == "" {
		return spot{}
	}
	s.start = blanks.skip(text, at+1)
	s.tight = !s.colon && nameEnd == at && s.start == at+1
	if s.start == len(text) || isOperand(text, s, at) {
		return spot{}
	}
	var separator byte
	if !s.colon && isConnectionField(s.name) {
		separator = connectionSeparator(text, s.nameStart, s.start)
	}
	if separator != 0 && (s.tight || separator == ';') {
		s.readValue(text, separator)
		// With commas or spaces, the fields could be a call's arguments or a row of statements.
		value, likeCode := text[s.start:s.end], separator == ',' || !s.tight
		if g := gradeOfEncoded(value); g < plain || likeCode && !s.quoted && (g < mixed || isExpression(value)) {
			return spot{}
		}
		return spot{kindConnection, s.start, s.end}
	}
	s.readValue(text, ' ')
	if need, ok := s.gradeNeeded(text, kind); !ok || gradeOf(text[s.start:s.end]) < need {
		return spot{}
	}
	return spot{kind, s.start, s.end}
}

// isOperand says that the name is compared, declared or expanded, as in NAME == x, NAME := x or ${NAME:?unset}.
func isOperand(text string, s setting, at int) bool {
	before := text[:s.nameStart]
	return text[at+1] == '=' || text[at+1] == text[at] || s.colon && s.start == at+1 && !quotes[text[s.start]] ||
		strings.HasSuffix(before, "${") || s.colon && strings.HasSuffix(before, "$")
}

// A value without quotes also ends at an address's next parameter, and where a string in code closes.
var afterValue = lazy.Regexp(`&[a-z_]+=|'[)\]},;.+]`)

// readValue moves start and end to the value, inside any quotes.
func (s *setting) readValue(text string, separator byte) {
	var enclosing string
	if s.tight && s.nameStart > 0 && quotes[text[s.nameStart-1]] {
		enclosing = text[s.nameStart-1 : s.nameStart]
	}
	rest := text[s.start:min(len(text), s.start+longestValue)]
	for _, pair := range [][2]string{{`"`, `"`}, {`'`, `'`}, {`\"`, `\"`}, {"“", "”"}, {"‘", "’"}, {"{", "}"}} {
		if inner, ok := strings.CutPrefix(rest, pair[0]); ok && pair[0] != enclosing && (pair[0] != "{" || separator == ';' && isODBC(text, s.nameStart)) {
			s.start += len(pair[0])
			s.end, s.quoted = s.start+quotedLength(inner, pair[1]), true
			return
		}
	}
	stops := "\"`" + enclosing + string(separator)
	if s.nameStart > 0 && strings.IndexByte("?&", text[s.nameStart-1]) >= 0 {
		stops += "&"
	}
	value := text[s.start:wordEnd(text, s.start, stops)]
	if next := afterValue().FindStringIndex(value); next != nil {
		value = value[:next[0]]
	}
	// A sentence's or a command's punctuation is not part of the value.
	value = strings.TrimRight(value, `.,;'\`)
	if strings.HasSuffix(value, ")") && !strings.Contains(value, "(") {
		value = strings.TrimRight(value, ")'")
	}
	s.end = s.start + len(value)
}

// isODBC says that a driver is named nearby. Only then do braces quote a value; elsewhere they mark a template's field.
func isODBC(text string, at int) bool {
	return strings.Contains(strings.ToLower(text[max(0, at-longestValue):at]), "driver={")
}

// quotedLength returns how much of a text comes before its closing quote, or 0 if that is not on the same line.
func quotedLength(text, quote string) int {
	for at := 0; at < len(text) && text[at] >= ' '; at++ {
		if strings.HasPrefix(text[at:], quote) {
			return at
		}
		if text[at] == '\\' && quote == `"` {
			at++
		}
	}
	return 0
}

// gradeNeeded asks more of a value the more its line could be code or prose.
func (s *setting) gradeNeeded(text, kind string) (need grade, ok bool) {
	capitals, last := s.name == strings.ToUpper(s.name), s.endsLine(text)
	if !s.quoted && (!capitals || !s.tight && !s.colon) && isExpression(text[s.start:s.end]) {
		return 0, false
	}
	switch {
	case s.name == "PWD":
		return 0, false // this is the shell's working directory
	case capitals && s.tight, capitals && s.colon && last && s.beginsLine(text):
		need = plain
	case capitals && (s.quoted || last || s.colon):
		need = mixed
	case s.colon && !strings.ContainsAny(s.name, "_.-"):
		return 0, false // this is a struct's field or a label as often as a setting
	case last && s.beginsLine(text) && (s.tight || !s.quoted || s.colon):
		need = mixed
	default:
		return 0, false
	}
	// Lexers, keyboards and caches have tokens and keys too.
	if kind == kindSecret && (need > plain || !strings.Contains(s.name, "SECRET")) {
		need = random
	} else if kind == kindSecret {
		need = mixed
	}
	return need, true
}

var expression = lazy.Regexp(`^[*&!]|[(\[]|->|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$|^[a-z_]+\d{1,3}[a-z_]*$|(?i)^[\w+]*(?:pass|password|passwd|pwd|secret|token|key)(?:[a-z_+]*\d?)$`)

// isExpression says that a value without quotes could be the right-hand side of an assignment in code.
func isExpression(value string) bool { return expression().MatchString(value) }

func (s *setting) beginsLine(text string) bool {
	before := strings.TrimRight(text[max(0, s.nameStart-80):s.nameStart], " \t-#>\"'\uFEFF")
	before = strings.TrimRight(strings.TrimSuffix(before, "export"), " \t\uFEFF")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

func (s *setting) endsLine(text string) bool {
	at := s.end
	if s.quoted {
		at = min(at+1, len(text))
	}
	at = blanks.skip(text, at)
	return at == len(text) || strings.IndexByte("\r\n#", text[at]) >= 0
}

func isConnectionField(name string) bool {
	for _, field := range []string{"password", "pwd", "passwd", "sslpassword", "accountkey", "sharedaccesskey"} {
		if strings.EqualFold(name, field) {
			return true
		}
	}
	return false
}

// Only a stage or a number may follow the word: PASSWORD_FILE and TOKEN_URL hold no secret.
const nameEnding = `(?:[_.-](?:prod|production|staging|stage|dev|test|live|local|old|new|base|admin|root|ro|rw))?_?\d{0,2}$`

var (
	passwordName = lazy.Regexp(`(?:password|passwd|passphrase|(?:[_.-]|db|pg|ssh)(?:pass|pwd|pw)|^pwd)` + nameEnding)
	secretName   = lazy.Regexp(`(?:secret|token|(?:secret|api|access|account|private|signing|encryption|master|auth|app|license)[_.-]?key)` + nameEnding)
)

// kindOfName returns the kind of secret that a variable of this name holds, or "".
func kindOfName(name string) string {
	const longestName = 100
	if len(name) > longestName || !mayNameSecret(name) {
		return ""
	}
	switch name = strings.ToLower(name); {
	case passwordName().MatchString(name):
		return kindPassword
	case secretName().MatchString(name):
		return kindSecret
	}
	return ""
}

// mayNameSecret spares nearly every name the regular expressions, which cost far more.
func mayNameSecret(name string) bool {
	var last uint32
	for i := range len(name) {
		switch last = (last<<8 | uint32(lower(name[i]))) & 0xFFFFFF; last {
		case 'p'<<16 | 'a'<<8 | 's', 'p'<<16 | 'w'<<8 | 'd', '_'<<16 | 'p'<<8 | 'w', 'e'<<16 | 'c'<<8 | 'r', 't'<<16 | 'o'<<8 | 'k':
			return true
		case 'k'<<16 | 'e'<<8 | 'y':
			return i > 2
		}
	}
	return false
}
