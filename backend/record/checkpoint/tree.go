package checkpoint

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
)

// A tree object lists one folder: "tree", a NUL, then for each entry "KIND MODE HASH NAME" and a NUL.
// A folder's hash is that of its own tree. What was left out is listed too, so that absence is known.
const treeHeader = "tree\x00"

func encodeTree(entries []entry) []byte {
	data := append(make([]byte, 0, 100*len(entries)+8), treeHeader...)
	for _, e := range entries {
		if e.Version.Kind == change.Absent {
			continue
		}
		data = append(append(data, e.Version.Kind...), ' ')
		data = append(strconv.AppendUint(data, uint64(e.Version.Mode), 8), ' ')
		data = append(append(data, e.Version.Hash...), ' ')
		data = append(append(data, e.Name...), 0)
	}
	return data
}

func (s *Store) readTree(hash string) (map[string]change.Version, error) {
	if hash == "" {
		return nil, nil
	}
	data, err := s.Content(hash)
	if err != nil {
		return nil, err
	}
	tree := map[string]change.Version{}
	for record := range strings.SplitSeq(strings.TrimPrefix(string(data), treeHeader), "\x00") {
		if fields := strings.SplitN(record, " ", 4); len(fields) == 4 {
			mode, _ := strconv.ParseUint(fields[1], 8, 32)
			tree[fields[3]] = change.Version{Kind: change.Kind(fields[0]), Mode: uint32(mode), Hash: fields[2]}
		} else if record != "" {
			return nil, phrase.Errorf("checkpoint.noTree", "the checkpoint object %s is no tree", hash)
		}
	}
	return tree, nil
}

// Diff lists what differs between two results of Scan. It reads only the folders that differ.
// A tree that cannot be read costs its own folder: the rest comes with the error.
func (s *Store) Diff(before, after string) ([]change.Change, error) {
	var changes []change.Change
	err := s.diff("", before, after, &changes)
	return changes, err
}

func (s *Store) diff(folder, beforeHash, afterHash string, changes *[]change.Change) error {
	if beforeHash == afterHash {
		return nil
	}
	before, err := s.readTree(beforeHash)
	if err != nil {
		return err
	}
	after, err := s.readTree(afterHash)
	if err != nil {
		return err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if before[name] == after[name] {
			continue
		}
		c := change.Change{Path: path.Join(folder, name), Before: before[name], After: after[name]}
		c.Ignored = c.Before.Kind == change.Ignored || c.After.Kind == change.Ignored
		beforeTree, afterTree := takeTree(&c.Before), takeTree(&c.After)
		if c.Before != c.After {
			*changes = append(*changes, c)
		}
		if c.Before.Saved() && c.After.Saved() { // otherwise nothing is known of what lay inside
			err = cmp.Or(err, s.diff(c.Path, beforeTree, afterTree, changes))
		}
	}
	return err
}

// takeTree returns a folder's tree and clears it in the version, which then stands for the folder alone.
func takeTree(version *change.Version) (hash string) {
	if version.Kind == change.Folder {
		hash, version.Hash = version.Hash, ""
	}
	return hash
}
