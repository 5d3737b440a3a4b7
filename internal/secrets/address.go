package secrets

import (
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

var (
	// A port is followed by a path or by another address, where an @ ends no password.
	afterPort = lazy.Regexp(`^\d{1,5}[/?#,;)|]`)
	hostStart = setOf(letters + digits + "[/$<{%_(")
)

// passwordInURL reads scheme://user:password@host around the "://" at an offset.
// People paste passwords unescaped, so it accepts more than a URL parser would.
func passwordInURL(text string, at int) spot {
	userStart := at + len("://")
	colon := wordEnd(text, userStart, ":/?#[\"'`")
	if colon == len(text) || text[colon] != ':' {
		return spot{}
	}
	start := colon + 1
	rest := text[start:wordEnd(text, start, "\"`")]
	first := strings.IndexByte(rest, '@')
	if first < 0 {
		return spot{}
	}
	authority := rest[:wordEnd(rest, first, "/?,;")]
	password := authority[:strings.LastIndexByte(authority, '@')]
	end := start + len(password)
	if end+1 == len(text) || !hostStart[text[end+1]] || afterPort().MatchString(password) || strings.Contains(password, "://") {
		return spot{}
	}
	if strings.HasPrefix(text[end:], "@sha256:") {
		return spot{} // this is an image's tag and digest
	}
	// A web address often has an @ in its path, and a database's does not.
	if scheme := strings.ToLower(text[nameBytes.skipBack(text, at):at]); strings.Contains(password, "/") && strings.HasPrefix(scheme, "http") {
		return spot{}
	}
	return loginPassword(text, text[userStart:colon], start, end)
}

// passwordInDriverAddress reads Go's user:password@tcp(host) and Oracle's thin:user/password@host around the @ at an offset.
func passwordInDriverAddress(text string, at int) spot {
	const longestLogin = 128
	from := at
	for from > max(0, at-longestLogin) && text[from-1] > ' ' && !quotes[text[from-1]] {
		from--
	}
	login, separator := text[from:at], ":"
	if _, after, ok := strings.Cut(login, "jdbc:oracle:thin:"); ok {
		login, separator = after, "/"
	} else if !strings.HasPrefix(text[at:], "@tcp(") && !strings.HasPrefix(text[at:], "@unix(") {
		return spot{}
	}
	user, password, _ := strings.Cut(login, separator)
	if strings.HasPrefix(password, "//") {
		return spot{}
	}
	return loginPassword(text, user[nameBytes.skipBack(user, len(user)):], at-len(password), at)
}

func loginPassword(text, user string, start, end int) spot {
	password := text[start:end]
	// A password that repeats its user is a default, and removing it would remove the user's name too.
	if strings.EqualFold(password, user) || gradeOfEncoded(password) < plain {
		return spot{}
	}
	return spot{kindConnection, start, end}
}

var connectionKeys = []string{
	"host=", "hostaddr=", "server=", "data source=", "dbname=", "database=", "catalog=", "dsn=", "driver=",
	"user=", "user id=", "userid=", "username=", "uid=", "sslmode=", "ssl=", "endpoint=", "accountname=",
}

// connectionSeparator returns the byte that parts the fields of the connection string in which a name stands, or 0.
func connectionSeparator(text string, name, value int) byte {
	const reach = 200
	before := text[max(0, name-reach):name]
	before = strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
	after, _, _ := strings.Cut(text[value:min(len(text), value+reach)], "\n")
	trimmed := strings.TrimRight(before, " ")
	if address := before[strings.LastIndexAny(before, " \t\"'")+1:]; strings.Contains(address, "://") || strings.Contains(address, "jdbc:") {
		if last := address[len(address)-1]; last == ';' {
			return ';'
		} else if last == '?' || last == '&' {
			return '&'
		}
	}
	if !containsAny(before, connectionKeys) && !containsAny(strings.ToLower(after), connectionKeys) {
		return 0
	}
	switch {
	case strings.HasSuffix(trimmed, ";"):
		return ';'
	case strings.HasSuffix(before, "&"), strings.HasSuffix(before, "?"):
		return '&'
	case strings.HasSuffix(before, ","):
		return ','
	case strings.HasSuffix(trimmed, ","), strings.HasSuffix(trimmed, "("):
		return 0 // these are a call's arguments
	case !containsAny(before, connectionKeys) && strings.Contains(after, ";"):
		return ';'
	}
	return ' '
}
