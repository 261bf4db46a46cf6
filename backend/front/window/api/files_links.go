package api

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

// Located is a file or folder that a text names.
type Located struct {
	// Name is how the text spelled it.
	Name  string `json:"name"`
	Path  string `json:"path"`
	IsDir bool   `json:"isDir"`
}

// Locate returns those of the names that exist. A relative one is looked for in each of dirs in turn.
func (f *Files) Locate(dirs, names []string) ([]Located, error) {
	ws, _, err := f.resolve("")
	if err != nil {
		return nil, err
	}
	found := []Located{}
	for _, name := range names {
		if strings.HasPrefix(strings.ReplaceAll(name, `\`, "/"), "//") {
			continue // even looking at a network path would sign in to its host
		}
		for _, dir := range dirs {
			path := name
			if !filepath.IsAbs(name) && !strings.HasPrefix(name, "~/") {
				path = filepath.Join(dir, name)
			}
			abs, err := ws.Resolve(path)
			if err != nil {
				continue
			}
			if info, err := os.Stat(abs); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
				found = append(found, Located{name, ws.Rel(abs), info.IsDir()})
				break
			}
		}
	}
	return found, nil
}

// Font returns the data URL of a font that a preview names. It must lie in the workspace.
func (f *Files) Font(path string) (string, error) {
	ws, abs, err := f.resolve(path)
	if err != nil {
		return "", err
	}
	kind := strings.TrimPrefix(strings.ToLower(filepath.Ext(abs)), ".")
	if !ws.Contains(abs) || !slices.Contains([]string{"woff", "woff2", "ttf", "otf"}, kind) {
		return "", phrase.Errorf("files.notFont", "%s is not a font in the workspace", path)
	}
	raw, err := textfile.ReadBytes(abs, maxImageSize)
	return "data:font/" + kind + ";base64," + base64.StdEncoding.EncodeToString(raw), err
}
