package secret

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

const keySize = 32

func (s *Store) keyPath() string { return filepath.Join(s.home, "secrets.key") }

func (s *Store) existingKey(v vault, backend string) ([]byte, error) {
	if backend != Keyring {
		return s.fromFile()
	}
	s.keyringErr = nil // the person may have unlocked it since
	key, err := s.fromKeyring(v.KeyringID)
	if errors.Is(err, ErrNotFound) {
		return nil, phrase.Errorf("secret.masterKeyGone",
			"its master key is gone from the system's keyring; enter the secret again")
	} else if err != nil {
		return nil, phrase.Errorf("secret.unlockKeyring", "%w; unlock the keyring, or enter the secret again", err)
	}
	return key, nil
}

// sealingKey returns the master key for a new secret, and makes one if need be. The vault's lock must be held.
func (s *Store) sealingKey(v *vault) (backend string, key []byte, err error) {
	if key, err = s.fromKeyring(v.KeyringID); errors.Is(err, ErrNotFound) {
		id, fresh := rand.Text(), newKey()
		if err = s.keyring.set("master-key-"+id, hex.EncodeToString(fresh)); err == nil {
			v.KeyringID, key = id, fresh
		}
	}
	if err == nil {
		return Keyring, key, nil
	}
	if key, err = s.fromFile(); errors.Is(err, fs.ErrNotExist) {
		key = newKey()
		err = atomicfile.Write(s.keyPath(), []byte(hex.EncodeToString(key)+"\n"), 0o600)
	}
	return File, key, err
}

// fromKeyring remembers a failure, so that a keyring that hangs is waited for once.
func (s *Store) fromKeyring(id string) ([]byte, error) {
	if s.keyringKey != nil || s.keyringErr != nil {
		return s.keyringKey, s.keyringErr
	}
	text, err := s.keyring.get("master-key-" + id)
	if err == nil {
		s.keyringKey, err = decodeKey(text)
	}
	if !errors.Is(err, ErrNotFound) {
		s.keyringErr = err
	}
	return s.keyringKey, err
}

func (s *Store) fromFile() ([]byte, error) {
	text, err := readSmall(s.keyPath())
	if err != nil {
		return nil, err
	}
	key, err := decodeKey(string(text))
	if err != nil {
		return nil, phrase.Errorf("secret.masterKeyFile",
			"%s: %w; move it away and enter your keys again", s.keyPath(), err)
	}
	return key, nil
}

func decodeKey(text string) ([]byte, error) {
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != keySize {
		return nil, phrase.Errorf("secret.masterKeyDamaged", "the master key is damaged")
	}
	return key, nil
}

func newKey() []byte {
	key := make([]byte, keySize)
	_, _ = rand.Read(key)
	return key
}
