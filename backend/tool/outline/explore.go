package outline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// File is one file of a project. Lines is 0 for a binary file, or one too large to read.
type File struct {
	Path  string
	Size  int64
	Lines int
	Outline
}

// Explore outlines the first limit files at or under the path abs, and counts them all.
// It passes over ignored and generated files, and does not open those for which hidden is true.
func Explore(ctx context.Context, files *folder.Folder, abs string, limit int, hidden func(string) bool) ([]File, int, error) {
	if !hasParsers {
		return nil, 0, errors.New("this program was built without cgo, so it cannot parse code; install a C compiler and build it again")
	}
	info, err := os.Stat(abs)
	if err != nil {
		return nil, 0, err
	}
	paths, total := []string{abs}, 1
	if info.IsDir() {
		paths, total = nil, 0
		err = files.Walk(ctx, abs, folder.WalkOptions{SkipGenerated: true}, func(entry folder.Entry) error {
			if !entry.IsDir {
				if total++; total <= limit {
					paths = append(paths, entry.Path)
				}
			}
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
	}
	found := make([]File, len(paths))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		workers.Go(func() error {
			found[i].Path = files.Rel(path)
			if info, err := os.Stat(path); err == nil {
				found[i].Size = info.Size()
			}
			if ctx.Err() == nil && !hidden(path) {
				found[i].read(path)
			}
			return ctx.Err()
		})
	}
	return found, total, workers.Wait()
}

func (f *File) read(abs string) {
	doc, err := textfile.Read(abs)
	if err != nil || doc.Text == "" {
		return
	}
	f.Lines = strings.Count(strings.TrimSuffix(doc.Text, "\n"), "\n") + 1
	f.Outline = Parse(abs, doc.Text)
}

// String writes the file's outline in a few lines, each name with the line that declares it.
func (f File) String() string {
	text := fmt.Sprintf("%s (%d lines, %d bytes)\n", f.Path, f.Lines, f.Size)
	list := func(label string, names []string) {
		if len(names) > 0 {
			text += "  " + label + ": " + strings.Join(names, ", ") + "\n"
		}
	}
	located := func(symbols []Symbol) (names []string) {
		for _, symbol := range symbols {
			names = append(names, fmt.Sprintf("%s:%d", symbol.Name, symbol.Line))
		}
		return names
	}
	list("imports", f.Imports)
	list("types", located(f.Classes))
	list("functions", located(f.Functions))
	return text
}
