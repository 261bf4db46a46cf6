package folder

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/system/textfile"
)

// Item is one name in a folder.
type Item struct {
	Name    string `json:"name"`
	IsDir   bool   `json:"isDir,omitempty"`
	Link    bool   `json:"link,omitempty"`
	Ignored bool   `json:"ignored,omitempty"`
}

// List returns what absDir holds, ignored or not, less .git: folders first, then in the order a person expects.
func (w *Folder) List(absDir string) ([]Item, error) {
	listing, err := os.ReadDir(absDir)
	if err != nil {
		return nil, err
	}
	rules, rel := &Ignore{}, "."
	if w.Contains(absDir) {
		rel = w.Rel(absDir)
		rules = w.rulesAbove(filepath.Join(absDir, IgnoreFile))
	}
	prefix := strings.TrimPrefix(rel+"/", "./")
	items := make([]Item, 0, len(listing))
	for _, entry := range listing {
		item := Item{Name: entry.Name(), IsDir: entry.IsDir(), Link: entry.Type()&fs.ModeSymlink != 0}
		if item.Name == ".git" || strings.HasPrefix(item.Name, atomicfile.TempPrefix) {
			continue
		}
		item.Ignored = rules.Ignored(prefix+item.Name, item.IsDir)
		if item.Link {
			item.IsDir = IsFolder(filepath.Join(absDir, item.Name))
		}
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b Item) int {
		switch {
		case a.IsDir == b.IsDir:
			return compareNames(strings.ToLower(a.Name), strings.ToLower(b.Name))
		case a.IsDir:
			return -1
		default:
			return 1
		}
	})
	return items, nil
}

// compareNames orders runs of digits by value, so that file2 comes before file10.
func compareNames(a, b string) int {
	for a != "" && b != "" {
		da, db := leadingDigits(a), leadingDigits(b)
		if da == 0 || db == 0 {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		na, nb := strings.TrimLeft(a[:da], "0"), strings.TrimLeft(b[:db], "0")
		if order := cmp.Or(len(na)-len(nb), strings.Compare(na, nb)); order != 0 {
			return order
		}
		a, b = a[da:], b[db:]
	}
	return len(a) - len(b)
}

func leadingDigits(s string) (n int) {
	for n < len(s) && s[n] >= '0' && s[n] <= '9' {
		n++
	}
	return n
}

// Usage is what a folder holds.
type Usage struct {
	Bytes   int64 `json:"bytes"`
	Files   int   `json:"files"`
	Folders int   `json:"folders"`
	// Unreadable counts the entries that are missing from the other figures.
	Unreadable int `json:"unreadable"`
}

// Size adds up everything under abs, ignored or not. It follows no links.
func Size(ctx context.Context, abs string) (Usage, error) {
	var usage Usage
	err := filepath.WalkDir(abs, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil && path == abs:
			return err
		case err != nil:
			usage.Unreadable++
		case !entry.IsDir():
			usage.Files++
			usage.Bytes += info.Size()
		case path != abs:
			usage.Folders++
		}
		return ctx.Err()
	})
	return usage, err
}

// Branch returns the checked-out git branch, the start of the commit if there is none, or "" outside a repository.
// head is the file to watch for a change. It runs no git, as a repository's settings can make git run programs.
func (w *Folder) Branch() (name, head string) {
	head = filepath.Join(w.GitDir(), "HEAD")
	doc, err := textfile.Read(head)
	if err != nil {
		return "", head
	}
	name, onBranch := strings.CutPrefix(strings.TrimSpace(doc.Text), "ref: refs/heads/")
	if !onBranch {
		name = name[:min(len(name), 7)]
	}
	return name, head
}
