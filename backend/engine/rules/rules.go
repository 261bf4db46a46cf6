// Package rules finds what the person and the project have written down for the model, in AGENTS.md or CLAUDE.md.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/realpath"
	"loopagent/backend/system/textfile"
)

const (
	// maxFile bounds what is given of one file, in bytes, and maxImported what is given at once of those that @path names.
	maxFile, maxImported = 32 << 10, 48 << 10
	maxDepth             = 5
)

// names lists a folder's files of rules. The first that holds any counts.
func names() []string {
	return []string{"AGENTS.md", "CLAUDE.md", filepath.Join(".claude", "CLAUDE.md")}
}

// Reader reads the rules of one leg of a run, and gives each file once.
type Reader struct {
	Files *folder.Folder
	// Home is the person's home folder and Data the program's, both resolved.
	Home, Data string
	// Hidden reports whether no tool may read a path, if the folders in open can be read.
	Hidden func(path string, open ...string) bool

	// given holds the hash of each file that has been given, by its resolved path.
	given  map[string]string
	warned map[string]bool
}

// Found is some rules, with what the person should know of those that were not given whole.
type Found struct {
	Rules    []event.Rule
	Warnings []phrase.Phrase
}

// reading is one call's work.
type reading struct {
	*Reader
	Found
	// own is the person's folder whose rules are being read, or "" for the project's.
	own string
	// room bounds the bytes of the folders' own files, and imported those that they bring in.
	room, imported int
}

// Start returns the person's own rules, and then those of each folder from the repository's top down to the workspace.
func (r *Reader) Start() Found {
	r.given, r.warned = map[string]string{}, map[string]bool{}
	work := reading{Reader: r, imported: maxImported}
	for _, dir := range []string{r.Data, filepath.Join(r.Home, ".agents"), filepath.Join(r.Home, ".claude")} {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) {
			work.own, work.room = resolved, maxFile
			work.folder(resolved)
		}
	}
	top, _ := r.Files.Top()
	for _, dir := range append([]string{top}, down(top, r.Files.Root())...) {
		work.own, work.room = "", maxFile
		work.folder(dir)
	}
	return work.Found
}

// MoveTo goes on in a copy of the files, to which place leads. What was given stays so.
func (r *Reader) MoveTo(files *folder.Folder, hidden func(string, ...string) bool, place func(string) string) {
	r.Files, r.Hidden = files, hidden
	for path, hash := range maps.Clone(r.given) {
		r.given[place(path)] = hash
	}
}

// Recall notes rules that the model has had before.
func (r *Reader) Recall(rule event.Rule) {
	if abs, err := r.Files.Resolve(rule.Path); err == nil {
		r.given[abs] = cmp.Or(r.given[abs], rule.Hash)
	}
}

// For returns, in about limit bytes, the rules of the subfolders that hold some paths, unless they were given as they are now.
func (r *Reader) For(paths []string, limit int) Found {
	work, seen := reading{Reader: r, room: limit, imported: limit / 2}, map[string]bool{}
	for _, path := range paths {
		abs, err := r.Files.Resolve(path)
		if err != nil || !r.Files.Contains(abs) {
			continue
		}
		for _, dir := range down(r.Files.Root(), abs) {
			if !seen[dir] && r.mayHoldRules(dir) {
				work.folder(dir)
			}
			seen[dir] = true
		}
	}
	return work.Found
}

// mayHoldRules leaves out what is ignored, since an installed package's rules are not the project's.
func (r *Reader) mayHoldRules(dir string) bool {
	return slices.ContainsFunc(names(), func(name string) bool { return folder.Exists(filepath.Join(dir, name)) }) &&
		!r.Files.Ignored(dir, true)
}

// down lists the way from top to abs, without top.
func down(top, abs string) (way []string) {
	for ; len(abs) > len(top); abs = filepath.Dir(abs) {
		way = append(way, abs)
	}
	slices.Reverse(way)
	return way
}

func (r *reading) folder(dir string) {
	for _, name := range names() {
		if r.file(filepath.Join(dir, name), "", 0) {
			return
		}
	}
}

// file gives a file, and then those that it brings in. It reports whether the file holds rules.
func (r *reading) file(path, from string, depth int) bool {
	abs, err := realpath.Of(r.Files.Root(), path)
	if info, missing := os.Stat(abs); err != nil || missing != nil || info.IsDir() {
		return false // most words after an @ name no file
	}
	doc, err := r.read(path, abs, depth)
	if err != nil {
		r.warn(path, phrase.New("warn.rulesUnread", "The rules in %s were not read: %v.", r.name(path), err))
		return false
	}
	text := strings.TrimSpace(doc.Text)
	if text == "" || r.given[abs] == doc.Hash {
		return text != ""
	}
	// A copy says nothing new where the first one holds too, but its imports may lead elsewhere.
	copied := slices.ContainsFunc(r.Rules, func(rule event.Rule) bool {
		return rule.Hash == doc.Hash && (r.own != "" || depth > 0)
	})
	r.given[abs] = doc.Hash
	text = r.fit(doc.Text, r.name(abs), depth)
	if !copied {
		r.Rules = append(r.Rules, event.Rule{Path: r.name(abs), For: r.scope(path, from), Hash: doc.Hash, Text: text})
	}
	for _, named := range imports(text) {
		if rest, ok := strings.CutPrefix(named, "~/"); ok {
			named = filepath.Join(r.Home, rest)
		} else if !filepath.IsAbs(named) {
			named = r.locate(named, filepath.Dir(abs), filepath.Dir(path))
		}
		r.file(named, cmp.Or(from, path), depth+1)
	}
	return true
}

// locate finds an import beside the file that names it, or else from the workspace or the top, as people also write it.
func (r *reading) locate(named string, dirs ...string) string {
	if r.own == "" {
		dirs = append(dirs, r.Files.Root(), r.project())
	}
	at := slices.IndexFunc(dirs, func(dir string) bool { return folder.Exists(filepath.Join(dir, named)) })
	return filepath.Join(dirs[max(at, 0)], named)
}

// project is the folder whose files a project's rules may bring in. A home folder that is kept in git is none.
func (r *Reader) project() string {
	if top, _ := r.Files.Top(); !inside(top, r.Home) {
		return top
	}
	return r.Files.Root()
}

func (r *reading) read(path, abs string, depth int) (*textfile.Document, error) {
	var open []string
	switch {
	case r.own != "" && strings.EqualFold(filepath.Ext(abs), ".md"):
		open = []string{r.own}
	case r.own == "" && inside(r.Data, r.project()):
		open = []string{r.project()}
	}
	// People link a project's rules to one file that they keep elsewhere.
	shared := depth == 0 && slices.Contains(names(), filepath.Base(abs))
	switch {
	case r.Hidden(path, open...):
		return nil, phrase.Errorf("warn.rulesHidden", "the file holds secrets, or your rules deny it")
	case r.own == "" && !shared && !inside(r.project(), abs):
		return nil, phrase.Errorf("warn.rulesOutside", "the file lies outside the project")
	case depth > maxDepth && r.given[abs] == "":
		return nil, phrase.Errorf("warn.rulesDeep", "files bring each other in at most %d deep", maxDepth)
	}
	doc, err := textfile.Read(abs)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return doc, err
}

// fit cuts a file to the room that is left, at the end of a line if it can.
func (r *reading) fit(text, name string, depth int) string {
	room := &r.room
	if depth > 0 {
		room = &r.imported
	}
	kept := text[:min(len(text), *room, maxFile)]
	*room -= len(kept)
	if len(kept) == len(text) {
		return strings.TrimSpace(text)
	}
	kept = strings.ToValidUTF8(string(textfile.WholeLines([]byte(kept))), "")
	line := strings.Count(kept, "\n") + 1
	r.warn(name, phrase.New("warn.rulesLong",
		"The rules in %s are too long to give whole. The model was told to read on from line %d.", name, line))
	return fmt.Sprintf("%s\n[It goes on: read it from line %d.]", strings.TrimSpace(kept), line)
}

func (r *reading) warn(about string, why phrase.Phrase) {
	if !r.warned[about] {
		r.warned[about], r.Warnings = true, append(r.Warnings, why)
	}
}

// scope says where rules hold, by the folder's own file through which they were reached.
func (r *reading) scope(path, from string) string {
	dir := strings.TrimSuffix(filepath.Dir(cmp.Or(from, path)), string(filepath.Separator)+".claude")
	switch {
	case r.own != "":
		return event.ForPerson
	case r.Files.Contains(dir):
		return r.Files.Rel(dir)
	default:
		return "."
	}
}

// name gives a path as the person and the model's tools know it.
func (r *Reader) name(abs string) string {
	top, _ := r.Files.Top()
	switch {
	case r.Files.Contains(abs):
		return r.Files.Rel(abs)
	case inside(top, abs) && !inside(top, r.Home):
		rel, _ := filepath.Rel(r.Files.Root(), abs)
		return filepath.ToSlash(rel)
	case inside(r.Home, abs):
		return "~" + filepath.ToSlash(abs[len(r.Home):])
	default:
		return abs
	}
}

func inside(dir, abs string) bool {
	rel, err := filepath.Rel(dir, abs)
	return err == nil && dir != "" && filepath.IsLocal(rel)
}
