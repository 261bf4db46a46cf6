// Package search finds files by name and lines by content, with no outside program.
package search

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// Query says what to look for, and where.
type Query struct {
	Pattern       string
	Regexp        bool
	CaseSensitive bool
	// EveryHit asks for each hit of a line, and not only the first.
	EveryHit bool
	// Replacement, if set, is what would take a hit's place. With Regexp, it can name groups as $1 or ${name}.
	Replacement *string
	// Dir is an absolute folder or file; empty is the whole workspace.
	Dir string
	// Globs keeps only files that match one of them; one that starts with ! drops files instead.
	Globs []string
	// Skip, if set, drops the files and folders for which it is true. It is called from one goroutine.
	Skip func(abs string) bool
	// Omitted, if set, is filled with what the search passed over.
	Omitted *Omissions
}

// Match is a hit in one line.
type Match struct {
	Path   string // as Workspace.Rel gives it
	Line   int    // from 1
	Column int    // from 1, in UTF-16 units as editors count
	// Text is the line, cut around the hit if it is long. The hit is Text[Start:End].
	Text       string
	Start, End int
	// Replaced is the query's replacement for this hit.
	Replaced string
}

// batch is a run of files that one worker searches. Batches are drained in order, so results keep the walk's order.
type batch struct {
	files   []folder.Entry
	matches chan Match
}

const batchSize = 48

// Content calls emit for each matching line, in path order and from the calling goroutine, until emit returns false.
// It passes over ignored, binary and unreadable files, and follows no links.
func Content(ctx context.Context, ws *folder.Folder, q Query, emit func(Match) bool) error {
	match, err := compile(q)
	if err != nil {
		return err
	}
	globs, err := parseGlobs(q.Globs)
	if err != nil {
		return err
	}
	if q.Omitted == nil {
		q.Omitted = &Omissions{}
	}
	work, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	workers := min(runtime.GOMAXPROCS(0), 12)
	todo, ordered := make(chan batch, 8*workers), make(chan batch, 8*workers)
	var walkErr error
	running.Go(func() {
		defer close(ordered)
		defer close(todo)
		walkErr = listFiles(work, ws, q, globs, func(files []folder.Entry) bool {
			next := batch{files, make(chan Match, 64)}
			return send(work, todo, next) && send(work, ordered, next)
		})
	})
	for range workers {
		running.Go(func() {
			scan := newScanner(match, q.Omitted)
			for next := range todo {
				for _, file := range next.files {
					scan.file(work, file, func(m Match) bool { return send(work, next.matches, m) })
				}
				close(next.matches)
			}
		})
	}
	for next := range ordered {
		for m := range next.matches {
			if !emit(m) {
				return nil
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return walkErr
}

func listFiles(ctx context.Context, ws *folder.Folder, q Query, globs globSet, yield func([]folder.Entry) bool) error {
	dir := q.Dir
	if dir == "" {
		dir = ws.Root()
	}
	skip := func(abs string) bool { return q.Skip != nil && q.Skip(abs) }
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		if !skip(dir) {
			yield([]folder.Entry{{Path: dir, Rel: ws.Rel(dir)}})
		}
		return nil
	case !info.IsDir():
		return phrase.Errorf("search.notSearchable", "%s is %w", dir, textfile.ErrNotRegular)
	}
	var files []folder.Entry
	left := q.Omitted
	wanted := func(entry folder.Entry) bool { return globs.keeps(entry.Rel, filepath.ToSlash(entry.Path[len(dir):])) }
	omitted := func(entry folder.Entry, unreadable bool) {
		switch {
		case unreadable:
			left.add(&left.Unreadable, entry.Rel)
		case entry.IsDir:
			left.add(&left.IgnoredFolders, entry.Rel)
		case wanted(entry):
			left.add(&left.IgnoredFiles, entry.Rel)
		}
	}
	err = ws.Walk(ctx, dir, folder.WalkOptions{Omitted: omitted}, func(entry folder.Entry) error {
		if entry.IsDir && skip(entry.Path) {
			return fs.SkipDir
		}
		if entry.Link && (entry.IsDir || wanted(entry)) {
			left.add(&left.Links, entry.Rel)
		}
		if !entry.Regular || !wanted(entry) || skip(entry.Path) {
			return nil
		}
		if files = append(files, entry); len(files) == batchSize {
			if !yield(files) {
				return fs.SkipAll
			}
			files = make([]folder.Entry, 0, batchSize)
		}
		return nil
	})
	yield(files)
	return err
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}
