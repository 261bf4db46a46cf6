package prompt

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/system/folder"
)

// The map reads few folders and little of each, so that it costs the same in any project.
const (
	mapBytes   = 1000
	mapFolders = 24
	mapEntries = 400
	mapIgnored = 12
)

// Map lists the top of a project, shallow folders first, one folder a line, and names the ignored ones at its top.
func Map(files *folder.Folder) string {
	type level struct {
		rel   string
		rules *folder.Ignore
	}
	var text strings.Builder
	var ignored []string
	queue := []level{{"", files.QuickRules()}}
	for read := 0; len(queue) > 0; read++ {
		if read == mapFolders || text.Len() > mapBytes-60 {
			text.WriteString("(and more; use file_list or code_outline)\n")
			break
		}
		next, room := queue[0], min(mapBytes-text.Len(), mapBytes/5)
		queue = queue[1:]
		if next.rel == "" {
			room = mapBytes * 2 / 3
		}
		abs := filepath.Join(files.Root(), next.rel)
		entries, rules := firstEntries(abs), next.rules.Enter(abs, next.rel)
		var names []string
		left := 0
		for _, entry := range entries {
			rel, name := path.Join(next.rel, entry.Name()), entry.Name()
			if rules.Ignored(rel, entry.IsDir()) {
				if next.rel == "" && name != ".git" && len(ignored) < mapIgnored && folder.IsFolder(filepath.Join(abs, name)) {
					ignored = append(ignored, name)
				}
				continue
			}
			if entry.IsDir() {
				name += "/"
				if !strings.HasPrefix(name, ".") &&
					!slices.Contains([]string{"__pycache__/", "venv/", "dist/", "build/", "target/", "vendor/"}, name) {
					queue = append(queue, level{rel, rules})
				}
			}
			if room -= len(name) + 2; room < 0 {
				left++
				continue
			}
			names = append(names, name)
		}
		if left > 0 {
			names = append(names, "…")
		}
		if len(names) > 0 {
			fmt.Fprintf(&text, "%s/: %s\n", cmp.Or(next.rel, "."), strings.Join(names, ", "))
		}
	}
	if len(ignored) > 0 {
		text.WriteString("Ignored folders at the top: " + strings.Join(ignored, ", "))
	}
	return cmp.Or(strings.TrimSpace(text.String()), "(none: the folder is empty)")
}

func firstEntries(abs string) []os.DirEntry {
	dir, err := os.Open(abs)
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	entries, _ := dir.ReadDir(mapEntries)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}
