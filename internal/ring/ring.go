// Package ring keeps a log's newest entries, within a number and a size.
package ring

// Log is not safe for concurrent use. Its zero value is empty.
type Log[T any] struct {
	Entries []T
	Dropped int

	sizes []int
	bytes int
}

// Add drops the oldest entries to stay within the limits.
func (l *Log[T]) Add(entry T, size, maxEntries, maxBytes int) {
	l.Entries, l.sizes, l.bytes = append(l.Entries, entry), append(l.sizes, size), l.bytes+size
	for len(l.Entries) > maxEntries || l.bytes > maxBytes {
		clear(l.Entries[:1])
		l.Entries, l.bytes, l.sizes = l.Entries[1:], l.bytes-l.sizes[0], l.sizes[1:]
		l.Dropped++
	}
}

// Count is how many entries there have been.
func (l *Log[T]) Count() int { return l.Dropped + len(l.Entries) }
