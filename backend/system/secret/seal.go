package secret

import "encoding/json"

// sealPurpose keeps sealed data from passing for a saved secret.
const sealPurpose = "journal"

// Seal encrypts data that is stored elsewhere, under the master key.
func (s *Store) Seal(plain []byte) ([]byte, error) {
	var sealed entry
	err := s.update(func(v *vault) error {
		backend, key, err := s.sealingKey(v)
		if err == nil {
			sealed = entry{Backend: backend, Sealed: aead(key).Seal(nil, nil, plain, []byte(sealPurpose))}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(sealed)
}

// Unseal undoes Seal.
func (s *Store) Unseal(data []byte) ([]byte, error) {
	var sealed entry
	if err := json.Unmarshal(data, &sealed); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	v, err := s.load()
	if err != nil {
		return nil, err
	}
	key, err := s.existingKey(v, sealed.Backend)
	if err != nil {
		return nil, err
	}
	return aead(key).Open(nil, nil, sealed.Sealed, []byte(sealPurpose))
}
