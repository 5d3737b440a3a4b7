package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// grade says how much a value looks like a secret that someone uses.
type grade int

const (
	standIn grade = iota // a placeholder, a well-known default, or code that fetches the secret
	plain                // words or digits alone, which could as well be an identifier
	mixed                // letters with digits or symbols
	random               // long and varied, as a generated key is
)

func gradeOf(value string) grade {
	// Removing a shorter value would also remove parts of ordinary words and numbers.
	const shortest = 5
	if len(value) < shortest || !isText(value) || isFiller(value) || isStock(value) || isReference(value) {
		return standIn
	}
	hasLetter, hasDigit := strings.ContainsFunc(value, unicode.IsLetter), strings.ContainsAny(value, digits)
	switch {
	case !hasLetter || len(value) < 7 || strings.Contains(value, " "):
		return plain
	case len(value) >= 16 && entropy(value) > 3 && alternations(value) >= len(value)/5 && (hasDigit || alternations(value) >= len(value)*2/5):
		return random
	case hasDigit || strings.ContainsAny(value, "!@#$%^&*+?~"):
		return mixed
	}
	return plain
}

// alternations counts the steps between digits, capitals and small letters, less those that begin a capitalised word.
func alternations(value string) (n int) {
	class := func(i int) int {
		return slices.IndexFunc([]string{letters[:26], letters[26:], digits}, func(set string) bool { return strings.IndexByte(set, value[i]) >= 0 })
	}
	for i := 1; i < len(value); i++ {
		from, to := class(i-1), class(i)
		if word := from == 1 && to == 0 && i+1 < len(value) && class(i+1) == 0; from != to && from >= 0 && to >= 0 && !word {
			n++
		}
	}
	return n
}

func anyOf(patterns ...string) func() *regexp.Regexp { return lazy.Regexp(strings.Join(patterns, "|")) }

var (
	// These are the variables and fields of shells, templates and format strings.
	template = anyOf(
		`^\$[{(]|\$\{.*\}|\$\([\w -]+\)|^\$+[A-Za-z_][\w:.>-]*$|^\$[A-Z_]{3,}\b|\$[A-Z]+_[A-Z_]+$|^%\w+%$`,
		`\{\{|#\{\w+|\{[A-Za-z_.]*\}|<[A-Za-z_ -]+>|^<.*>$|^\[.*\]$|^\{.*\}$|^[<\[{(][A-Za-z_%=-]*$`,
		`%\(\w+\)s|^(?:%[-+#\[\]\d]*[svqd]\W*)+$|^@+\w+@+$|^__\w+__$`,
	)
	// These say where the secret is kept, or are its hash.
	elsewhere = anyOf(
		`^(?:~|\.\.?|[A-Z]:)?(?:[/\\]+[a-z_.][a-z0-9_.-]*){2,}$|^(?:~|\.\.?)/`,
		`^[a-z0-9+]+://|^(?:arn|vault|file|env|ssm|secret|encrypted):|^projects/|^ENC[(\[]`,
		`^\$(?:2[abxy]?|[156y]|apr1|argon2\w*|pbkdf2[\w-]*)\$`,
	)
	code = anyOf(
		// A call or a look-up may be cut short at its first quote.
		`^[A-Za-z_][A-Za-z_.:>-]*(?:\d\d?\.?[A-Za-z_]*)?[(\[](?:$|['$]|[\w.:,()\[\]-]*[)\]]$|[A-Za-z_.(]+$)`,
		// These are fields, constants, and YAML's tags and aliases.
		`^(?i:process|os|env|import|config|cfg|conf|settings|self|this|var|local|data|module|secrets|args|opts|options|params)(?:\.\w+)+!?$`,
		`^[A-Za-z_]+(?:\.[A-Za-z_]+)*\.[A-Z_][A-Za-z_]*\.[A-Za-z_]+$|^[A-Z]+(?:_[A-Z]+|_\d\d?)+$|^[!*&:@][A-Za-z_]+$|^\(.*\)$`,
		// These are patterns that search for a setting.
		`^\(?\[.*\][+*]\)?\$?$|^\\?\(?(?:\.|\\[Sw])[+*]`,
		// What stands between two string literals looks quoted too.
		`^[ ,)]| $|^[+.].*[+.]$|^\+[A-Za-z_.]+$`,
	)
)

// isReference says that a value stands for a secret. Code is made of words, which a generated password with a bracket is not.
func isReference(value string) bool {
	return template().MatchString(value) || elsewhere().MatchString(value) || alternations(value)*4 < len(value) && code().MatchString(value)
}

// gradeOfEncoded grades a value from an address. People paste a percent sign unescaped too, which then decodes to no text.
func gradeOfEncoded(value string) grade {
	if decoded := percentDecoded(value); isText(decoded) {
		return gradeOf(decoded)
	}
	return gradeOf(value)
}

func isText(value string) bool {
	return utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl)
}

var masks = []string{
	"xxxx", "***", "...", "…", "••", "[secret", "example",
	"changeme", "change_me", "change-me", "changeit", "changethis", "placeholder", "redacted", "deadbeef", awsExample,
}

// isFiller says that a value is masked, cut short or counted off the keyboard.
func isFiller(value string) bool {
	value = strings.ToLower(value)
	if containsAny(value, masks) || entropy(value) < 1.3 {
		return true
	}
	for _, run := range []string{"01234567890123456789", "abcdefghijklmnopqrstuvwxyz", "abc1234567890", "abcd1234567890", "abcdef1234567890"} {
		if strings.Contains(run, value) {
			return true
		}
	}
	return false
}

var (
	// Any of these words makes a value an instruction to its reader.
	instructions = strings.Fields("your yours replace insert enter change todo fixme dummy fake sample here")
	// A value of words alone that ends in one of these describes a secret.
	secretWords = strings.Fields("password passwd pass pwd pw passphrase secret token key")
	// Examples and defaults are put together from these words.
	stockWords = slices.Concat(instructions, secretWords, strings.Fields(`
		a an the my me some this is not no be to of for in it goes real very super top strong secure safe random long new old
		good bad wrong right correct valid invalid other another actual value name word string str text
		test testing demo dev development local localhost prod production default temp foo bar baz qux xxx yyy zzz
		user username admin administrator root guest db database app api client server proxy access auth login
		postgres postgresql mysql mariadb mongo mongodb redis rabbit rabbitmq minio elastic oracle docker wordpress
		true false yes on off none null nil undefined empty blank unset set required optional hidden masked removed omitted
		enabled disabled unknown missing boolean number`))
)

// isStock says that a value is made of the words that documentation and default settings use.
func isStock(value string) bool {
	bare := strings.TrimRight(value, "!")
	if strings.ContainsFunc(bare, func(r rune) bool { return r < utf8.RuneSelf && !nameBytes[r] && r != ' ' }) {
		return false
	}
	stem := strings.TrimRight(bare, digits)
	counted := strings.HasPrefix("1234567890", bare[len(stem):])
	words := wordsOf(stem)
	if len(words) == 0 {
		return false
	}
	instructs := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(instructions, word) })
	if strings.ContainsAny(stem, digits) || !counted {
		return instructs && strings.ContainsAny(stem, "_- ")
	}
	if instructs || stem == value && len(words) > 1 && slices.Contains(secretWords, words[len(words)-1]) {
		return true
	}
	// Capitals with digits or a symbol are what someone adds to satisfy a real site's rules.
	if stem != value && stem != strings.ToLower(stem) {
		return false
	}
	return isMadeOf(strings.Join(words, ""), stockWords)
}

var wordPattern = lazy.Regexp(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+`)

func wordsOf(value string) []string {
	words := wordPattern().FindAllString(value, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

func isMadeOf(text string, words []string) bool {
	reached := make([]bool, len(text)+1)
	reached[0] = true
	for at := range len(text) {
		for i := 0; reached[at] && i < len(words); i++ {
			if strings.HasPrefix(text[at:], words[i]) {
				reached[at+len(words[i])] = true
			}
		}
	}
	return reached[len(text)]
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
