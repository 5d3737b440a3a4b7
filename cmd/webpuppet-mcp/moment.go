package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/webpuppet/webpuppet/internal/app"
)

// moment is the value of --since or --until: a day, or an age that may be in days.
type moment struct {
	given string
	// from and to are its start and end, and zero if there is no limit.
	from, to time.Time
}

func (m *moment) String() string { return cmp.Or(m.given, "0s") }
func (m *moment) Type() string   { return "duration" }

func (m *moment) Set(text string) error {
	*m = moment{given: text}
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		m.from, m.to = day, day.AddDate(0, 0, 1)
	} else if age, err := app.ParseDuration("", text); err != nil {
		return errors.New("want a date such as 2027-01-31, or an age such as 90m, 2h or 7d")
	} else if age > 0 {
		m.from = time.Now().Add(-age)
		m.to = m.from
	}
	return nil
}
