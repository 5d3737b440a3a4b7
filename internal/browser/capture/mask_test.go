package capture

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	// Each « » marks what is to be masked.
	for _, marked := range []string{
		`https://«ada:pw»@example.com/?q=tea&access_token=«abc»&code=«1»&X-Amz-Signature=«f»`,
		`/?password=«[secret removed]»&page=2`,
		`/?password=<secret:APP> and <secret:«not» a name> and secret:«APP»>`,
		`https://example.com/#id_token=«abc»&page=2`,
		`/login?next=%2Fa%3Ftoken%3D«abc»`,
		`user%5Bpassword%5D=«a+b»&user%5Bname%5D=ada`,
		`{"password": "«a \" b»", "author": "Ada", "max_tokens": 5, "code": "E1", "key": "k"}`,
		`{"body": "{\"apiKey\":\"«abc»\",\"n\":1}", "next": "/a?token=«b»"}`,
		`[{"name": "X-Auth-Token", "value": "«abc»"}, {"name": "Accept", "value": "all"}]`,
		`{"clientSecret": "«cut sho»"`,
		"Authorization: «Basic abc»\nsent Bearer «abcdefgh1» and «eyJhbGciOiJ9.eyJzdWIiOiIx.abc»",
		"--x\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\n«a b»\r\n--x\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nb\r\n--x--",
		`<input type=hidden name="csrf" value="«abc»"><input name=q value="tea">`,
		`at http://example.com/auth:12 and http://example.com/token.js:3:4, passed: 3`,
	} {
		want := marked
		for strings.Contains(want, "«") {
			want = want[:strings.Index(want, "«")] + masked + want[strings.Index(want, "»")+len("»"):]
		}
		if got := Mask(strings.NewReplacer("«", "", "»", "").Replace(marked)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if got, want := Mask(`{"pin": 1234, "credentials": {"a": ["}"]}, "b": 1}`), `{"pin": "[masked]", "credentials": "[masked]", "b": 1}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
