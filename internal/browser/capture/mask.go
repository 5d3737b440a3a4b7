package capture

import (
	"regexp"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/secrets"
)

const masked = "[masked]"

var (
	// Names are split into words first, so that "author" and "max_tokens" stay readable.
	wordBreak      = lazy.Regexp(`%[0-9A-Fa-f]{2}|[^A-Za-z]+`)
	camelHump      = lazy.Regexp(`([a-z])([A-Z])`)
	credentialName = lazy.Regexp(`pass ?(word|wd|phrase|code)|secret|token\b|credential|cookie|authori[sz]ation|signature|[cx]srf|sess ?id|` +
		`(api|access|private|auth|license|subscription|functions) ?key|(card|cc) ?num|(auth|security|verification|time|backup|recovery|mfa) ?code|saml ?re|` +
		`\b(o?auth|authentication|session|pass|pwd?|pin|[th]?otp|jwt|bearer|cvv|cvc|sid|sig|assertion|verifier)( id| key)?$`)
	// These are credentials in an address or a form, and ordinary words in JSON.
	credentialParameter = lazy.Regexp(`(^| )(code|key|ticket)$`)

	userInfo   = lazy.Regexp(`(://)[^/\s"'<>?#]+@`)
	bareTokens = lazy.Regexp(`\b(Bearer )[\w.~+/=-]{8,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	formPart   = lazy.Regexp(`(?is)(; name="([^"]*)"[^\r\n]*\r\n(?:[^\r\n]+\r\n)*\r\n).*?(\r\n--|$)`)
	htmlField  = lazy.Regexp(`(?i)<(?:input|meta)\b[^>]*`)
	htmlName   = lazy.Regexp(`(?i)\s(?:name|id|type)=["']?([^"'\s>]+)`)
	htmlValue  = lazy.Regexp(`(?i)(\s(?:value|content)=)("[^"]*"?|'[^']*'?|\S+)`)
	namedValue = lazy.Regexp(`("(?:name|key)"\s*:\s*"([^"]*)"\s*,\s*"value"\s*:\s*)"(?:[^"\\]|\\.)*"?`)
	cookiePair = lazy.Regexp(`(^|;\s*)([^=;]*=)?[^;]+`)
)

func wordsOf(name string) string {
	return strings.TrimSpace(strings.ToLower(wordBreak().ReplaceAllString(camelHump().ReplaceAllString(name, "$1 $2"), " ")))
}

func isCredential(name string) bool { return credentialName().MatchString(wordsOf(name)) }

// maskHeader keeps the names of cookies, and the attributes of a Set-Cookie.
func maskHeader(name, value string) string {
	switch lower := strings.ToLower(name); {
	case lower == "cookie":
		return cookiePair().ReplaceAllString(value, "$1$2"+masked)
	case lower == "set-cookie":
		pair, _, _ := strings.Cut(value, ";")
		return cookiePair().ReplaceAllString(pair, "$1$2"+masked) + value[len(pair):]
	case strings.HasPrefix(lower, "access-control-"):
		return value
	case isCredential(name) || lower == "sec-websocket-protocol" || strings.HasSuffix(lower, "-key"):
		return masked
	}
	return value
}

// Mask hides what looks like a credential in an address, a form, JSON, HTML or prose, also in one that was cut short.
func Mask(text string) string {
	text = userInfo().ReplaceAllString(text, "$1"+masked+"@")
	if strings.Contains(text, "Bearer ") || strings.Contains(text, "eyJ") {
		text = bareTokens().ReplaceAllString(text, "$1"+masked)
	}
	if strings.Contains(text, `; name="`) {
		text = maskNamed(text, formPart(), "$1"+masked+"$3")
	}
	if strings.Contains(text, `"value"`) {
		text = maskNamed(text, namedValue(), `$1"`+masked+`"`)
	}
	if strings.Contains(text, "<") {
		text = htmlField().ReplaceAllStringFunc(text, maskField)
	}
	return maskPairs(text)
}

// maskNamed rewrites each match whose second group names a credential.
func maskNamed(text string, pattern *regexp.Regexp, with string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if groups := pattern.FindStringSubmatch(match); groups != nil && isCredential(groups[2]) {
			return pattern.ReplaceAllString(match, with)
		}
		return match
	})
}

func maskField(tag string) string {
	for _, name := range htmlName().FindAllStringSubmatch(tag, -1) {
		if isCredential(name[1]) {
			return htmlValue().ReplaceAllString(tag, `$1"`+masked+`"`)
		}
	}
	return tag
}

// maskPairs hides the value after each name=, name: or "name": that names a credential.
func maskPairs(text string) string {
	var out strings.Builder
	verdicts, copied := map[string]bool{}, 0
	for at := 0; at < len(text); at++ {
		separator := separatorAt(text[at:])
		if separator == "" {
			continue
		}
		name, quote, parameter := nameBefore(text[max(copied, at-100):at])
		if name == "" || separator == ":" && inReference(text, at) {
			continue
		}
		secret, known := verdicts[name]
		if !known {
			secret = isCredential(name)
			verdicts[name] = secret
		}
		if !secret && (!parameter || separator == ":" || !credentialParameter().MatchString(wordsOf(name))) {
			continue
		}
		value := text[at+len(separator):]
		if !parameter || separator == ":" {
			value = strings.TrimLeft(value, " \t")
		}
		if quote != "" {
			value = strings.TrimLeft(value, " \t\r\n")
		}
		if length, around := measureValue(value, name, separator, quote); length > 0 {
			start := len(text) - len(value)
			out.WriteString(text[copied:start] + around + masked + around)
			copied, at = start+length, start+length-1
		}
	}
	return out.String() + text[copied:]
}

// inReference reports whether the colon at an offset is that of <secret:NAME>, which has taken a secret's place already.
func inReference(text string, colon int) bool {
	const longestName = 64
	start := colon - len("<secret")
	if start < 0 || text[start] != '<' {
		return false
	}
	end := strings.IndexByte(text[colon:min(colon+longestName+2, len(text))], '>')
	return secrets.Referenced(text[start:colon+end+1]) != ""
}

func separatorAt(text string) string {
	switch {
	case text[0] == ':' && !strings.HasPrefix(text, "://"), text[0] == '=':
		return text[:1]
	case text[0] == '%' && len(text) > 2 && strings.EqualFold(text[:3], "%3D"):
		return text[:3]
	}
	return ""
}

// nameBefore returns the name that a text ends in, the quote that closes it, and whether it is placed like a URL
// parameter.
func nameBefore(text string) (name, quote string, parameter bool) {
	spaced := strings.TrimRight(text, " ")
	bare := strings.TrimRight(spaced, `"'\`)
	start := 1 + strings.LastIndexFunc(bare, func(r rune) bool {
		return r < 128 && !strings.ContainsRune("_-.[]%$", r) && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if start > 0 && bare[start-1] == '/' && bare == text { // a host before its port, or a file before its line
		return "", "", false
	}
	return bare[start:], spaced[len(bare):], bare == text && (start == 0 || strings.IndexByte("?&#;", bare[start-1]) >= 0)
}

// measureValue returns the length of the value that a text begins with, and the quote that its mask needs.
func measureValue(text, name, separator, nameQuote string) (length int, quote string) {
	until := func(stops string) int {
		// The placeholder has a space and a bracket, and neither ends the value.
		rest := strings.TrimPrefix(text, secrets.Placeholder)
		if end := strings.IndexAny(rest, stops); end >= 0 {
			return len(text) - len(rest) + end
		}
		return len(text)
	}
	opening := strings.TrimLeft(text, `\`)
	switch lower := strings.ToLower(name); {
	case opening == "" || strings.HasPrefix(text, masked):
		return 0, ""
	case opening[0] == '"' || opening[0] == '\'':
		quote = text[:len(text)-len(opening)+1]
		return quotedLength(text, quote), quote
	case separator == ":" && (text[0] == '{' || text[0] == '['):
		return bracketedLength(text), nameQuote
	case nameQuote != "":
		return until(",}] \r\n"), nameQuote
	case separator == ":" && (strings.HasSuffix(lower, "authorization") || strings.HasSuffix(lower, "cookie")):
		return until("\"\r\n"), ""
	}
	if length = until("&\"<> \t\r\n"); strings.HasSuffix(text[:length], `\`) && length < len(text) {
		length = len(strings.TrimRight(text[:length], `\`)) // those belong to the quote after it
	}
	return length, ""
}

// quotedLength measures a string whose quotes may be escaped, as in JSON within JSON.
func quotedLength(text, quote string) int {
	escapes := 0
	for at := len(quote); at < len(text); at++ {
		if text[at] == quote[len(quote)-1] && escapes%(2*len(quote)) == len(quote)-1 {
			return at + 1
		}
		if escapes++; text[at] != '\\' {
			escapes = 0
		}
	}
	return len(text)
}

func bracketedLength(text string) int {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			at += quotedLength(text[at:], `"`) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}
