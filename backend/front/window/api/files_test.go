//go:build unix

package api

import (
	"os"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/search"
)

func hitsOf(t *testing.T, files *Files, q SearchQuery) (hits []supervisor.HitsIn) {
	t.Helper()
	result, err := files.Search(q)
	filetest.Must(t, err)
	for _, hit := range result.Hits {
		if len(hits) == 0 || hits[len(hits)-1].Path != hit.Path {
			hits = append(hits, supervisor.HitsIn{Path: hit.Path})
		}
		last := &hits[len(hits)-1]
		last.Places = append(last.Places, search.Place{Line: hit.Line, Column: hit.Column})
	}
	return hits
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAReplacementAcrossFilesIsWholeOrNothingAndHasOneUndo(t *testing.T) {
	session, _, dir := open(t)
	start := map[string]string{"a": "old old\r\nx\n", "b": "caf\xe9 old\n", "c": "\xff\xfeo\x00l\x00d\x00"}
	dir.Write(t, start)
	files, q := NewFiles(session), SearchQuery{Pattern: "old", Replacement: "new"}
	untouched := func() {
		t.Helper()
		for name, text := range start {
			filetest.Holds(t, dir.At(name), text)
		}
	}

	fails(t, files.Replace(SearchQuery{Pattern: "old", Replacement: "新"}, hitsOf(t, files, q)), "Windows-1252")
	filetest.Must(t, os.Chmod(dir.At("c"), 0o444))
	fails(t, files.Replace(q, hitsOf(t, files, q)), "nothing was replaced")
	filetest.Must(t, os.Chmod(dir.At("c"), 0o644))
	stale := hitsOf(t, files, q)
	stale[1].Places[0].Line++
	fails(t, files.Replace(q, stale), "changed since the search")
	untouched()

	filetest.Must(t, files.Replace(q, hitsOf(t, files, q)))
	filetest.Holds(t, dir.At("a"), "new new\r\nx\n")
	filetest.Holds(t, dir.At("b"), "caf\xe9 new\n")
	filetest.Holds(t, dir.At("c"), "\xff\xfen\x00e\x00w\x00")
	start["b"] = "mine"
	dir.Write(t, map[string]string{"b": "mine"})
	fails(t, files.UndoReplace(), "2 of 3 files were put back")
	untouched()
}

func TestAFileIsFoundByAnyPathThatNamesIt(t *testing.T) {
	session, _, dir := open(t)
	dir.Write(t, map[string]string{".gitignore": "out/\n", "a/b.py": "", "out/c.js": ""})
	for query, want := range map[string]string{"./a/b": "a/b.py", dir.At("a/b.py"): "a/b.py", "out/c.js": "out/c.js"} {
		if found, err := NewFiles(session).Find(query, false, 5); err != nil || len(found) != 1 || found[0].Path != want {
			t.Errorf("%s: got %v, %v", query, found, err)
		}
	}
}

func TestARefusedNameIsExplained(t *testing.T) {
	session, _, dir := open(t)
	dir.Write(t, map[string]string{"file": ""})
	files := NewFiles(session)
	fails(t, files.Create("file/x", false), "is a file and not a folder")
	fails(t, files.Create("file/x/y", true), "is a file and not a folder")
	fails(t, files.Move("file", strings.Repeat("n", 300)), "too long for this disk")
}

func TestAStrayReturnAndItsSignAreToldApart(t *testing.T) {
	session, _, dir := open(t)
	dir.Write(t, map[string]string{"a": "␍\r\r\nb\r\r\n"})
	files := NewFiles(session)
	read, err := files.Read("a", "", TextFormat{})
	filetest.Must(t, err)
	_, err = files.Save("a", "x"+read.Text, read.Hash, read.Format, read.Format.Style)
	filetest.Must(t, err)
	filetest.Holds(t, dir.At("a"), "x␍\r\r\nb\r\r\n")
}
