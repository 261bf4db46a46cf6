package folder

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

	"loopagent/backend/system/textfile"
)

// Respell returns abs with each name that does not exist replaced by the one beside it that looks the same, if there is
// just one. Such names differ in a kind of space, quote or dash, or in how an accent is composed.
func Respell(abs string) string {
	dir, name := filepath.Dir(abs), filepath.Base(abs)
	if dir == abs || Exists(abs) {
		return abs
	}
	dir = Respell(dir)
	if !Exists(filepath.Join(dir, name)) && IsFolder(dir) {
		entries, _ := os.ReadDir(dir)
		wanted := looks(name)
		if alike := slices.DeleteFunc(entries, func(e os.DirEntry) bool { return looks(e.Name()) != wanted }); len(alike) == 1 {
			name = alike[0].Name()
		}
	}
	return filepath.Join(dir, name)
}

func looks(name string) string { return textfile.Plain(norm.NFC.String(name)) }
