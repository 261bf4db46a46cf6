//go:build unix

package supervisor_test

import (
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/store"
)

// unpack lays out a stored data folder and its workspace under root.
func unpack(t *testing.T, name, root string) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	must(t, err)
	for _, file := range archive.Files {
		path := filepath.Join(root, file.Name)
		text := strings.ReplaceAll(string(file.Data), "@WORKSPACE@", filepath.Join(root, "project"))
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		switch extension := filepath.Ext(path); extension {
		case ".sql":
			db, err := sql.Open("sqlite", strings.TrimSuffix(path, extension))
			must(t, err)
			_, err = db.ExecContext(t.Context(), text)
			must(t, err)
			must(t, db.Close())
		case ".base64":
			data, err := base64.StdEncoding.DecodeString(text)
			must(t, err)
			must(t, os.WriteFile(strings.TrimSuffix(path, extension), data, 0o600))
		default:
			must(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

// holdsAll reports whether every value in the decoded JSON old has the same place in now.
func holdsAll(now, old any) bool {
	fields, isObject := old.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(now, old)
	}
	others, _ := now.(map[string]any)
	for name, value := range fields {
		if !holdsAll(others[name], value) {
			return false
		}
	}
	return true
}

// wantFormat demands a database of this format that holds the sample's two runs.
func wantFormat(t *testing.T, path string, want int) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	var format, runs int
	must(t, db.QueryRowContext(t.Context(), "SELECT user_version, (SELECT count(*) FROM runs) FROM pragma_user_version").Scan(&format, &runs))
	if format != want || runs != 2 {
		t.Errorf("%s has format %d and %d runs", path, format, runs)
	}
}

func TestWhatFormatOneStoredOpensWhole(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	unpack(t, "testdata/format1.txtar", root)
	w := &world{t: t, dir: filepath.Join(root, "project"), model: scripted.Start(t, scripted.Say("Done."))}
	stored := w.read("../data/config.json")
	w.open(filepath.Join(root, "data"))

	var old, now any
	loaded, err := json.Marshal(w.Home.Config.Get())
	must(t, err)
	must(t, json.Unmarshal([]byte(stored), &old))
	must(t, json.Unmarshal(loaded, &now))
	if !holdsAll(now, old) {
		t.Errorf("the settings are read as %s", loaded)
	}
	if key, err := w.Home.Secrets.Get("model/key/local"); key != "not-a-real-key" {
		t.Errorf("the key is %q, %v", key, err)
	}
	if found, err := w.Home.Journal.Conversations(w.dir, "Mended"); len(found) != 1 {
		t.Errorf("the search finds %v, %v", found, err)
	}
	if entries, err := w.Home.Journal.Audit(journal.Filter{Text: "rm old.txt"}); len(entries) != 1 {
		t.Errorf("the audit log holds %v, %v", entries, err)
	}
	runs, err := w.List(w.ws)
	if len(runs) != 2 {
		t.Fatalf("the history holds %v, %v", runs, err)
	}
	if first := runs[1]; first.Standing != "verified" || first.Changed != 2 || first.Steps == 0 || !runs[0].Resumable {
		t.Errorf("the summaries are %+v", runs)
	}
	wantFormat(t, filepath.Join(w.Home.Dir, store.FileName), 3)
	wantFormat(t, store.CopyPath(filepath.Join(w.Home.Dir, store.FileName), 1), 1)

	moved := supervisor.Options{Approve: new("all"), Model: new(modelAt(w.model.URL))}
	wantStatus(t, w.resume(supervisor.Resumption{Options: moved}), event.Verified)
	wantWords(t, w.news(0), "b.txt", "Workspace: "+w.dir)
	for _, run := range runs {
		w.restore(engine.Restore{Run: run.Run})
	}
	w.wantFiles(map[string]string{"a.txt": "hullo\n", "old.txt": "precious\n", "b.txt": absent})
}
