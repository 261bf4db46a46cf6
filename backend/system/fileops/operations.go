// Package fileops creates, copies, moves and trashes files, and never replaces one.
package fileops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/realpath"
	"loopagent/backend/system/textfile"
)

// Create makes an empty file or a folder, and any folders above it. The name must be free.
func Create(abs string, asFolder bool) error {
	if err := requireFree(abs); err != nil {
		return err
	}
	if asFolder {
		return os.MkdirAll(abs, 0o777)
	}
	return textfile.Write(abs, nil, textfile.Absent)
}

// Move renames or moves a file, folder or link, also to another disk. It never replaces anything.
func Move(ctx context.Context, from, to string) error {
	source, err := os.Lstat(from)
	if err != nil {
		return err
	}
	// Where the disk ignores case, the new spelling of a name seems taken by the file itself.
	if target, err := os.Lstat(to); err == nil && strings.EqualFold(from, to) && os.SameFile(source, target) {
		return os.Rename(from, to)
	}
	if err := prepareTarget(from, to); err != nil {
		return err
	}
	if err := os.Rename(from, to); !errors.Is(err, errOtherDisk) {
		return err
	}
	if err := Copy(ctx, from, to); err != nil {
		return err
	}
	if err := os.RemoveAll(from); err != nil {
		return phrase.Errorf("files.partlyMoved",
			"%w to %s, but not all of the original could be removed: %w", errCopied, to, err)
	}
	return nil
}

var errCopied = phrase.Errorf("files.copied", "it was copied")

// Copy copies a file or folder with its modes; a link stays a link. If it fails, it leaves no partial copy.
func Copy(ctx context.Context, from, to string) error {
	if err := prepareTarget(from, to); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(to), atomicfile.TempPrefix+"*")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	staged := filepath.Join(staging, "copy")
	if err := copyTree(ctx, from, staged); err != nil {
		return err
	}
	if err := requireFree(to); err != nil {
		return err
	}
	return os.Rename(staged, to)
}

// FreeName returns abs if nothing has that name, else the first free one of "name copy.ext", "name copy 2.ext" and so on.
func FreeName(abs string) string {
	ext := filepath.Ext(abs)
	if ext == filepath.Base(abs) || folder.IsFolder(abs) {
		ext = ""
	}
	stem, name := strings.TrimSuffix(abs, ext), abs
	for n := 1; folder.Exists(name); n++ {
		name = fmt.Sprintf("%s copy %d%s", stem, n, ext)
		if n == 1 {
			name = stem + " copy" + ext
		}
	}
	return name
}

func requireFree(abs string) error {
	if folder.Exists(abs) {
		return phrase.Errorf("files.nameTaken", "%q: %w; choose another name", filepath.Base(abs), fs.ErrExist)
	}
	return nil
}

func prepareTarget(from, to string) error {
	if err := requireFree(to); err != nil {
		return err
	}
	if rel, err := filepath.Rel(from, to); err == nil && filepath.IsLocal(rel) {
		return phrase.Errorf("files.insideItself", "%q cannot be put inside itself", filepath.Base(from))
	}
	return os.MkdirAll(filepath.Dir(to), 0o777)
}

func copyTree(ctx context.Context, from, to string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if target, isLink := realpath.ReadLink(from); isLink {
		return os.Symlink(target, to)
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return copyFile(from, to)
	}
	children, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, info.Mode().Perm()|0o700); err != nil {
		return err
	}
	for _, child := range children {
		if child.Type()&(fs.ModeSocket|fs.ModeNamedPipe) != 0 {
			continue // these have no content, and mean nothing without the program that made them
		}
		if err := copyTree(ctx, filepath.Join(from, child.Name()), filepath.Join(to, child.Name())); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	source, info, err := textfile.OpenRegular(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(info.Mode().Perm()), target.Close())
}
