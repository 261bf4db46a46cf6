package search

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// maxSurveyed bounds the files of a survey.
const maxSurveyed = 20_000

// Survey holds the state of each file that some globs name, by its path in the workspace.
type Survey map[string]Sighting

// Sighting is one file's content, and the size and time by which it is known without being read again.
type Sighting struct {
	Hash     string `json:"hash"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
}

// Look surveys the files that are not ignored. It reads only those that may differ from an earlier survey.
func Look(ctx context.Context, files *folder.Folder, globs []string, earlier Survey) (Survey, error) {
	set, err := parseGlobs(globs)
	if err != nil {
		return nil, err
	}
	// Another write could leave a fresh file's time as it is.
	survey, settled := Survey{}, time.Now().Add(-2*time.Second)
	err = files.Walk(ctx, files.Root(), folder.WalkOptions{}, func(entry folder.Entry) error {
		if !entry.Regular || !set.keeps(entry.Rel, entry.Rel) {
			return nil
		}
		if len(survey) == maxSurveyed {
			return phrase.Errorf("search.manyWatched", "the globs name over %d files; narrow them", maxSurveyed)
		}
		if info, err := os.Stat(entry.Path); err == nil {
			now := Sighting{Hash: earlier[entry.Rel].Hash, Size: info.Size(), Modified: info.ModTime().UnixNano()}
			if now != earlier[entry.Rel] {
				now.Hash, _ = textfile.HashFile(entry.Path) // one that cannot be read is as good as gone
			}
			if info.ModTime().After(settled) {
				now.Size = -1
			}
			survey[entry.Rel] = now
		}
		return nil
	})
	return survey, err
}

// Changed returns the paths whose content differs in a later survey, sorted.
func (s Survey) Changed(later Survey) []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(s)), maps.Keys(later))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return s[path].Hash == later[path].Hash })
}
