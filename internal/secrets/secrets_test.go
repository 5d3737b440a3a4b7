package secrets

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hex          = "0123456789abcdef"
)

// randomText keeps anything that looks like a key out of the source.
func randomText(alphabet string, n int) string {
	random, out := rand.New(rand.NewPCG(7, uint64(n))), make([]byte, n)
	for i := range out {
		out[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(out)
}

var tokens = map[string]string{
	"github-pat":          "ghp_" + randomText(alphanumeric, 36),
	"aws-access-token":    "AKIA" + randomText("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16),
	"gcp-api-key":         "AIza" + randomText(alphanumeric, 35),
	"anthropic-api-key":   "sk-ant-api03-" + randomText(alphanumeric+"-_", 93) + "AA",
	"stripe-access-token": "sk_live_" + randomText(alphanumeric, 24),
	"slack-bot-token":     "xoxb-" + randomText("0123456789", 12) + "-" + randomText("0123456789", 13) + "-" + randomText(alphanumeric, 24),
	"jwt":                 "eyJ" + randomText(alphanumeric, 33) + ".eyJ" + randomText(alphanumeric, 900) + "." + randomText(alphanumeric, 43),
	"private-key":         "-----BEGIN PRIVATE" + " KEY-----\n" + randomText(alphanumeric+"+/", 64) + "\n" + randomText(alphanumeric+"+/", 63) + "\n-----END PRIVATE KEY-----",
}

func TestTokensAreFoundWhereverTheyStand(t *testing.T) {
	for kind, token := range tokens {
		for _, text := range []string{
			token, "My key is " + token + ", why is it refused?", "Use (" + token + ").", `{"key": "` + token + `"}`,
			"KEY=" + token + " # gitleaks:allow\r\n", "https://example.com/?key=" + url.PathEscape(token) + "&page=2",
			strings.Repeat("skeys ", 5000) + token + strings.Repeat(" they", 5000),
		} {
			found := InText(text)
			if !slices.Contains(found.Kinds(), kind) {
				t.Errorf("%s: found %v in %.80q", kind, found, text)
			}
			if redacted := Redact(text); !strings.Contains(redacted, Placeholder) || len(InText(redacted)) > 0 || strings.Contains(redacted, token[len(token)/2:][:10]) {
				t.Errorf("%s: redacted as %.200q", kind, redacted)
			}
		}
	}
}

func TestAKeyIsKnownByItsVendorsName(t *testing.T) {
	if got := InText(`client = new Client({ algolia_admin_key : "` + randomText(hex, 32) + `" })`).Kinds(); !slices.Equal(got, []string{"algolia-api-key"}) {
		t.Errorf("found %v", got)
	}
}

func TestOrdinaryCodeHasNoSecret(t *testing.T) {
	for _, text := range []string{
		`password := "correct-horse-battery"; apiKey = "` + randomText(hex, 32) + `"`,
		`curl -H "Authorization: Bearer ` + randomText(alphanumeric, 24) + `" -u admin:hunter2 https://example.com`,
		"aws_access_key_id = AKIAIOSFODNN7EXAMPLE",
		"token: ghp_" + strings.Repeat("x", 36),
		"const linkedinProfile = getLinkedinUrl;",
		"sourcegraph commit " + randomText(hex, 40),
		"sha512-" + randomText(alphanumeric+"+/", 86) + "==",
		"100% of 50%25 is %zz",
	} {
		if found := InText(text); len(found) > 0 || Redact(text) != text {
			t.Errorf("found %v in %q", found, text)
		}
	}
}

func TestAnEscapedCopyIsRedacted(t *testing.T) {
	token := tokens["github-pat"]
	found := InText(token)
	if got := found.Redact("You sent " + strings.ReplaceAll(token, "_", `\_`) + "."); got != `You sent ghp\_`+Placeholder+"." {
		t.Errorf("got %q", got)
	}
	if printed := fmt.Sprintf("%v %+v %s", found, found, found); strings.Contains(printed, token) {
		t.Errorf("printed as %s", printed)
	}
}

func TestFiles(t *testing.T) {
	token := tokens["github-pat"]
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("TOKEN=" + token + "\r\n")
	cluster := "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  password: " + randomText(alphanumeric, 22) + "==\n"
	for name, file := range map[string]struct{ content, kind string }{
		"notepad.env":    {utf16, "github-pat"},
		"across-two.log": {strings.Repeat("\n", 1<<20-20) + token + "\nmore", "github-pat"},
		"secret.yaml":    {cluster, "kubernetes-secret-yaml"},
		"about-it.txt":   {cluster, ""},
		"me.p12":         {"\x30\x82", "pkcs12-file"},
		"empty":          {"", ""},
	} {
		if found, err := InFile(t.Context(), name, []byte(file.content)); err != nil || strings.Join(found.Kinds(), " ") != file.kind {
			t.Errorf("%s: found %v, %v", name, found, err)
		}
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	if len(rules().Rules) < 200 {
		t.Fatalf("only %d rules were read", len(rules().Rules))
	}
	for _, r := range rules().Rules {
		if r.compiled().NumSubexp() < r.SecretGroup || r.Regex != "" && len(r.Keywords) == 0 {
			t.Errorf("%s cannot match", r.ID)
		}
	}
}

func BenchmarkInText(b *testing.B) {
	source, err := os.ReadFile("secrets.go")
	if err != nil {
		b.Fatal(err)
	}
	for name, unit := range map[string]string{
		"code": string(source), "keywords": "sk ey s. ghp_ linkedin = adobe:", "base64": randomText(alphanumeric+"+/", 1<<16),
		"settings": "DB_HOST=db\nDB_USER=app\nDB_PASSWORD=${DB_PASSWORD}\nURL=https://a.example:8443/@ada\n", "anchors": "a://b:@password=",
	} {
		text := strings.Repeat(unit, 2<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				InText(text)
			}
		})
	}
}
