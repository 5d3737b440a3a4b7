package guard

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

func askingGuard(t *testing.T) *Guard {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(path, []byte("extends: permissive\nask_operations: [InterceptTraffic]"), 0o600); err != nil {
		t.Fatal(err)
	}
	rules, err := policy.New(policy.Config{Policy: path})
	if err != nil {
		t.Fatal(err)
	}
	log, err := audit.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return New(rules, log)
}

func approve(context.Context, Question) (Answer, error) { return Once, nil }

func TestAnApprovalOutlivesItsCallOnlyInItsAdmission(t *testing.T) {
	ctx, request := t.Context(), policy.Request{Operation: policy.InterceptTraffic, URL: "https://a.example/one"}
	scope := askingGuard(t).Begin("route", Caller{Ask: approve})
	if postponed, err := scope.AdmitOrPostpone(ctx, request); err != nil || postponed.Verify() == nil {
		t.Errorf("a postponed question gave an admission, or %v", err)
	}
	admission, err := scope.Admit(ctx, request)
	if err != nil || admission.Verify(policy.InterceptTraffic) != nil || admission.Verify(policy.Click) == nil {
		t.Fatalf("got %+v, %v", admission.Request(), err)
	}
	scope.End(Outcome{})

	if err := admission.Renew(ctx, policy.InterceptTraffic, "https://a.example/two"); err != nil {
		t.Errorf("at the approved origin: %v", err)
	}
	for what, err := range map[string]error{
		"the ended call": scope.Require(ctx, request),
		"another origin": admission.Renew(ctx, policy.InterceptTraffic, "https://b.example/"),
		"a denial":       admission.Renew(ctx, policy.DeleteAccount, request.URL),
	} {
		if !fault.Is(err, fault.Denied) {
			t.Errorf("%s gave %v", what, err)
		}
	}
}

func TestAFileIsScannedAndSentAsItWasRead(t *testing.T) {
	ctx, folders := t.Context(), Folders{Artifacts: t.TempDir()}
	path, secret := filepath.Join(folders.Artifacts, "notes.txt"), "ghp_"+"R7kq2ZxV9mWn4TbY8cLp3HdF6sJg1AeU5oNi"
	scope := askingGuard(t).Begin("upload", Caller{})
	defer scope.End(Outcome{})
	var read []File
	for _, text := range []string{"Harmless", secret, "Harmless"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		files, err := folders.Read(ctx, scope, path)
		if err != nil {
			t.Fatal(err)
		}
		read = append(read, files...)
	}
	for i, want := range []string{"Harmless", secret} {
		_, err := scope.AdmitPayload(ctx, policy.Request{Operation: policy.UploadFile}, Payload{Files: read[i : i+1]})
		if string(read[i].Bytes()) != want || fault.Is(err, fault.Denied) != (want == secret) {
			t.Errorf("%q gave %v", read[i].Bytes(), err)
		}
	}
}
