package run

import (
	"path"

	"loopagent/backend/base/change"
	"loopagent/backend/record/event"
)

// foldAbove is how many files a folder that came or went may hold before it is listed as one.
const foldAbove = 8

// Files lists what the run has changed, less what was taken back.
func (r *Run) Files() []event.File {
	net := r.net()
	files := make([]event.File, len(net))
	for i, c := range net {
		files[i] = event.File{Path: c.Path, Verb: c.Verb(), Test: r.tally.tests[c.Path], Hash: c.After.Hash}
	}
	return files
}

// Folded is Files with each large folder that came or went as one entry, after the rest. A new .venv would otherwise
// hide the files that matter.
func (r *Run) Folded() []event.File {
	files := r.Files()
	if len(files) <= foldAbove {
		return files
	}
	whole := map[string]bool{}
	for _, history := range change.Trace(r.ChangesFrom(0)) {
		whole[history.Path] = history.OfFolder() && history.Before.Kind != history.After.Kind
	}
	tops, counts := make([]string, len(files)), map[string]int{}
	for i, file := range files {
		for dir := path.Dir(file.Path); whole[dir]; dir = path.Dir(dir) {
			tops[i] = dir
		}
		counts[tops[i]]++
	}
	var single, folders []event.File
	for i, file := range files {
		if top := tops[i]; top == "" || counts[top] <= foldAbove {
			single = append(single, file)
		} else if len(folders) == 0 || folders[len(folders)-1].Path != top {
			folders = append(folders, event.File{Path: top, Verb: file.Verb, Count: counts[top]})
		}
	}
	return append(single, folders...)
}

// net is called under the ledger's lock after each event, so a reader on another goroutine never finds it stale.
func (r *Run) net() []change.Change {
	if t := &r.tally; t.filesOf != len(r.Spans) {
		t.files, t.filesOf = change.Net(r.ChangesFrom(0)), len(r.Spans)
		folded := r.Folded()
		t.Changed, t.Files = len(t.files), folded[:min(len(folded), maxListed)]
	}
	return r.tally.files
}
