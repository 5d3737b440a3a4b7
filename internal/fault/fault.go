// Package fault defines the coded errors that reach a caller.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Code is the stable name of a kind of failure.
type Code string

// The codes of structuredContent.error.code.
const (
	Denied          Code = "denied"
	Paused          Code = "paused"
	InvalidArgument Code = "invalid_argument"
	TooLarge        Code = "too_large"
	NotFound        Code = "not_found"
	NoBrowser       Code = "no_browser"
	ProfileBusy     Code = "profile_busy"
	BrowserCrashed  Code = "browser_crashed"
	ProviderChanged Code = "provider_changed"
	ProviderError   Code = "provider_error"
	Timeout         Code = "timeout"
	StaleRef        Code = "stale_ref"
	ScriptError     Code = "script_error"
	AmbiguousTarget Code = "ambiguous_target"
	NotActionable   Code = "not_actionable"
	AssertionFailed Code = "assertion_failed"
	NoLayout        Code = "no_layout"
	NoModel         Code = "no_model"
	ModelError      Code = "model_error"
	MaxSteps        Code = "max_steps"
	TaskFailed      Code = "task_failed"
	Network         Code = "network_error"
	Blocked         Code = "blocked"
	Busy            Code = "busy"
	Unconfirmed     Code = "send_unconfirmed"
	Interrupted     Code = "interrupted"
	Cancelled       Code = "cancelled"
	Storage         Code = "storage_error"
	Unreadable      Code = "unreadable"
	Internal        Code = "internal"
)

// Error says what happened and what to try. Its reader is often an agent choosing its next call.
type Error struct {
	Code Code   `json:"code"`
	Text string `json:"message"`
	Hint string `json:"hint,omitempty"`
	// Rule is the id of the policy rule behind a denial.
	Rule string `json:"rule,omitempty"`
	// PageText is what the page said. It is kept apart from Text because it is untrusted.
	PageText string `json:"page_text,omitempty"`
}

// New formats an error with the given code.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Text: fmt.Sprintf(format, args...)}
}

// Try sets the hint and returns e.
func (e *Error) Try(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Quoting sets PageText and returns e.
func (e *Error) Quoting(pageText string) *Error {
	e.PageText = pageText
	return e
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Text
	}
	return e.Text + "; " + e.Hint
}

// From returns a copy of the coded error in err, or gives err a code. It returns nil for nil.
func From(err error) *Error {
	var coded *Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &coded):
		clone := *coded
		return &clone
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "%v", err)
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "the call was cancelled")
	default:
		return New(Internal, "%v", err)
	}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	var coded *Error
	return errors.As(err, &coded) && coded.Code == code
}
