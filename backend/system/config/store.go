package config

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"sync"

	"github.com/gofrs/flock"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

// Store reads and writes config.json. The window and the command line may hold one each at the same time.
type Store struct {
	path string

	mu      sync.Mutex
	seen    fs.FileInfo
	absent  bool
	current Config
	whole   json.RawMessage
	damage  error
}

// Open returns the store of the data folder home. It never fails: see Damage.
func Open(home string) *Store {
	return &Store{path: filepath.Join(home, "config.json"), current: Default()}
}

// Path returns where the file lies.
func (s *Store) Path() string { return s.path }

// Get returns the settings as they are on disk now. Its slices and maps are shared: change them only in Update.
func (s *Store) Get() Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return s.current
}

// Damage says why the file cannot be used, if it cannot. Get then gives the last good settings, and Update refuses.
func (s *Store) Damage() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return s.damage
}

// Strays words what has no effect in the file.
func (s *Store) Strays() []phrase.Phrase {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return strays(s.path, reflect.TypeFor[Config](), s.whole)
}

// Update applies change to a fresh copy of the settings, validates the result and saves it. Keys that this
// release does not know stay in the file.
func (s *Store) Update(change func(*Config) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return phrase.Errorf("config.saving", "saving settings: %w", err)
	}
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return phrase.Errorf("config.locking", "locking settings: %w", err)
	}
	defer func() { _ = lock.Unlock() }()

	next, old, err := s.load()
	if err != nil {
		return err
	}
	if err := change(&next); err != nil {
		return err
	}
	if err := Validate(next); err != nil {
		return err
	}
	data, err := encode(next, old)
	if err != nil {
		return phrase.Errorf("config.saving", "saving settings: %w", err)
	}
	target := s.path
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved // people keep this file in a dotfiles repository
	}
	s.seen = nil
	return atomicfile.Write(target, data, 0o600)
}

func (s *Store) refresh() {
	info, err := os.Stat(s.path)
	absent := errors.Is(err, fs.ErrNotExist)
	if (absent && s.absent) || (err == nil && s.seen != nil && unchanged(info, s.seen)) {
		return
	}
	s.seen, s.absent = info, absent
	loaded, whole, err := s.load()
	s.damage = err
	if err == nil {
		s.current, s.whole = loaded, whole
	}
}

func unchanged(now, before fs.FileInfo) bool {
	return os.SameFile(now, before) && now.ModTime().Equal(before.ModTime()) && now.Size() == before.Size()
}

// load returns the settings, and the file as plain JSON.
func (s *Store) load() (Config, json.RawMessage, error) {
	loaded := Default()
	var whole json.RawMessage
	err := decodeFile(s.path, &loaded, &whole)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil, nil
	}
	if err == nil {
		err = Validate(loaded)
	}
	if err != nil {
		return Config{}, nil, phrase.Errorf("config.damaged",
			"%s cannot be used: %w. It was left as it is; mend it, or move it away to start afresh", s.path, err)
	}
	loaded.Version = Version
	return loaded, whole, nil
}
