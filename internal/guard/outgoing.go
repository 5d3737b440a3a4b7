package guard

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// AdmitOutgoing is Admit for an address, and perhaps a text, that the agent wrote. A secret in
// either needs SendSecret too. The text's digest is logged.
func (s *Scope) AdmitOutgoing(ctx context.Context, request policy.Request, text string) error {
	carries := append(s.notice(secrets.InText(request.URL), "the address"), s.notice(secrets.InText(text), "the text")...)
	if err := s.admit(ctx, admission{Request: request, prompt: text}); err != nil {
		return err
	}
	return s.admitSecrets(ctx, request, carries)
}

// AdmitTyping is AdmitOutgoing for text that goes into a page which is already open. A password's
// digest could be guessed, so one that is masked has none, and is not shown to the human.
func (s *Scope) AdmitTyping(ctx context.Context, request policy.Request, text string, masked bool) error {
	a := admission{Request: request, prompt: text}
	if masked {
		a.prompt = ""
	}
	carries := s.notice(secrets.InText(text), "the text")
	if err := s.admit(ctx, a); err != nil {
		return err
	}
	return s.admitSecrets(ctx, request, carries)
}

// AdmitFiles asks for SendSecret if any of the files, which are going where the request says, holds one.
func (s *Scope) AdmitFiles(ctx context.Context, request policy.Request, paths []string) error {
	var carries []string
	for _, path := range paths {
		found, err := secrets.InFile(ctx, path)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fault.New(fault.InvalidArgument, "%v", err)
		}
		carries = append(carries, s.notice(found, fmt.Sprintf("the file %q", secrets.Redact(filepath.Base(path))))...)
	}
	return s.admitSecrets(ctx, request, carries)
}

// notice remembers secrets, so that they can be kept off the record, and says what they are.
func (s *Scope) notice(found secrets.Findings, where string) []string {
	if len(found) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, found...)
	return []string{strings.Join(found.Kinds(), ", ") + " in " + where}
}

func (s *Scope) admitSecrets(ctx context.Context, to policy.Request, carries []string) error {
	if len(carries) == 0 {
		return nil
	}
	request := policy.Request{Operation: policy.SendSecret, URL: to.URL, Provider: to.Provider}
	return s.admit(ctx, admission{Request: request, carries: strings.Join(carries, "; ")})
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
