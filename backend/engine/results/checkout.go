package results

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/system/folder"
)

// The limits of a search of the checkout.
const (
	maxEntries = 200_000
	maxSource  = 4 << 20
)

// checkout finds the files that runners speak of. Paths are relative to it, with slashes.
type checkout struct {
	// roots are the checkout as given and without links, since runners print either.
	roots   []string
	command string
	// folders are those that the command names, as in `cd folder` or `make -C folder`, and then the checkout.
	folders []string
	// scripts is the command, and the files of scripts that it runs from.
	scripts string

	byName map[string][]string
}

func newCheckout(root, command string) *checkout {
	c := &checkout{roots: []string{filepath.Clean(root)}, command: command, scripts: command}
	if resolved, err := filepath.EvalSymlinks(root); err == nil && resolved != c.roots[0] {
		c.roots = []string{resolved, c.roots[0]}
	}
	for _, word := range words(command) {
		if !filepath.IsLocal(word) {
			continue
		}
		if folder.IsFolder(c.absolute(word)) && path.Clean(word) != "." {
			c.folders = append(c.folders, path.Clean(word))
		}
	}
	c.folders = append(c.folders, ".")
	for _, word := range words(command) {
		file := scriptsOf(word)
		for _, folder := range c.folders {
			if file != "" && len(c.scripts) < maxSource {
				c.scripts += "\n" + c.text(path.Join(folder, file))
			}
		}
	}
	return c
}

// scriptsOf returns the file that a word of a command runs scripts from, or "".
func scriptsOf(word string) string {
	switch word {
	case "make":
		return "Makefile"
	case "just":
		return "justfile"
	case "npm", "pnpm", "yarn", "bun":
		return "package.json"
	}
	if strings.HasSuffix(word, ".sh") {
		return word
	}
	return ""
}

// mentions reports whether the command, or the file of scripts that it runs from, holds the text.
func (c *checkout) mentions(text string) bool { return strings.Contains(c.scripts, text) }

func (c *checkout) absolute(file string) string {
	return filepath.Join(c.roots[0], filepath.FromSlash(file))
}

// relative returns "" for a path outside the checkout, and "." for the checkout itself.
func (c *checkout) relative(absolute string) string {
	for _, root := range c.roots {
		if rel, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return ""
}

// local makes the checkout's paths in a text relative.
func (c *checkout) local(text string) string {
	for _, root := range c.roots {
		if filepath.Dir(root) != root {
			text = strings.ReplaceAll(text, "file://"+root+"/", "")
			text = strings.ReplaceAll(text, root+string(filepath.Separator), "")
		}
	}
	return text
}

// text returns the start of a regular file, or "".
func (c *checkout) text(file string) string {
	if !c.has(file) {
		return ""
	}
	f, err := os.Open(c.absolute(file))
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, maxSource))
	return string(data)
}

func (c *checkout) has(file string) bool {
	info, err := os.Stat(c.absolute(file))
	return err == nil && info.Mode().IsRegular()
}

// called returns the files with this base name, the shallowest first.
func (c *checkout) called(name string) []string { return c.index()[name] }

// index lists the project's own files by base name, without dependencies and hidden folders.
func (c *checkout) index() map[string][]string {
	if c.byName != nil {
		return c.byName
	}
	c.byName = map[string][]string{}
	for queue, seen := []string{"."}, 0; len(queue) > 0 && seen < maxEntries; queue = queue[1:] {
		entries, _ := os.ReadDir(c.absolute(queue[0]))
		if queue[0] != "." && slices.ContainsFunc(entries, marksGenerated) {
			continue
		}
		seen += len(entries)
		for _, entry := range entries {
			name := entry.Name()
			if !entry.IsDir() {
				c.byName[name] = append(c.byName[name], path.Join(queue[0], name))
			} else if name != "node_modules" && name[0] != '.' {
				queue = append(queue, path.Join(queue[0], name))
			}
		}
	}
	return c.byName
}

func marksGenerated(entry os.DirEntry) bool {
	return entry.Name() == "CACHEDIR.TAG" || entry.Name() == "pyvenv.cfg"
}

// find returns the file that a runner printed relative to a folder that it did not name, or "".
func (c *checkout) find(shown string) string {
	if filepath.IsAbs(shown) {
		return c.relative(shown)
	}
	shown = path.Clean(filepath.ToSlash(shown))
	best := ""
	for _, file := range c.called(path.Base(shown)) {
		folder, below := strings.CutSuffix(file, "/"+shown)
		if below && c.enters(folder) {
			return file
		}
		if best == "" && (below || file == shown) {
			best = file
		}
	}
	return best
}

func (c *checkout) enters(folder string) bool {
	return folder != "." && slices.Contains(c.folders, folder)
}

// script returns the file that a title stands for, or "" if it is only a title.
func (c *checkout) script(title string) string {
	if extension := path.Ext(title); !strings.Contains(extension, "js") && !strings.Contains(extension, "ts") && extension != ".t" {
		return ""
	}
	return c.find(title)
}

func (c *checkout) glob(pattern string) []string {
	found, _ := fs.Glob(os.DirFS(c.roots[0]), pattern)
	return found
}

func words(script string) []string {
	return strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>='\",", r) })
}

// findLines gives a line to the tests whose runner gave a file alone: the first that declares the title.
func (c *checkout) findLines(tests []Test) {
	var file, text string
	for i, t := range tests {
		if t.Line != 0 || t.File == "" || t.Title == "" {
			continue
		}
		if t.File != file {
			file, text = t.File, c.text(t.File)
		}
		for _, around := range [][2]string{{" ", "("}, {"'", "'"}, {`"`, `"`}, {"`", "`"}} {
			if at := strings.Index(text, around[0]+t.Title+around[1]); at >= 0 {
				tests[i].Line = lineAt(text, at)
				break
			}
		}
	}
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
