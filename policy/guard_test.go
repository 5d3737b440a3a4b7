package policy

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// No test here opens a socket: addresses are only judged.

var testSites = []Site{
	{ID: "chat", Pages: []string{"chat.example"}, Resources: []string{"cdn.example"}, SignIn: []string{"auth.chat.example"}},
	{ID: "other", Pages: []string{"other.example"}, Resources: []string{"static.example"}, SignIn: []string{"id.example", "other.example"}},
	{ID: "local", Pages: []string{"http://127.0.0.1:8080"}},
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// guardFor takes a preset's name or the text of a policy file.
func guardFor(t testing.TB, policy string, allow ...string) *Guard {
	t.Helper()
	if strings.Contains(policy, ":") {
		policy = writeFile(t, "policy.yaml", policy)
	}
	return mustNew(t, Config{Policy: policy, Sites: testSites, AllowDomains: allow})
}

func mustNew(t testing.TB, c Config) *Guard {
	t.Helper()
	g, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func wantRule(t *testing.T, g *Guard, r Request, rule string) Decision {
	t.Helper()
	d := g.Decide(t.Context(), r)
	asks := strings.HasSuffix(rule, ".ask")
	if d.Rule != rule || d.Allowed != (rule == "allowed") || d.Ask != asks || d.Reason == "" || d.Allowed != (d.Remedy == "") {
		t.Errorf("%+v\n got %+v\nwant rule %s", r, d, rule)
	}
	return d
}

func TestPresetOperations(t *testing.T) {
	const (
		always      = "ReadStatus ControlSession LoadResource SignIn Navigate ReadContent Screenshot ReadResponse "
		destructive = "ExportData ModifyBrowserSettings ModifyAccountSettings ClearBrowsingData CancelSubscription " +
			"FileSystemAccess DeleteAccount ChangePassword RevokeTokens ModifyPayment "
	)
	for preset, allowed := range map[string]string{
		"secure": always + "Download SendPrompt NewConversation ContinueConversation AttachFile ", "readonly": always, "permissive": "",
	} {
		g := guardFor(t, preset)
		for _, o := range Operations() {
			want := "operation.unlisted"
			if o == SendSecret {
				want = "secret.ask"
			} else if strings.Contains(destructive, string(o)+" ") {
				want = "operation.denied"
			} else if o == LaunchApp {
				want = "app.unlisted"
			} else if allowed == "" && o != AttachBrowser && o != AttachApp && o != ExecuteInMain || strings.Contains(allowed, string(o)+" ") {
				want = "allowed"
			}
			wantRule(t, g, Request{Operation: o}, want)
		}
	}
	d := guardFor(t, "").Decide(t.Context(), Request{Operation: DeleteAccount, URL: "https://unlisted.example/"})
	if d.Reason != "Operation explicitly denied by policy" || d.Risk != 10 {
		t.Errorf("DeleteAccount: %+v", d)
	}
}

func TestDecisions(t *testing.T) {
	type row struct {
		op        Operation
		url, rule string
	}
	for policy, rows := range map[string][]row{
		"secure": {
			{Navigate, "https://www.chat.example/c/1", "allowed"},
			{Navigate, "about:blank", "allowed"},
			{Navigate, "http://127.0.0.1:8080/", "allowed"},
			{Navigate, "http://127.0.0.1:8081/", "address.private"},
			{Navigate, "https://127.0.0.1:8080/", "address.private"},
			{Navigate, "http://chat.example/", "url.insecure"},
			{Navigate, "https://notchat.example/", "domain.unlisted"},
			{Navigate, "https://chat.example.evil.example/", "domain.unlisted"},
			{Navigate, "https://chat.example@evil.example/", "domain.unlisted"},
			{Navigate, `https://evil.example\@chat.example/`, "domain.unlisted"},
			{Navigate, "https://cdn.example/", "domain.resource_only"},
			{Navigate, "https://hcaptcha.com/", "domain.resource_only"},
			{Navigate, "https://auth.chat.example/", "domain.signin"},
			{ReadContent, "https://accounts.google.com/", "domain.signin"},
			{Screenshot, "https://id.example/", "domain.signin"},
			{Navigate, "https://other.example/", "allowed"},
			{Navigate, "wss://chat.example/", "url.scheme"},
			{Navigate, "chat.example", "url.invalid"},
			{"Fly", "", "operation.unknown"},
			{"", "", "operation.unknown"},

			{LoadResource, "https://cdn.example", "allowed"},
			{LoadResource, "wss://chat.example/billing", "allowed"},
			{LoadResource, "https://id.example", "allowed"},
			{LoadResource, "https://challenges.cloudflare.com", "allowed"},
			{LoadResource, "https://127.0.0.1:8080", "allowed"},
			{LoadResource, "ws://127.0.0.1:8080", "allowed"},
			{LoadResource, "https://chat.example:80", "url.insecure"},
			{LoadResource, "https://ads.example", "domain.unlisted"},

			{SignIn, "https://auth.chat.example/log-in/password", "allowed"},
			{SignIn, "https://accounts.google.com/signin", "allowed"},
			{SignIn, "https://accounts.google.co.uk/accounts/SetSID", "allowed"},
			{SignIn, "https://accounts.google.example/accounts/SetSID", "signin.unlisted"},
			{Navigate, "https://accounts.google.de/", "domain.signin"},
			{SignIn, "https://login.microsoft.com/", "allowed"},
			{LoadResource, "https://aadcdn.msftauth.net/", "allowed"},
			{SignIn, "https://www.google.com/sorry/index", "allowed"},
			{SignIn, "https://www.google.com/search?q=a", "signin.unlisted"},
			{SignIn, "https://www.google.com/#sorry", "signin.unlisted"},
			{SignIn, "https://id.example/", "signin.unlisted"},
			{SignIn, "https://chat.example/settings/billing", "signin.unlisted"},
			{SignIn, "http://auth.chat.example/", "url.insecure"},
		},
		"readonly": {
			{Navigate, "https://any.example/billing", "allowed"},
			{Navigate, "http://any.example/", "url.insecure"},
			{Navigate, "https://localhost/", "address.private"},
			{SendPrompt, "https://chat.example/", "operation.unlisted"},
		},
		"permissive": {
			{Click, "http://any.example/", "allowed"},
			{Navigate, "http://localhost:3000/", "allowed"},
			{Navigate, "http://[::1]:3000/", "allowed"},
			{Navigate, "http://192.168.1.1/", "address.private"},
			{Navigate, "http://0.0.0.0:3000/", "address.private"},
			{Navigate, "http://169.254.169.254/", "address.private"},
			{Navigate, "http://[::ffff:a9fe:a9fe]/", "address.private"},
			{Navigate, "http://[64:ff9b::10.0.0.1]/", "address.private"},
			{Navigate, "http://[fd00:ec2::254]/", "address.private"},
			{Navigate, "http://100.100.100.200/", "address.private"},
			{Navigate, "http://metadata.google.internal/", "address.private"},
			{Navigate, "http://router/", "address.private"},
			{Navigate, "file:///etc/hosts", "url.scheme"},
			{Navigate, "view-source:https://any.example/", "url.scheme"},
			{Navigate, "Java\tScript:go()", "url.scheme"},
			{Navigate, "about:settings", "url.scheme"},
		},
		"allow_operations: [Click, SubmitForm, ExecuteScript, DeleteAccount]\nask_operations: [SubmitForm, TypeText]\ndeny_operations: TypeText": {
			{Click, "https://chat.example/", "allowed"},
			{SubmitForm, "https://chat.example/", "operation.ask"},
			{SubmitForm, "https://any.example/", "domain.unlisted"},
			{TypeText, "", "operation.denied"},
			{DeleteAccount, "", "operation.denied"},
			{ExecuteScript, "", "risk.exceeded"},
		},
		"extends: none\nallow_operations: ExportData\nmax_risk: 7": {
			{ExportData, "", "allowed"},
			{ReadStatus, "", "operation.unlisted"},
		},
		"extends: permissive\nonly_domains: chat.example": {
			{Navigate, "https://chat.example/", "allowed"},
			{LoadResource, "https://cdn.example/", "allowed"},
			{Navigate, "https://other.example/", "domain.unlisted"},
			{LoadResource, "https://static.example/", "domain.unlisted"},
			{Navigate, "http://127.0.0.1:8080/", "address.private"},
		},
		"only_domains:": {
			{Navigate, "https://chat.example/", "domain.unlisted"},
			{LoadResource, "https://www.google.com/", "domain.unlisted"},
		},
		"allow_domains: [google.com, corp.example, localhost, '10.1.0.0/16']\nsignin_domains: sso.corp.example\nresources: any": {
			{Navigate, "https://www.google.com/", "allowed"},
			{Navigate, "https://accounts.google.com/", "domain.signin"},
			{Navigate, "https://sso.corp.example/", "domain.signin"},
			{SignIn, "https://sso.corp.example/", "allowed"},
			{Navigate, "http://localhost:3000/", "url.insecure"},
			{Navigate, "https://10.1.2.3/", "allowed"},
			{Navigate, "https://10.2.2.3/", "address.private"},
			{LoadResource, "https://ads.example/", "allowed"},
			{LoadResource, "https://10.2.2.3/", "address.private"},
			{Navigate, "https://ads.example/", "domain.unlisted"},
		},
		"extends: permissive\ndeny_domains: [chat.example, 'http://127.0.0.1:9']": {
			{Navigate, "https://a.chat.example/", "domain.denied"},
			{SignIn, "https://auth.chat.example/", "domain.denied"},
			{LoadResource, "https://127.0.0.1:9", "domain.denied"},
			{Navigate, "http://127.0.0.1:10", "allowed"},
		},
	} {
		t.Run(policy, func(t *testing.T) {
			g := guardFor(t, policy)
			for _, r := range rows {
				wantRule(t, g, Request{Operation: r.op, URL: r.url, Provider: "chat"}, r.rule)
			}
		})
	}
}

func TestAccountPages(t *testing.T) {
	g := guardFor(t, "secure")
	for rule, paths := range map[string][]string{
		"path.account": {
			"/settings/billing", "/#settings/Billing", "/c/1#settings/Billing", "/#!/billing?x=1", "/?_s=billing",
			"/#settings=billing", "/Settings/%42illing/", "/a/../billing", "//billing;v=1", "/settings%2Fbilling",
			"/change_password.php", "/account/delete", "/settings/deactivate", "/delete-account",
			"/search/..%2Fbilling", "/chat/settings/billing",
		},
		"allowed": {
			"/search/how-to-reset-password-abc", "/search/billing", "/datasets/someone/payments", "/c/delete-account",
			"/datasets?search=password", "/?q=billing", "/blog/billing-explained", "/settings", "/todo/delete",
			"/c/1#:~:text=/billing",
		},
	} {
		for _, path := range paths {
			wantRule(t, g, Request{Operation: ReadContent, URL: "https://chat.example" + path}, rule)
		}
	}
	// A host that is both the application and its sign-in page keeps its path rules.
	wantRule(t, g, Request{Operation: SignIn, Provider: "other", URL: "https://other.example/settings/billing"}, "path.account")
}

func TestResolvedAddresses(t *testing.T) {
	g := guardFor(t, "extends: permissive\ndeny_domains: 203.0.113.9", "wiki.corp.example", "10.0.0.5", "nas.lan", "http://127.0.0.1:8080")
	for _, c := range []struct{ url, address, rule string }{
		{"https://any.example", "203.0.113.7", "allowed"},
		{"https://any.example", "203.0.113.9", "domain.denied"},
		{"https://any.example", "127.0.0.1", "address.private"},
		{"http://any.example:8080", "127.0.0.1", "address.private"},
		{"https://any.example", "::ffff:10.0.0.1", "address.private"},
		{"https://any.example", "fe80::1%eth0", "address.private"},
		{"https://any.example", "10.0.0.5", "address.private"},
		{"https://chat.example", "169.254.169.254", "address.private"},
		{"https://wiki.corp.example", "10.0.0.5", "allowed"},
		{"https://wiki.corp.example", "10.0.0.6", "address.private"},
		{"https://nas.lan", "192.168.1.2", "allowed"},
		{"https://nas.lan", "169.254.169.254", "address.private"},
		{"http://localhost:3000", "::1", "allowed"},
		{"http://localhost:3000", "10.0.0.6", "address.private"},
		{"https://10.0.0.5", "10.0.0.5", "allowed"},
	} {
		wantRule(t, g, Request{Operation: LoadResource, URL: c.url, Address: netip.MustParseAddr(c.address)}, c.rule)
	}
}

func TestElementRaisesOperation(t *testing.T) {
	g := guardFor(t, "permissive")
	d := wantRule(t, g, Request{Operation: Click, Element: Element{Role: "button", Name: " Delete\u00a0my\nACCOUNT"}}, "operation.denied")
	if d.Operation != DeleteAccount || d.Risk != 10 {
		t.Errorf("got %+v", d)
	}
	wantRule(t, g, Request{Operation: Click, Element: Element{Role: "button", Name: "Delete"}}, "allowed")
}

func TestRemedies(t *testing.T) {
	const newFile = "; begin that file with `extends: secure`, and give its path as --policy"
	g := guardFor(t, "secure")
	for _, c := range []struct {
		request Request
		remedy  string
	}{
		{Request{Operation: Navigate, URL: "https://shop.example/a?k=secret"}, "run `webpuppet-mcp allow shop.example`, or start the server with --allow-domain shop.example"},
		{Request{Operation: Navigate, URL: "https://auth.chat.example/"}, "start the server with --allow-domain auth.chat.example"},
		{Request{Operation: Navigate, URL: "https://chat.example/billing/runbook?a=b#token"}, "run `webpuppet-mcp allow --page https://chat.example/billing/runbook`"},
		{Request{Operation: Navigate, URL: "https://chat.example/billing/$(id)"}, "run `webpuppet-mcp allow --page ADDRESS`"},
		{Request{Operation: LoadResource, URL: "https://ads.example"}, "add ads.example to resource_domains in a policy file" + newFile},
		{Request{Operation: ExecuteScript}, "add ExecuteScript to allow_operations in a policy file, and set `max_risk: 7` in a policy file" + newFile},
	} {
		if d := g.Decide(t.Context(), c.request); d.Remedy != c.remedy {
			t.Errorf("got %q, want %q", d.Remedy, c.remedy)
		}
	}
	for _, url := range []string{"https://shop.example/", "http://[::1]:3000/", "https://10.0.0.1/", "https://cdn.example/", "https://auth.chat.example/"} {
		r := Request{Operation: Navigate, URL: url}
		_, item, _ := strings.Cut(g.Decide(t.Context(), r).Remedy, "--allow-domain ")
		wantRule(t, guardFor(t, "secure", item), r, "allowed")
	}
}

func TestARemedyFitsHowThePolicyWasGiven(t *testing.T) {
	shop := Request{Operation: Navigate, URL: "https://shop.example/billing/"}
	for file, want := range map[string][]string{
		"extends: secure":              {"add shop.example to allow_domains in /", "add https://shop.example/billing/ to allow_pages in /"},
		"only_domains: [wiki.example]": {"add shop.example to only_domains in /"},
	} {
		got := filepath.ToSlash(guardFor(t, file).Decide(t.Context(), shop).Remedy)
		if slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(got, part) }) {
			t.Errorf("%s: got %q", file, got)
		}
	}
	g, err := New(Config{Policy: "readonly", GivenAs: "WEBPUPPET_POLICY"})
	if got := g.Decide(t.Context(), Request{Operation: Click}).Remedy; err != nil || !strings.HasSuffix(got, "`extends: readonly`, and give its path as WEBPUPPET_POLICY") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnePageIsAllowedWithoutTheOtherAccountPages(t *testing.T) {
	g := guardFor(t, "allow_domains: [wiki.example]\nallow_pages: [Wiki.example/billing/runbook/, 'https://wiki.example/app#/payments/faq', third.example/billing]")
	for address, rule := range map[string]string{
		"https://wiki.example/billing/runbook":                   "allowed",
		"https://wiki.example/billing/runbook/step-2?page=3#top": "allowed",
		"https://wiki.example/app#/payments/faq":                 "allowed",
		"https://wiki.example/billing":                           "path.account",
		"https://wiki.example/billing/runbook2":                  "path.account",
		"https://wiki.example/billing/runbook/../cards":          "path.account",
		"https://wiki.example/billing/runbook/..%2fcards":        "path.account",
		"https://wiki.example/billing/runbook/payment-methods":   "path.account",
		"https://wiki.example/billing/runbook?tab=billing":       "path.account",
		"https://wiki.example/billing/runbook#settings/billing":  "path.account",
		"https://wiki.example/app#/payments":                     "path.account",
		"https://sub.wiki.example/billing/runbook":               "path.account",
		"https://third.example/billing":                          "domain.unlisted",
	} {
		wantRule(t, g, Request{Operation: Navigate, URL: address}, rule)
	}
	for _, bad := range []string{"wiki.example", "/billing", "wiki.example/a?b=c", "wiki.example/billing/*", "file:///billing"} {
		if page, err := ParsePage(bad); err == nil {
			t.Errorf("%s was read as %s", bad, page)
		}
	}
}

func TestFailsClosed(t *testing.T) {
	wantRule(t, new(Guard), Request{Operation: ReadStatus}, "policy.error")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if d := guardFor(t, "secure").Decide(ctx, Request{Operation: ReadStatus}); d.Allowed || d.Ask {
		t.Errorf("a cancelled call got %+v", d)
	}
}

func TestConcurrentDecisions(t *testing.T) {
	g := mustNew(t, Config{Sites: testSites, Rego: []string{customFile(t, `deny contains "no" if input.url.path == "/no"`)}})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 20 {
				wantRule(t, g, Request{Operation: Navigate, URL: "https://chat.example/"}, "allowed")
				wantRule(t, g, Request{Operation: Navigate, URL: "https://chat.example/no"}, "custom.deny")
				wantRule(t, g, Request{Operation: Navigate, URL: "https://cdn.example/"}, "domain.resource_only")
			}
		})
	}
	wg.Wait()
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		mustNew(b, Config{Sites: testSites})
	}
}

func BenchmarkDecide(b *testing.B) {
	g := guardFor(b, "secure")
	custom := mustNew(b, Config{Sites: testSites, Rego: []string{customFile(b, `deny contains "no" if input.url.path == "/no"`)}})
	page := Request{Operation: SendPrompt, URL: "https://www.chat.example/c/1", Provider: "chat"}
	for _, c := range []struct {
		name    string
		guard   *Guard
		request Request
	}{
		{"status", g, Request{Operation: ReadStatus}},
		{"page", g, page},
		{"resource", g, Request{Operation: LoadResource, URL: "https://a.cdn.example", Address: netip.MustParseAddr("203.0.113.7")}},
		{"denied", g, Request{Operation: Navigate, URL: "https://ads.example/"}},
		{"custom", custom, page},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for i, request := 0, c.request; b.Loop(); i++ {
				if request.URL != "" { // a new address each time, as verdicts are remembered
					request.URL = fmt.Sprint(c.request.URL, "/", i)
				}
				c.guard.Decide(b.Context(), request)
			}
		})
	}
}

func TestElementFactsInManyLanguages(t *testing.T) {
	g := guardFor(t, "permissive")
	named := func(names string) (all []Element) {
		for name := range strings.SplitSeq(names, "|") {
			all = append(all, Element{Role: "button", Name: name})
		}
		return all
	}
	for want, elements := range map[Operation][]Element{
		DeleteAccount: append(named("Yes, delete my account|Mein Konto endgültig löschen|Supprimer définitivement mon compte|Eliminar mi cuenta|Excluir conta|"+
			"Elimina il mio account|Account verwijderen|Usuń konto|Удалить аккаунт|Hesabımı sil|Hapus akun|Xóa tài khoản|حذف الحساب|アカウントを削除する|永久删除我的账户|계정 삭제|खाता हटाएं|Del\u200bete ａccount"),
			Element{Name: "Save", Labels: "Save\nClose account"}, Element{Name: "Yes, delete it", Context: "Do you really want to delete your account?"}),
		ChangePassword:     append(named("Passwort ändern|Nouveau mot de passe|Cambiar contraseña|Сменить пароль|パスワードを変更|修改密码"), Element{Autocomplete: "section-a NEW-password"}),
		ModifyPayment:      append(named("Add a payment method|Zahlungsmethode hinzufügen|Número de tarjeta|CVC|卡号"), Element{Autocomplete: "billing cc-exp", Submits: true}),
		CancelSubscription: named("Abo kündigen|Résilier l’abonnement|取消订阅"),
		RevokeTokens:       named("Revoke|Delete API key"),
		DeleteConversation: named("Delete permanently all your current saved user chats|Chat löschen|删除对话"),
		SubmitForm:         {{Name: "Search", Submits: true}},
		Click: append(named("Delete|Löschen|削除|Cancel|Account|Close|Cerrar sesión|Add to cart|Payments|Forgot password?|Delete account manager|Wie kann ich mein Konto löschen?|Planning"),
			Element{Name: "Cancel", Context: "Delete your account?"}, Element{Name: "Delete", Context: "Delete this to-do?"}),
	} {
		for _, element := range elements {
			if d := g.Decide(t.Context(), Request{Operation: Click, Element: element}); d.Operation != want {
				t.Errorf("%+v is %s, want %s", element, d.Operation, want)
			}
		}
	}
	both := Request{Operation: Click, Element: Element{Name: "Delete chat", Submits: true}}
	wantRule(t, guardFor(t, "extends: permissive\ndeny_operations: [SubmitForm]"), both, "operation.denied")
}
