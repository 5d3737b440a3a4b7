//go:build !linux

package electron

// adoptOrphans has no way to here, so an orphan is known only by its session or its mark.
func adoptOrphans() {}
