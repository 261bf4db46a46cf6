// Package change describes how files differ between two moments, and works out what taking changes back means.
package change

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind says what lay at a path.
type Kind string

// The kinds. The last three stand for something that was there but was not saved.
const (
	Absent     Kind = ""
	File       Kind = "file"
	Link       Kind = "link"
	Folder     Kind = "folder"
	Ignored    Kind = "ignored"
	Large      Kind = "large"
	Unreadable Kind = "unreadable"
)

// Version is the state of one path. Hash names the content of a file or the target of a link.
type Version struct {
	Kind Kind   `json:"kind,omitempty"`
	Mode uint32 `json:"mode,omitempty"`
	Hash string `json:"hash,omitempty"`
}

// Saved reports whether the version can be put back.
func (v Version) Saved() bool {
	return v.Kind != Ignored && v.Kind != Large && v.Kind != Unreadable
}

// Change is one path's step from one version to another. Path is relative to the workspace, or absolute if outside it.
type Change struct {
	Path   string  `json:"path"`
	Before Version `json:"before"`
	After  Version `json:"after"`
	// Ignored is set where the ignore rules cover the path. Such a change is no progress.
	Ignored bool `json:"ignored,omitempty"`
	// Unsure is set where the change may be the person's, in whole or in part. Undo asks before it takes that back.
	Unsure bool `json:"unsure,omitempty"`
	// Relinked is set where the path became another name of some file, which a write in place would change too.
	Relinked bool `json:"relinked,omitempty"`
}

// Unsaved is what an action did to things that no checkpoint holds.
type Unsaved struct {
	// Removed holds the ignored paths that are gone, replaced or cut shorter, and Altered those otherwise written to.
	Removed []string `json:"removed,omitempty"`
	Altered []string `json:"altered,omitempty"`
	// Commits holds each move of a repository's HEAD, as git logged it.
	Commits []string `json:"commits,omitempty"`
}

// IsZero reports whether the action did nothing of the kind.
func (u Unsaved) IsZero() bool { return len(u.Removed)+len(u.Altered)+len(u.Commits) == 0 }

// IsCache reports whether a path is named as tools name what they can make again.
func IsCache(name string) bool {
	name = path.Base(name)
	return name == "node_modules" || name == "__pycache__" || (strings.HasPrefix(name, ".") && strings.HasSuffix(name, "cache"))
}

// rawPath marks a path in hex: JSON cannot hold a name that is not UTF-8, and no real path holds a NUL.
const rawPath = "\x00"

// MarshalJSON keeps a file name that is not UTF-8 intact.
func (c Change) MarshalJSON() ([]byte, error) {
	type plain Change
	if !utf8.ValidString(c.Path) {
		c.Path = rawPath + hex.EncodeToString([]byte(c.Path))
	}
	return json.Marshal(plain(c))
}

// UnmarshalJSON undoes MarshalJSON.
func (c *Change) UnmarshalJSON(data []byte) error {
	type plain Change
	if err := json.Unmarshal(data, (*plain)(c)); err != nil {
		return err
	}
	encoded, ok := strings.CutPrefix(c.Path, rawPath)
	if !ok {
		return nil
	}
	path, err := hex.DecodeString(encoded)
	c.Path = string(path)
	return err
}

// OfFolder reports whether only a folder came, went or changed its mode.
func (c Change) OfFolder() bool {
	folderOrNothing := func(v Version) bool { return v.Kind == Folder || v.Kind == Absent }
	return folderOrNothing(c.Before) && folderOrNothing(c.After)
}

// Verb is "added", "deleted" or "modified".
func (c Change) Verb() string {
	switch {
	case c.Before.Kind == Absent:
		return "added"
	case c.After.Kind == Absent:
		return "deleted"
	default:
		return "modified"
	}
}

// Fingerprint is such that XORing those of successive changes gives the same number whenever the files are the same again.
func Fingerprint(changes []Change) uint64 {
	var sum uint64
	for _, c := range changes {
		if c.Ignored {
			continue
		}
		for _, v := range []Version{c.Before, c.After} {
			hash := fnv.New64a()
			_, _ = fmt.Fprint(hash, c.Path, "\x00", v)
			sum ^= hash.Sum64()
		}
	}
	return sum
}

// History is all that happened to one path: the first Before and the last After.
type History struct {
	Change
	// Versions holds each state that the changes started from or produced.
	Versions []Version
	// Interleaved is set if someone else changed the path between two of the changes.
	Interleaved bool
}

// Trace joins changes, given in order, into one history per path, sorted by path.
func Trace(changes []Change) []History {
	index := map[string]int{}
	var histories []History
	for _, c := range changes {
		i, ok := index[c.Path]
		if !ok {
			index[c.Path] = len(histories)
			histories = append(histories, History{Change: c, Versions: []Version{c.Before, c.After}})
			continue
		}
		h := &histories[i]
		if !c.Before.Saved() && !c.After.Saved() {
			continue
		}
		readAtLast := h.After.Kind == Large && c.Before.Kind == File
		h.Interleaved = h.Interleaved || (!slices.Contains(h.Versions, c.Before) && !readAtLast)
		h.Unsure, h.Relinked = h.Unsure || c.Unsure, h.Relinked || c.Relinked
		h.After, h.Versions = c.After, append(h.Versions, c.After)
	}
	slices.SortFunc(histories, func(a, b History) int { return strings.Compare(a.Path, b.Path) })
	return histories
}

// Net returns the files that differ after all of changes, less folders and what came and went unsaved under ignore rules.
func Net(changes []Change) []Change {
	var net []Change
	for _, h := range Trace(changes) {
		if h.Before != h.After && !h.OfFolder() && h.Before.Kind != Ignored && h.After.Kind != Ignored {
			net = append(net, h.Change)
		}
	}
	return net
}

// Paths lists the paths of changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// Names words a list of paths for a sentence, and counts those past the twentieth.
func Names(paths []string) string {
	const most = 20
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}
