package checkpoint

import (
	"bytes"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/merge"
)

// mostCompared bounds the new files that are read to find where one went. Past it, only an exact copy counts.
const mostCompared = 200

// FollowRenames rewrites another checkout's changes so that an edit on one side follows a file that the other side
// moved. Both lists start from the same files, and are sorted by path. What cannot be joined stays a conflict.
func (s *Saver) FollowRenames(incoming, here []change.Change) ([]change.Change, error) {
	incoming = slices.Clone(incoming)
	ours, theirs := placesOf(here), placesOf(incoming)
	for i, c := range incoming {
		at, both := ours[c.Path]
		if !both || c.Before.Kind != change.File {
			continue
		}
		switch own := here[at].After; {
		case own.Kind == change.Absent && c.After.Kind == change.File:
			if to := s.movedTo(c.Before, here, theirs); to >= 0 {
				incoming[i].Path, theirs[here[to].Path] = here[to].Path, i
			}
		case c.After.Kind == change.Absent && own.Kind == change.File && own.Hash != c.Before.Hash:
			to := s.movedTo(c.Before, incoming, ours)
			if to < 0 {
				continue
			}
			moved := &incoming[to]
			merged, ok := merge.Three(s.text(c.Before), s.text(own), s.text(moved.After))
			if !ok || s.text(own) == nil {
				continue
			}
			joined, err := s.Keep(merged, moved.After.Mode)
			if err != nil {
				return nil, err
			}
			incoming[i].Before, moved.After, ours[moved.Path] = own, joined, at
		}
	}
	slices.SortFunc(incoming, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
	return incoming, nil
}

func placesOf(changes []change.Change) map[string]int {
	places := make(map[string]int, len(changes))
	for i, c := range changes {
		places[c.Path] = i
	}
	return places
}

// movedTo returns the index of the one new file that is a version, or else is mostly that, or -1. Where several are,
// the file was split or copied, and the choice would be a guess.
func (s *Saver) movedTo(old change.Version, changes []change.Change, taken map[string]int) int {
	var added, found []int
	for i, c := range changes {
		if _, isTaken := taken[c.Path]; !isTaken && c.Before.Kind == change.Absent && c.After.Kind == change.File {
			if added = append(added, i); c.After.Hash == old.Hash {
				found = append(found, i)
			}
		}
	}
	text := s.text(old)
	if len(found) == 0 && len(added) <= mostCompared {
		found = slices.DeleteFunc(added, func(i int) bool { return !isMostly(text, s.text(changes[i].After)) })
	}
	if len(found) != 1 || len(text) == 0 {
		return -1
	}
	return found[0]
}

// isMostly reports whether two texts share over half of the longer one's bytes, in whole lines. Git's measure is alike.
func isMostly(a, b []byte) bool {
	left, shared := map[string]int{}, 0
	for line := range bytes.Lines(a) {
		left[string(line)]++
	}
	for line := range bytes.Lines(b) {
		if left[string(line)] > 0 {
			left[string(line)]--
			shared += len(line)
		}
	}
	return shared*2 > max(len(a), len(b))
}

// text gives nil for a version that is not saved.
func (s *Saver) text(version change.Version) []byte {
	data, err := s.Content(version.Hash)
	if err != nil {
		return nil
	}
	return data
}
