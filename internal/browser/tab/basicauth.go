package tab

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/weburl"
)

// credentials are what the human has typed in the live view for an HTTP challenge. They answer it once, and the
// browser then keeps them until it ends.
type credentials struct{ origin, user, password string }

// AsksForCredentials reports whether the document is the refusal that comes with an HTTP challenge for a password.
func (d Document) AsksForCredentials() bool {
	scheme := strings.ToLower(d.Headers["www-authenticate"])
	return d.Status == http.StatusUnauthorized && (strings.Contains(scheme, "basic") || strings.Contains(scheme, "digest"))
}

// SignInForHuman loads the page again, and answers its challenge. The origin is the one that the human was shown.
func (t *Tab) SignInForHuman(ctx context.Context, origin, user, password string) error {
	t.mu.Lock()
	if t.humans > 0 {
		t.credentials = &credentials{weburl.Origin(origin), user, password}
	}
	t.mu.Unlock()
	return t.MoveForHuman(ctx, false)
}

// answerChallenge lets the refusal load, unless the human has answered or can use the browser's own dialog.
func (b *Connection) answerChallenge(e *proto.FetchAuthRequired) {
	answer := &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseDefault}
	if tabs := b.tabsWithFrame(e.FrameID); e.FrameID != "" && len(tabs) > 0 && b.App == nil && e.AuthChallenge.Source != proto.FetchAuthChallengeSourceProxy {
		for _, t := range append(tabs[0].attachedPopups(), tabs[0]) {
			t.mu.Lock()
			if c := t.credentials; c != nil && c.origin == weburl.Origin(e.AuthChallenge.Origin) {
				answer.Response, answer.Username, answer.Password = proto.FetchAuthChallengeResponseResponseProvideCredentials, c.user, c.password
				t.credentials = nil
			} else if answer.Username+answer.Password == "" && (t.humans == 0 || b.Windowless) {
				answer.Response = proto.FetchAuthChallengeResponseResponseCancelAuth
			}
			t.mu.Unlock()
		}
	}
	_ = proto.FetchContinueWithAuth{RequestID: e.RequestID, AuthChallengeResponse: answer}.Call(b.link(b.life))
}
