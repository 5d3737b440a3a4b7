package rules

import "math/bits"

// An index is a hash table from a feature to its weight's position. Each word of a passage is looked up several
// times, which a map is too slow for. Only the built-in weights fill it.
type index []slot

type slot struct {
	key   uint64
	place int32
}

func newIndex(size int) index { return make(index, 2<<bits.Len(uint(size))) }

// slot returns the slot that contains f, or the empty one where it belongs.
func (x index) slot(f feature) *slot {
	key, mask := f.key(), uint64(len(x)-1)
	for i := key * 0x9E3779B97F4A7C15 >> 40; ; i++ {
		if s := &x[i&mask]; s.key == key || s.key == 0 {
			return s
		}
	}
}

func (x index) put(f feature, place int32) { *x.slot(f) = slot{f.key(), place} }

// find returns 0 for a feature that is not there.
func (x index) find(f feature) int32 { return x.slot(f).place }
