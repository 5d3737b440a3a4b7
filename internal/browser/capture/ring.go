package capture

const (
	maxEntries  = 1000
	maxLogBytes = 8 << 20
)

// ring keeps a log's newest entries.
type ring[T any] struct {
	entries []T
	sizes   []int
	bytes   int
	dropped int
}

func (r *ring[T]) add(entry T, size int) {
	r.entries, r.sizes, r.bytes = append(r.entries, entry), append(r.sizes, size), r.bytes+size
	for len(r.entries) > maxEntries || r.bytes > maxLogBytes {
		clear(r.entries[:1])
		r.entries, r.bytes, r.sizes = r.entries[1:], r.bytes-r.sizes[0], r.sizes[1:]
		r.dropped++
	}
}

// next is the number of the entry to come, counted from 1.
func (r *ring[T]) next() int { return r.dropped + len(r.entries) + 1 }
