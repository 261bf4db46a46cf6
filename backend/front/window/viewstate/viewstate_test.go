package viewstate

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestStateComesBackForItsOwnWorkspace(t *testing.T) {
	home := t.TempDir()
	store, draft := Open(home), Draft{Path: "a/b.txt", Text: "unsaved", Base: "hash"}
	err := errors.Join(
		store.UpdateFrame(func(f *Frame) { f.Visit("/one"); f.Visit("/two"); f.Visit("/one") }),
		store.SaveView("/one", "tabs", "value"),
		store.SaveDraft("/one", draft),
		store.SaveDraft("/one", Draft{Path: "dropped"}),
		store.DropDraft("/one", "dropped"),
		store.DropDraft("/one", "never saved"),
	)
	if err != nil {
		t.Fatal(err)
	}
	store = Open(home)
	if frame := store.Frame(); frame.Current != "/one" || !slices.Equal(frame.Recent, []string{"/one", "/two"}) {
		t.Errorf("got %+v", frame)
	}
	if store.Views("/one")["tabs"] != "value" || !slices.Equal(store.Drafts("/one"), []Draft{draft}) || len(store.Drafts("/two"))+len(store.Views("/two")) != 0 {
		t.Errorf("got %v and %v", store.Views("/one"), store.Drafts("/one"))
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	const newer = `{"version": 2, "value": {"width": 999, "height": 999}}`
	store := &Store{dir: t.TempDir()}
	path := filepath.Join(store.dir, "frame.json")
	if err := os.WriteFile(path, []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	err := store.UpdateFrame(func(f *Frame) { f.Visit("/one") })
	if data, _ := os.ReadFile(path); !errors.Is(err, errNewer) || string(data) != newer || store.Frame().Width == 999 {
		t.Errorf("got %v, and the file holds %s", err, data)
	}
}
