package dom

import (
	"context"
	"strconv"
	"strings"
)

// Query is how a flow would find an element again.
type Query struct {
	Selector Selector
	// InRow also requires the text of its row, if its own name does not include that.
	InRow *Selector
	// ByPlace says that only its position distinguishes it from others.
	ByPlace bool
	// Checked is the state of one that a click toggles.
	Checked *bool
	// Name is what the element is called, if that is short.
	Name string
	// Secret says that it takes a password, a card's number or a one-time code.
	Secret bool
	// Typed says that it is a field of plain text, and Length how many characters it had.
	Typed  bool
	Length int
}

// RecordQueries makes the view record a Query for each element that it finds, before any action on it. The view fills
// the returned map as it goes.
func (v *View) RecordQueries() map[string]Query {
	v.queries = map[string]Query{}
	return v.queries
}

func (v *View) recordQuery(ctx context.Context, l Locator, e Element) {
	var query Query
	if v.queries != nil && v.RunOn(ctx, e, "queryFor", &query) == nil {
		v.queries[l.source] = query
	}
}

// QueryFor looks a target up among the queries that a view has recorded.
func QueryFor(recorded map[string]Query, target string) (Query, bool) {
	query, ok := recorded[strings.TrimSpace(target)]
	return query, ok
}

// IsTargetArgument reports whether the tools take an argument of that name for a target.
func IsTargetArgument(name string) bool { return name == "target" || name == "from" || name == "to" }

// RefNumber returns the number in a ref, or 0 if the target is not one.
func RefNumber(target string) (number int) {
	if match := refForm.FindStringSubmatch(strings.TrimSpace(target)); match != nil {
		number, _ = strconv.Atoi(match[1])
	}
	return number
}
