package prompt

import (
	"fmt"
	"strings"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// Mentions quotes the start of each file that the person pointed at, in at most about limit bytes together.
// A folder, a binary file or a hidden one is only named.
func Mentions(files *folder.Folder, paths []string, limit int, hidden func(string) bool) string {
	parts := make([]string, len(paths))
	for i, path := range paths {
		parts[i] = "The person points at " + path + "."
		abs, err := files.Resolve(path)
		if err != nil || hidden(abs) {
			continue
		}
		excerpt, err := textfile.ReadLines(abs, 1, 0, max(limit/len(paths), 200))
		if err != nil {
			continue
		}
		parts[i] = fmt.Sprintf("<file path=%q>\n%s\n</file>", path, strings.Join(excerpt.Lines, "\n"))
		if excerpt.More {
			parts[i] += fmt.Sprintf("\n[It goes on: read it from line %d.]", len(excerpt.Lines)+1)
		}
	}
	return Join(parts...)
}
