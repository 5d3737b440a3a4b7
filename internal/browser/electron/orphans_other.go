//go:build !linux

package electron

// adoptOrphans is not possible here, so an orphan is recognised only by its session or its envMarker.
func adoptOrphans() {}
