package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

// ProjectFile is where a workspace keeps its own settings.
const ProjectFile = ".loopagent/settings.json"

// Project is a workspace's own settings, which anyone who can write to the folder may have written.
type Project struct {
	Rules Rules `json:"rules"`
	// Offline turns the network off for sandboxed commands.
	Offline bool `json:"offline,omitempty"`
	// Checks are offered in place of the detected ones.
	Checks []string `json:"checks,omitempty"`
	// Setup holds the commands that install a new worktree's packages, in place of copying the workspace's.
	Setup []string `json:"setup,omitempty"`
}

// Untrusted keeps only what tightens the rules.
func (p Project) Untrusted() Project {
	p.Rules.AllowFiles, p.Rules.AllowCommands, p.Checks, p.Setup = nil, nil, nil, nil
	return p
}

// tightenedBy takes from a later version all that is stricter, and nothing else.
func (p Project) tightenedBy(later Project) Project {
	either := func(a, b []string) []string {
		return append(slices.Clone(a), slices.DeleteFunc(slices.Clone(b), func(rule string) bool { return slices.Contains(a, rule) })...)
	}
	both := func(a, b []string) []string {
		return slices.DeleteFunc(slices.Clone(a), func(rule string) bool { return !slices.Contains(b, rule) })
	}
	old, now := p.Rules, later.Rules
	return Project{Offline: p.Offline || later.Offline, Checks: p.Checks, Setup: p.Setup, Rules: Rules{
		AllowFiles: both(old.AllowFiles, now.AllowFiles), AllowCommands: both(old.AllowCommands, now.AllowCommands),
		DenyFiles: either(old.DenyFiles, now.DenyFiles), DenyCommands: either(old.DenyCommands, now.DenyCommands),
		AskCommands: either(old.AskCommands, now.AskCommands),
	}}
}

func (p Project) same(other Project) bool { return len(Differences(p, other)) == 0 }

// ProjectStore reads a checkout's settings file so that no run can loosen it. Before a run acts, the settings are
// held: a copy goes to the data folder, and the file can only tighten that. If the run leaves the file looser, the
// copy stays until the person accepts the file or edits it again.
type ProjectStore struct {
	root, file, record string

	mu sync.Mutex
	// good is the last reading of the file that succeeded.
	good    Project
	holding bool
	// held is what the record held when it was as seen.
	held hold
	seen fs.FileInfo
}

// hold is the record in the data folder.
type hold struct {
	Settings Project `json:"settings"`
	// Left is the digest of the file as the run left it. It is empty while the run goes on, and after a crash.
	Left string `json:"left,omitempty"`
}

// Reading is the settings in force.
type Reading struct {
	Project
	// Ignored names what the file would loosen, if it changed during a run.
	Ignored []string
	// Damage says why the file cannot be used. Project is then the last that could.
	Damage error

	whole  json.RawMessage
	digest string
	// open is set if the record holds these very settings for a run that goes on.
	open bool
}

// OpenProject returns the store of the checkout at root. It touches nothing.
func OpenProject(home, root string) *ProjectStore {
	name := fmt.Sprintf("%x.json", sha256.Sum256([]byte(root)))
	return &ProjectStore{root: root, file: filepath.Join(root, ProjectFile), record: filepath.Join(home, "held", name)}
}

// Read returns the settings as they are now.
func (s *ProjectStore) Read() Reading {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read()
}

func (s *ProjectStore) read() (r Reading) {
	err := decodeFile(s.file, &r.Project, &r.whole)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Project = s.good
		r.Damage = phrase.Errorf("config.projectDamaged", "%s cannot be used: %w. Mend it or remove it", s.file, err)
	}
	s.good, r.digest = r.Project, fmt.Sprintf("%x", sha256.Sum256(r.whole))
	held, found := s.readRecord()
	if !found || (held.Left != "" && held.Left != r.digest && r.Damage == nil) {
		return r
	}
	written := r.Project
	r.Project, r.open = held.Settings, held.Left == ""
	if r.Damage == nil {
		r.Project = held.Settings.tightenedBy(written)
		r.Ignored = Differences(r.Project, written)
		r.open = r.open && r.same(held.Settings)
	}
	return r
}

// readRecord is asked several times in each step, so it decodes the record only when that has been replaced.
func (s *ProjectStore) readRecord() (held hold, found bool) {
	info, err := os.Stat(s.record)
	if err == nil && s.seen != nil && unchanged(info, s.seen) {
		return s.held, true
	}
	s.seen = nil
	if err != nil || decodeFile(s.record, &held) != nil {
		return hold{}, false
	}
	s.held, s.seen = held, info
	return held, true
}

// Strays words what has no effect in a reading of the file.
func (s *ProjectStore) Strays(r Reading) []phrase.Phrase {
	return append(strays(s.file, reflect.TypeFor[Project](), r.whole), misplaced(s.root)...)
}

// Hold must precede whatever could write the file.
func (s *ProjectStore) Hold() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holding = true
	if r := s.read(); !r.open {
		return s.save(hold{Settings: r.Project})
	}
	return nil
}

// Release says that nothing of a run is left that could write the file. If it fails, the settings stay held.
func (s *ProjectStore) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.holding {
		return
	}
	s.holding = false
	if r := s.read(); len(r.Ignored) > 0 || r.Damage != nil {
		_ = s.save(hold{Settings: r.Project, Left: r.digest})
	} else {
		_ = os.Remove(s.record)
	}
}

// Accept takes the file as the person's own.
func (s *ProjectStore) Accept() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.Remove(s.record); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if s.holding {
		return s.save(hold{Settings: s.read().Project})
	}
	return nil
}

// Inherit holds the settings as they are held for the place that the folder has moved from.
func (s *ProjectStore) Inherit(former *ProjectStore) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var held hold
	if decodeFile(former.record, &held) != nil {
		return nil
	}
	if err := s.save(held); err != nil {
		return err
	}
	return os.Remove(former.record)
}

func (s *ProjectStore) save(held hold) error {
	s.seen = nil
	data, err := json.Marshal(held)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(s.record), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(s.record, data, 0o600)
}
