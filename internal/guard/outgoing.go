package guard

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// AdmitOutgoing is Admit for an address, and perhaps a text, that the agent wrote. A secret in
// either needs SendSecret too. The text's digest is logged.
func (s *Scope) AdmitOutgoing(ctx context.Context, request policy.Request, text string) (Admission, error) {
	secretKinds := append(s.noteSecrets(secrets.InText(request.URL), "the address"), s.noteSecrets(secrets.InText(text), "the text")...)
	return s.admitWithSecrets(ctx, inquiry{Request: request, prompt: text}, secretKinds)
}

// Payload is what an action sends to a page that is already open.
type Payload struct {
	Text string
	// Masked says that Text is a password. Its digest could be guessed, so none is logged, and the human is not shown it.
	Masked bool
	Files  []File
}

// AdmitPayload is Admit for an action with a payload. A secret in the payload needs SendSecret too.
func (s *Scope) AdmitPayload(ctx context.Context, request policy.Request, p Payload) (Admission, error) {
	q, secretKinds := inquiry{Request: request}, s.noteSecrets(secrets.InText(p.Text), "the text")
	if !p.Masked {
		q.prompt = p.Text
	}
	for _, file := range p.Files {
		found, err := file.secrets()
		if err != nil {
			return Admission{}, err
		}
		secretKinds = append(secretKinds, s.noteSecrets(found, fmt.Sprintf("the file %q", secrets.Redact(file.Name())))...)
	}
	return s.admitWithSecrets(ctx, q, secretKinds)
}

// noteSecrets remembers secrets, so that they can be redacted, and describes them.
func (s *Scope) noteSecrets(found secrets.Findings, where string) []string {
	if len(found) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, found...)
	return []string{strings.Join(found.Kinds(), ", ") + " in " + where}
}

func (s *Scope) admitWithSecrets(ctx context.Context, q inquiry, secretKinds []string) (Admission, error) {
	admission, err := s.admit(ctx, q)
	if err == nil && len(secretKinds) > 0 {
		request := policy.Request{Operation: policy.SendSecret, URL: q.URL, Provider: q.Provider}
		_, err = s.admit(ctx, inquiry{Request: request, secretKinds: strings.Join(secretKinds, "; ")})
	}
	if err != nil {
		return Admission{}, err
	}
	return admission, nil
}

// Redact removes the call's own secrets from a text, in any form that they have taken, and any other.
func (s *Scope) Redact(text string) string {
	s.mu.Lock()
	sent := s.sent
	s.mu.Unlock()
	return secrets.Redact(sent.Redact(text))
}

// RedactFailure returns err as a coded error with no secret in it.
func (s *Scope) RedactFailure(err error) *fault.Error {
	failure := fault.From(err)
	failure.Text, failure.Hint, failure.PageText = s.Redact(failure.Text), s.Redact(failure.Hint), s.Redact(failure.PageText)
	return failure
}

// Recover, when deferred, turns a panic into an error, so that one fault does not end every client's work.
func (s *Scope) Recover(what string, err *error) {
	if cause := recover(); cause != nil {
		slog.Error("panic", "in", what, "call", s.ID, "panic", s.Redact(fmt.Sprint(cause)), "stack", string(debug.Stack()))
		*err = fault.New(fault.Internal, "%s failed on an internal error: %v", what, cause)
	}
}
