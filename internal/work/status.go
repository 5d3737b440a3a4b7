package work

// Status is a run's state as callers see it.
type Status string

// The statuses.
const (
	Complete Status = "complete"
	// Unconfirmed says that the text has stopped changing, with no proof that it is all.
	Unconfirmed Status = "unconfirmed"
	Running     Status = "running"
	NeedsHuman  Status = "needs_human"
	Cancelled   Status = "cancelled"
	Failed      Status = "failed"
)

// Ended reports whether the status is an outcome. An unconfirmed one may yet change, while its run is watching.
func (s Status) Ended() bool { return s != Running && s != NeedsHuman }
