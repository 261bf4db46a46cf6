package textfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/realpath"
)

// Absent, given to Write as the expected hash, demands that the file does not exist.
const Absent = "absent"

// ErrChanged reports that a file is no longer what the writer last saw.
var ErrChanged = phrase.Errorf("text.changed", "the file changed on disk since it was read")

// Write makes raw the content of the file at abs, through any links, creating its folders if need be. The file keeps
// all else that the file system knows of it. Unless expect is empty, the file must still have that hash, or be Absent.
//
// The write is atomic, except where a new file could not stand in for the old one (it has hard links, an owner or
// attributes that we cannot give, or a folder that we cannot write to). Such a file is overwritten in place.
func Write(abs string, raw []byte, expect string) error {
	if !filepath.IsAbs(abs) {
		return phrase.Errorf("text.relativePath", "cannot write %s: the path is not absolute", abs)
	}
	target, err := realpath.Of(abs, abs)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		if expect != "" && expect != Absent {
			return phrase.Errorf("text.deleted", "%s: %w (it was deleted)", abs, ErrChanged)
		}
		return create(target, raw, expect)
	}
	if err != nil {
		return err
	}
	if err := requireRegular(abs, info); err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 || !mayWrite(target) {
		return phrase.Errorf("text.readOnly", "%s is read-only: %w", abs, fs.ErrPermission)
	}
	if mayReplace(info) {
		if err := replace(target, raw, info, expect); !errors.Is(err, errNoStandIn) {
			return err
		}
	}
	if err := verify(target, expect); err != nil {
		return err
	}
	return overwrite(target, raw, info)
}

var errNoStandIn = errors.New("a new file cannot stand in for this one")

func create(target string, raw []byte, expect string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	// Claiming the name settles a race with another creator, and lets the umask choose the mode.
	claim, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) && expect == Absent {
		return phrase.Errorf("text.created", "%s: %w (it was created)", target, ErrChanged)
	}
	if err != nil {
		return err
	}
	info, err := claim.Stat()
	if err = errors.Join(err, claim.Close()); err == nil {
		err = atomicfile.Write(target, raw, info.Mode().Perm())
	}
	if err != nil {
		_ = os.Remove(target)
	}
	return err
}

func replace(target string, raw []byte, old fs.FileInfo, expect string) error {
	temp, err := os.CreateTemp(filepath.Dir(target), atomicfile.TempPrefix+"*")
	if errors.Is(err, fs.ErrPermission) {
		return errNoStandIn
	}
	if err != nil {
		return phrase.Errorf("text.writing", "writing %s: %w", target, err)
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(raw)
	if err == nil && !standIn(temp, target, old) {
		_ = temp.Close()
		return errNoStandIn
	}
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return phrase.Errorf("text.writing", "writing %s: %w", target, err)
	}
	// Checking last leaves another writer the least time to slip in.
	if err := verify(target, expect); err != nil {
		return err
	}
	if os.Rename(temp.Name(), target) != nil {
		return errNoStandIn // a file that is a mount point
	}
	return nil
}

// overwrite first adds what goes past the old end, so that a full disk leaves the file as it was.
func overwrite(target string, raw []byte, old fs.FileInfo) error {
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	end := min(old.Size(), int64(len(raw)))
	if _, err = file.WriteAt(raw[end:], end); err != nil {
		return errors.Join(err, file.Truncate(old.Size()), file.Close())
	}
	if _, err = file.WriteAt(raw[:end], 0); err == nil {
		err = errors.Join(file.Truncate(int64(len(raw))), file.Sync())
	}
	if old.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		_ = file.Chmod(old.Mode()) // a write clears these, and only the owner can set them again
	}
	return errors.Join(err, file.Close())
}

func verify(target, expect string) error {
	if expect == "" {
		return nil
	}
	if expect == Absent {
		return phrase.Errorf("text.created", "%s: %w (it was created)", target, ErrChanged)
	}
	hash, err := HashFile(target)
	if err == nil && hash != expect {
		return fmt.Errorf("%s: %w", target, ErrChanged)
	}
	return err
}

// HashFile is Hash of a regular file of any size.
func HashFile(abs string) (string, error) {
	file, _, err := OpenRegular(abs)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
