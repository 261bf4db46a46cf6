package check

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/base/lazy"
	"loopagent/backend/system/folder"
)

// Detection precedes a run's first request, so it reads few folders, and never waits for git.
const (
	maxPartDepth   = 4
	maxFoldersRead = 600
)

var (
	projectMarks = []string{"go.mod", "package.json", "deno.json", "deno.jsonc", "Cargo.toml", "pyproject.toml", "setup.py",
		"Pipfile", "manage.py", "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
	// foreignFolder holds nothing that is the project's own to test.
	foreignFolder = lazy.Compile(`(?i)^([._].*|node_modules|bower_components|vendor(ed)?|(third|3rd)[_-]?party|extern(al)?|deps|` +
		`site-packages|v?env|dist|build|target|out|examples?|samples?|demos?|playgrounds?|templates?|fuzz|bench(es|marks?)?)$`)
	fixtureFolder = lazy.Compile(`(?i)^(` + dataFolderName + `|fixtures?)$`)
)

// part is the root, or a folder that is a project of its own.
type part struct {
	abs, rel  string // rel is empty for the root
	parent    *part
	inner     []*part
	installed func(program string) bool
	// files are those that the survey met in the part, less those of parts inside it.
	files []string

	found []Detected
	// reaches says, for each job that a command of this part does, for which parts inside it that is done too.
	reaches map[string]func(inner *part) bool
}

// PartOf returns the nearest folder at or above a file that is a project of its own, or "" for the root.
// A project among the data of tests is none.
func PartOf(root, rel string) string {
	if !filepath.IsLocal(rel) {
		return ""
	}
	nearest, dir := "", ""
	for name := range strings.SplitSeq(path.Clean(filepath.ToSlash(rel)), "/") {
		if fixtureFolder.MatchString(name) || name == "node_modules" || name == "." {
			break
		}
		dir = path.Join(dir, name)
		if entries, _ := os.ReadDir(filepath.Join(root, dir)); isProject(filepath.Join(root, dir), entries) {
			nearest = dir
		}
	}
	return nearest
}

func isProject(abs string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		// Documentation has requirements too.
		hasPython := (entry.Name() == "requirements.txt" || entry.Name() == "pytest.ini") &&
			(&part{abs: abs}).has(shallowPythonTests...)
		return hasPython || slices.Contains(projectMarks, entry.Name())
	})
}

// survey returns the root and its parts, shallow ones first.
func survey(root string, installed func(string) bool) []*part {
	type level struct {
		rel        string
		rules      *folder.Ignore
		owner      *part
		amongTests bool
	}
	parts := []*part{{abs: root, installed: installed}}
	queue := []level{{rules: folder.RootIgnore(root), owner: parts[0]}}
	for read := 0; len(queue) > 0 && read < maxFoldersRead; read++ {
		at := queue[0]
		queue = queue[1:]
		abs := filepath.Join(root, at.rel)
		entries, _ := os.ReadDir(abs)
		if at.rel != "" && isProject(abs, entries) {
			if at.amongTests || isFile(filepath.Join(abs, ".git")) { // a fixture, or a submodule
				continue
			}
			at.owner = &part{abs: abs, rel: at.rel, parent: at.owner, installed: installed}
			parts, at.owner.parent.inner = append(parts, at.owner), append(at.owner.parent.inner, at.owner)
		}
		rules := at.rules.Enter(abs, at.rel)
		for _, entry := range entries {
			name, rel := entry.Name(), path.Join(at.rel, entry.Name())
			passedOver := name != "__tests__" && (foreignFolder.MatchString(name) || fixtureFolder.MatchString(name))
			switch {
			case rules.Ignored(rel, entry.IsDir()):
			case !entry.IsDir():
				at.owner.files = append(at.owner.files, strings.TrimPrefix(rel, at.owner.rel+"/"))
			case !passedOver && strings.Count(rel, "/") < maxPartDepth+depthOf(at.owner.rel):
				amongTests := at.amongTests || name == "test" || name == "tests" || name == "__tests__"
				queue = append(queue, level{rel, rules, at.owner, amongTests})
			}
		}
	}
	return parts
}

func depthOf(rel string) int {
	if rel == "" {
		return 0
	}
	return min(strings.Count(rel, "/")+1, maxPartDepth)
}

// allTests is the job of a command that stands for every runner.
const allTests = "all"

func everything(*part) bool { return true }
func nothing(*part) bool    { return false }

// test adds a command that runs tests, unless another does that job for this part.
func (p *part) test(job, command string, reach func(inner *part) bool) {
	if !p.isDone(allTests) {
		p.add(job, Detected{Command: command}, reach)
	}
}

func (p *part) advise(job, command string, reach func(inner *part) bool) {
	p.add(job, Detected{Command: command, Advisory: true}, reach)
}

func (p *part) add(job string, found Detected, reach func(inner *part) bool) {
	if p.isDone(job) {
		return
	}
	if p.parent != nil {
		dir, ok := quoted(p.rel)
		if !ok {
			return
		}
		found.Command = "cd " + dir + " && " + found.Command
	}
	if p.reaches == nil {
		p.reaches = map[string]func(*part) bool{}
	}
	p.found, p.reaches[job] = append(p.found, found), reach
}

func (p *part) isDone(job string) bool {
	for above := p; above != nil; above = above.parent {
		if reach := above.reaches[job]; reach != nil && (above == p || reach(p)) {
			return true
		}
	}
	return false
}

// quoted returns a relative path as one word of a command, or false if no quoting is safe in every shell.
func quoted(rel string) (string, bool) {
	if strings.HasPrefix(rel, "-") || strings.HasPrefix(rel, "+") {
		rel = "./" + rel
	}
	if runtime.GOOS == "windows" {
		return `"` + native(rel) + `"`, !strings.ContainsAny(rel, "\"$%`![]“”„")
	}
	word, err := syntax.Quote(rel, syntax.LangPOSIX)
	return word, err == nil
}

func native(rel string) string { return filepath.FromSlash(rel) }

// has reports whether any of some patterns matches in the part.
func (p *part) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(p.abs), pattern)
		return len(matches) > 0
	})
}

// read returns the text of the first of some files that has any.
func (p *part) read(names ...string) string {
	for _, name := range names {
		if text := textOf(filepath.Join(p.abs, name)); text != "" {
			return text
		}
	}
	return ""
}

func (p *part) pick(parse func([]byte, any) error, dotted string, names ...string) []any {
	var document map[string]any
	if text := p.read(names...); text == "" || parse([]byte(text), &document) != nil {
		return nil
	}
	return pick(document, dotted)
}

// filesLike returns the part's own files whose names match a pattern.
func (p *part) filesLike(patterns ...string) (files []string) {
	for _, file := range p.files {
		if slices.ContainsFunc(patterns, func(pattern string) bool { ok, _ := path.Match(pattern, path.Base(file)); return ok }) {
			files = append(files, file)
		}
	}
	return files
}

// nearest returns the part, or the first above it, that has one of some files.
func (p *part) nearest(names ...string) *part {
	for p != nil && !p.has(names...) {
		p = p.parent
	}
	return p
}

// program returns the way from the part to the nearest file of one of some names, or "".
func (p *part) program(names ...string) string {
	for above := p; above != nil; above = above.parent {
		if at := slices.IndexFunc(names, func(name string) bool { return above.has(name) }); at >= 0 {
			way, _ := filepath.Rel(p.abs, filepath.Join(above.abs, names[at]))
			return way
		}
	}
	return ""
}

// below returns the part's path from one above it.
func (p *part) below(above *part) string { return strings.TrimPrefix(p.rel, above.rel+"/") }

func isWithin(rel, dir string) bool {
	return path.Clean(dir) == "." || strings.HasPrefix(rel+"/", path.Clean(dir)+"/")
}
