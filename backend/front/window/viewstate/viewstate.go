// Package viewstate keeps what the window brings back at the next start: its size, recent folders, layout, open tabs
// and unsaved edits.
package viewstate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

const (
	version   = 1
	maxRecent = 12
)

// Store is the folder "window" of the data folder.
type Store struct {
	dir string
	mu  sync.Mutex
}

// Frame is the window itself.
type Frame struct {
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
	// Current is the workspace to open at the next start.
	Current string   `json:"current"`
	Recent  []string `json:"recent"`
}

// Draft is the unsaved text of one file.
type Draft struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Base is the hash of the file that the edits were made to.
	Base string `json:"base"`
}

type envelope[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

// Open returns the store under the data folder home. It touches nothing until something is saved.
func Open(home string) *Store { return &Store{dir: filepath.Join(home, "window")} }

// Frame returns the saved frame, or the first one.
func (s *Store) Frame() Frame {
	frame, _ := load[Frame](filepath.Join(s.dir, "frame.json"))
	if frame.Width < 400 || frame.Height < 300 {
		frame.Width, frame.Height = 1440, 900
	}
	return frame
}

// UpdateFrame saves a change to the frame.
func (s *Store) UpdateFrame(change func(*Frame)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	frame := s.Frame()
	change(&frame)
	return save(filepath.Join(s.dir, "frame.json"), frame)
}

// Visit makes root the current workspace, and the most recent.
func (f *Frame) Visit(root string) {
	f.Forget(root)
	f.Current, f.Recent = root, append([]string{root}, f.Recent[:min(len(f.Recent), maxRecent-1)]...)
}

// Forget drops root from the recent workspaces.
func (f *Frame) Forget(root string) {
	f.Recent = slices.DeleteFunc(f.Recent, func(recent string) bool { return recent == root })
}

// view is what one part of the window saved. Each has a file of its own, since one can hold images.
type view struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Views returns what each part of the window saved for the workspace at root, by its key.
func (s *Store) Views(root string) map[string]string {
	views, _ := load[map[string]string](s.path(root, "views.json")) // where format 1 kept them all
	if views == nil {
		views = map[string]string{}
	}
	for _, one := range loadAll[view](s.path(root, "views")) {
		views[one.Key] = one.Value
	}
	return views
}

// SaveView keeps value under key for the workspace at root. An empty one is forgotten.
func (s *Store) SaveView(root, key, value string) error {
	file := s.path(root, "views", digest(key)+".json")
	if value == "" {
		return remove(file)
	}
	return save(file, view{key, value})
}

// Drafts returns the unsaved edits of the workspace at root.
func (s *Store) Drafts(root string) []Draft { return loadAll[Draft](s.path(root, "drafts")) }

// SaveDraft keeps unsaved edits until DropDraft.
func (s *Store) SaveDraft(root string, draft Draft) error {
	return save(s.draftPath(root, draft.Path), draft)
}

// DropDraft forgets the unsaved edits of one file, if there are any.
func (s *Store) DropDraft(root, path string) error { return remove(s.draftPath(root, path)) }

func (s *Store) draftPath(root, path string) string {
	return s.path(root, "drafts", digest(path)+".json")
}

func (s *Store) path(root string, names ...string) string {
	return filepath.Join(s.dir, digest(root), filepath.Join(names...))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

var errNewer = phrase.Errorf("window.newerState", "a newer Loop Agent wrote it, so it was left as it is")

func load[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	var stored envelope[json.RawMessage]
	if err := json.Unmarshal(data, &stored); err != nil {
		return value, err
	}
	if stored.Version > version {
		return value, fmt.Errorf("%s: %w", path, errNewer)
	}
	err = json.Unmarshal(stored.Value, &value)
	return value, err
}

func loadAll[T any](dir string) []T {
	files, _ := os.ReadDir(dir)
	all := []T{}
	for _, file := range files {
		if value, err := load[T](filepath.Join(dir, file.Name())); err == nil && filepath.Ext(file.Name()) == ".json" {
			all = append(all, value)
		}
	}
	return all
}

func remove(path string) error {
	if _, err := load[json.RawMessage](path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNewer) {
		return nil
	}
	return os.Remove(path)
}

func save[T any](path string, value T) error {
	if _, err := load[json.RawMessage](path); errors.Is(err, errNewer) {
		return err
	}
	data, err := json.Marshal(envelope[T]{version, value})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}
