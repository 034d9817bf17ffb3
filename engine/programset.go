package engine

import (
	"hash/maphash"
	"slices"
)

// programSet is a Bloom filter of program names. With it, a command costs one
// bit test for each rule that is about other programs.
type programSet [8]uint64

var programSeed = maphash.MakeSeed()

func programBit(name string) uint { return uint(maphash.String(programSeed, name) % 512) }

// otherPrograms returns the set of names that cannot be among patterns.
func otherPrograms(patterns []string) (others programSet) {
	if patterns == nil || slices.ContainsFunc(patterns, hasWildcard) {
		return others
	}
	for i := range others {
		others[i] = ^uint64(0)
	}
	for _, name := range patterns {
		bit := programBit(name)
		others[bit/64] &^= 1 << (bit % 64)
	}
	return others
}

func (set *programSet) has(bit uint) bool { return set[bit/64]&(1<<(bit%64)) != 0 }
