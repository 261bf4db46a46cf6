package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"loopagent/backend/system/textfile"
)

// content returns an object as a checkout would write it at a path. A submodule is the line that names its commit.
func (r Repository) content(ctx context.Context, o object, name string) ([]byte, error) {
	switch o.mode {
	case "":
		return nil, nil
	case modeSubmodule:
		return []byte(o.id + "\n"), nil
	}
	if size, _ := strconv.Atoi(r.ask(ctx, "cat-file", "-s", o.id)); size > textfile.MaxTextSize {
		return nil, textfile.ErrTooLarge
	}
	args := []string{"cat-file", "--filters", "--path=" + name, o.id}
	if o.mode == modeLink {
		args = []string{"cat-file", "blob", o.id}
	}
	data, err := r.read(ctx, nil, args...)
	return []byte(data), err
}

func (r Repository) abs(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

func (r Repository) onDisk(ctx context.Context, e Entry) ([]byte, error) {
	if e.Unstaged == Deleted {
		return nil, nil
	}
	if target, err := os.Readlink(r.abs(e.Path)); err == nil {
		return []byte(target), nil
	}
	if e.Submodule {
		return []byte(r.ask(ctx, "-C", r.abs(e.Path), "rev-parse", "HEAD") + "\n"), nil
	}
	data, err := textfile.ReadBytes(r.abs(e.Path), textfile.MaxTextSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Sides returns a file before and after its staged change, or its unstaged one. It can fail with textfile.ErrTooLarge.
func (r Repository) Sides(ctx context.Context, e Entry, staged bool) (before, after []byte, err error) {
	index, errIndex := r.content(ctx, e.index, e.Path)
	if staged {
		before, err = r.content(ctx, e.head, e.Path)
		return before, index, errors.Join(err, errIndex)
	}
	after, err = r.onDisk(ctx, e)
	return index, after, errors.Join(err, errIndex)
}

// ToCommit returns a file as a commit of what is staged, or else of every change, would hold it. It is nil if deleted.
func (r Repository) ToCommit(ctx context.Context, e Entry, staged bool) ([]byte, error) {
	if staged && e.Unstaged != "" {
		return r.content(ctx, e.index, e.Path)
	}
	return r.onDisk(ctx, e)
}

// Committed returns a file as the last commit has it. found is false for anything but a regular file there.
func (r Repository) Committed(ctx context.Context, name string) (data []byte, found bool, err error) {
	line, _, _ := strings.Cut(r.ask(ctx, "ls-tree", "-z", "HEAD", "--", name), "\t")
	f := strings.Fields(line)
	if len(f) != 3 || !objectOf(f[0], f[2]).isFile() {
		return nil, false, nil
	}
	data, err = r.content(ctx, objectOf(f[0], f[2]), name)
	return data, err == nil, err
}
