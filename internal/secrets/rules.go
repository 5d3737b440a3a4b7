package secrets

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// These rules match on a variable's name or a command's shape alone, and so fire on ordinary code.
var generic = []string{"generic-api-key", "curl-auth-header", "curl-auth-user", "hashicorp-tf-password"}

const (
	// A rule with this prefix matches a vendor's name and then an assignment, rather than a token's prefix.
	byVendorName = `[\w.-]{0,50}?`
	// gitleaks reads code, where a token ends at a quote or a space. In a sentence or an address it ends in more ways.
	endInCode     = `(?:[\x60'"\s;]|\\[nr]|$)`
	endAnywhere   = `(?:[^\w+=-]|$)`
	endOfArgument = `(?:[\x60'"\s;,&#]|\\[nr]|\.\s|\.?$)`
)

// rule is one of gitleaks' rules. Its own detector compiles them all at once, runs each over the
// whole text, and obeys a "gitleaks:allow" in it; none of that suits a check on every call.
type rule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []allowlist

	// reach is how far after its keyword a secret may begin.
	reach     int
	compiling sync.Once
	pattern   *regexp.Regexp
}

type allowlist struct {
	RegexTarget        string
	Regexes, Stopwords []string
}

type keyword struct {
	text string
	rule int
}

type ruleSet struct {
	Allowlist allowlist
	Rules     []*rule
	// byStart finds the keywords that begin with two given bytes.
	byStart map[[2]byte][]keyword
	starts  [1 << 16]bool
}

var rules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{byStart: map[[2]byte][]keyword{}}
	if err := toml.Unmarshal([]byte(config.DefaultConfig), set); err != nil {
		panic(err) // the file is embedded, so any test would catch this
	}
	set.Rules = slices.DeleteFunc(set.Rules, func(r *rule) bool { return slices.Contains(generic, r.ID) })
	set.Rules = append(set.Rules, awsSecretRule())
	for i, r := range set.Rules {
		r.Allowlists = append(r.Allowlists, set.Allowlist)
		if rest := strings.ReplaceAll(r.Regex, endInCode, ""); strings.Contains(rest, `\s`) || strings.Contains(rest, " ") || r.ID == "airtable-personnal-access-token" {
			r.reach = 64
		}
		for _, word := range r.Keywords {
			word = strings.ToLower(word)
			start := [2]byte{word[0], word[1]}
			set.byStart[start] = append(set.byStart[start], keyword{word, i})
			set.starts[int(word[0])<<8|int(word[1])] = true
		}
	}
	return set
})

// awsExample begins the key in AWS's documentation, whose end people often alter.
const awsExample = "wjalrxutnfemi"

// awsSecretRule finds the secret half of an AWS key. It has a fixed length and no prefix, so it is known by its name,
// in any syntax. gitleaks finds only the public half.
func awsSecretRule() *rule {
	const camelCase = `^(?:[A-Z]?[a-z]{2,})+$`
	return &rule{
		ID:         kindAWS,
		Regex:      `(?i:secret[ _-]?access[ _-]?key|aws[_.-]?secret(?:[_.-]?key)?)(?: is| \[[\w*]+\])?[\s"'\x60\\:=>,*\]]{1,24}([A-Za-z0-9/+]{40})(?:[^\w/+=]|$)`,
		Entropy:    4,
		Keywords:   []string{"secret_access", "secret-access", "secret access", "secretaccess", "aws_secret", "aws-secret", "aws.secret", "awssecret"},
		Allowlists: []allowlist{{Regexes: []string{camelCase}, Stopwords: []string{"example", "xxxxx", "secret", awsExample}}},
	}
}

func (r *rule) compiled() *regexp.Regexp {
	r.compiling.Do(func() {
		source := strings.ReplaceAll(r.Regex, endInCode, endAnywhere)
		if strings.Contains(r.Regex, byVendorName) {
			source = strings.NewReplacer(byVendorName, "", endInCode, endOfArgument).Replace(r.Regex)
		}
		r.pattern = regexp.MustCompile(source)
	})
	return r.pattern
}

func (r *rule) spansLines() bool {
	return strings.Contains(r.Regex, `[\s\S`) || strings.Contains(r.Regex, `(?s:`)
}

func (r *rule) appliesTo(fileName string) bool {
	return r.Path == "" || fileName != "" && matches(r.Path, fileName)
}

// secretIn returns the secret in a match and its groups, or "" if it is a placeholder.
func (r *rule) secretIn(groups []string) string {
	secret := groups[r.SecretGroup]
	if i := slices.IndexFunc(groups[1:], func(g string) bool { return g != "" }); r.SecretGroup == 0 && i >= 0 {
		secret = groups[i+1]
	}
	// After a vendor's name, letters alone are an identifier; a bare hash is a commit's.
	if strings.Contains(r.Regex, byVendorName) && !strings.ContainsAny(secret, "0123456789") ||
		r.ID == "sourcegraph-access-token" && !strings.HasPrefix(secret, "sgp_") || r.Entropy > 0 && entropy(secret) <= r.Entropy {
		return ""
	}
	for _, list := range r.Allowlists {
		target := secret
		if list.RegexTarget != "" {
			target = groups[0]
		}
		if slices.ContainsFunc(list.Regexes, func(pattern string) bool { return matches(pattern, target) }) ||
			slices.ContainsFunc(list.Stopwords, func(word string) bool { return strings.Contains(strings.ToLower(secret), word) }) {
			return ""
		}
	}
	return secret
}

var patterns sync.Map

func matches(pattern, text string) bool {
	compiled, ok := patterns.Load(pattern)
	if !ok {
		compiled, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

func entropy(text string) (bits float64) {
	var counts [256]float64
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := count / float64(len(text)); share > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
