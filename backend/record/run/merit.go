package run

import (
	"cmp"
	"slices"

	"loopagent/backend/record/event"
)

// ByMerit orders attempts at one goal, the best first: by how they ended, then by the stronger proof, then by the
// smaller change. One that changed nothing has not tried, so it follows those that did.
func ByMerit(a, b Summary) int { return slices.Compare(a.merit(), b.merit()) }

func (s Summary) merit() []int {
	var tests TestCounts
	if s.Tests != nil {
		tests = *s.Tests
	}
	gone := s.Fate.Fate == event.Discarded
	return []int{
		place(gone, false), place(s.Status, event.Verified, event.Done, event.Review),
		place(s.Proof, event.Fixed, event.Unbroken), cmp.Compare(0, s.Changed),
		tests.Broken + tests.Missing + tests.Bent, tests.OldFailures, len(s.Findings), s.Lines.Added + s.Lines.Removed,
	}
}

// place is where a value stands in an order, or else after all of it.
func place[T comparable](value T, order ...T) int {
	if at := slices.Index(order, value); at >= 0 {
		return at
	}
	return len(order)
}
