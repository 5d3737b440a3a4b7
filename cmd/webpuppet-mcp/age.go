package main

import (
	"time"

	"github.com/webpuppet/webpuppet/internal/app"
)

// age is the value of --since, which may be in days.
type age struct {
	length time.Duration
	// from is zero if there is no limit.
	from time.Time
}

func (a *age) String() string { return a.length.String() }
func (a *age) Type() string   { return "duration" }

func (a *age) Set(text string) (err error) {
	if a.length, err = app.ParseDuration("since", text); a.length > 0 {
		a.from = time.Now().Add(-a.length)
	}
	return err
}
