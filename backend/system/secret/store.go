// Package secret keeps keys and tokens out of the clear. They lie in one file, sealed with AES-256-GCM under a master key
// that the system's keyring holds or, where there is none, a file that only the user can read.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

const (
	version = 1
	// MaxValue bounds one secret, in bytes.
	MaxValue = 256 << 10
	maxFile  = 16 << 20
)

// The places that can hold the master key.
const (
	Keyring = "keyring"
	File    = "file"
)

// ErrNotFound says that no secret has the name.
var ErrNotFound = phrase.Errorf("secret.missing", "no such secret")

// Store holds the secrets of one data folder. Several processes may use the folder at once.
type Store struct {
	home    string
	keyring keyring

	mu         sync.Mutex
	keyringKey []byte
	keyringErr error
	// learnt is the file as it was when Learn last went through all of it.
	learnt fs.FileInfo

	masker
}

type vault struct {
	Version int `json:"version"`
	// KeyringID names the master key in the keyring, so that the folder can move.
	KeyringID string           `json:"keyringId,omitempty"`
	Entries   map[string]entry `json:"entries"`
}

// entry names its own master key: a secret saved over SSH, with no keyring, lies beside those saved from the desktop.
type entry struct {
	Backend string `json:"backend"`
	Sealed  []byte `json:"sealed"`
}

// Open returns the store of the data folder home. It touches nothing until a secret is needed.
func Open(home string) *Store { return &Store{home: home, keyring: systemKeyring()} }

func (s *Store) path() string { return filepath.Join(s.home, "secrets.json") }

// Get returns a secret, or ErrNotFound.
func (s *Store) Get(name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, err := s.load()
	if err != nil {
		return "", err
	}
	found, ok := v.Entries[name]
	if !ok {
		return "", ErrNotFound
	}
	key, err := s.existingKey(v, found.Backend)
	if err != nil {
		return "", phrase.Errorf("secret.locked", "cannot unlock the saved secret %q: %w", name, err)
	}
	plain, err := aead(key).Open(nil, nil, found.Sealed, []byte(name))
	if err != nil {
		return "", phrase.Errorf("secret.damaged",
			"the saved secret %q is damaged, or was sealed on another computer; enter it again", name)
	}
	s.rememberSaved(string(plain))
	return string(plain), nil
}

// Set saves a secret.
func (s *Store) Set(name, value string) error {
	if len(value) > MaxValue {
		return phrase.Errorf("secret.tooLarge", "a secret may hold at most %d KB", MaxValue>>10)
	}
	s.rememberSaved(value)
	return s.update(func(v *vault) error {
		backend, key, err := s.sealingKey(v)
		if err == nil {
			v.Entries[name] = entry{Backend: backend, Sealed: aead(key).Seal(nil, nil, []byte(value), []byte(name))}
		}
		return err
	})
}

// Delete removes a secret, if there is one.
func (s *Store) Delete(name string) error {
	if _, err := os.Stat(s.path()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return s.update(func(v *vault) error {
		delete(v.Entries, name)
		return nil
	})
}

// Backend says where the master key of a secret saved now would lie: Keyring or File.
func (s *Store) Backend() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, _ := s.load()
	if _, err := s.fromKeyring(v.KeyringID); err == nil || errors.Is(err, ErrNotFound) {
		return Keyring
	}
	return File
}

func (s *Store) update(change func(*vault) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return phrase.Errorf("secret.saving", "saving a secret: %w", err)
	}
	lock := flock.New(s.path() + ".lock")
	if err := lock.Lock(); err != nil {
		return phrase.Errorf("secret.locking", "locking the secrets: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	v, err := s.load()
	if err != nil {
		return err
	}
	if err := change(&v); err != nil {
		return err
	}
	data, err := json.Marshal(v)
	if err != nil {
		return phrase.Errorf("secret.saving", "saving a secret: %w", err)
	}
	return atomicfile.Write(s.path(), data, 0o600)
}

func (s *Store) load() (vault, error) {
	v := vault{Version: version}
	data, err := readSmall(s.path())
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if v.Version > version {
		err = phrase.Errorf("secret.newerFormat",
			"a newer Loop Agent wrote it (format %d; this one reads up to %d)", v.Version, version)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return vault{}, phrase.Errorf("secret.fileDamaged",
			"%s cannot be used: %w. It was left as it is; move it away to enter your keys afresh", s.path(), err)
	}
	if v.Entries == nil {
		v.Entries = map[string]entry{}
	}
	return v, nil
}

func readSmall(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, phrase.Errorf("secret.fileTooLarge", "it must be a plain file of at most %d MB", maxFile>>20)
	}
	return os.ReadFile(path)
}

// aead cannot fail: every master key has been checked to be keySize bytes long.
func aead(key []byte) cipher.AEAD {
	block, _ := aes.NewCipher(key)
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}
