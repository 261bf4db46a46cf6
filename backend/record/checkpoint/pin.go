package checkpoint

import (
	"context"
	"errors"
	"os"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// pinPrefix begins the name of a ref that no collection drops.
const pinPrefix = "pin-"

func checkoutName(root string) string { return textfile.Hash([]byte(root)) }

// Pin saves a checkout and returns its tree, which is kept until Forget.
func (s *Store) Pin(ctx context.Context, files *folder.Folder) (string, error) {
	saver, err := s.Open(files, pinPrefix+checkoutName(files.Root()), "")
	if err != nil {
		return "", err
	}
	tree, err := saver.Scan(ctx, true)
	return tree, errors.Join(err, saver.Close())
}

// Forget drops what the store keeps for a checkout that is gone. Its runs' checkpoints stay.
func (s *Store) Forget(root string) {
	name := checkoutName(root)
	for _, path := range []string{s.path("refs", pinPrefix+name), s.path("stat", name), s.path("pulse", name)} {
		_ = os.Remove(path)
	}
}
