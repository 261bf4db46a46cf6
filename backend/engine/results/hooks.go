package results

import (
	"bufio"
	"cmp"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopagent/backend/system/proc"
)

//go:embed hooks/*.py hooks/*.cjs hooks/*.mjs
var hooks embed.FS

// settings is what the hooks read from the scratch folder.
type settings struct {
	// Added holds what each variable was extended by. A runner takes it out again, so that its tests do not inherit it.
	Added map[string]string `json:"added"`
	// Only holds the absolute file and the title of each test to run.
	Only [][2]string `json:"only"`
}

// install writes the hooks into the scratch folder, and sets the variables that load them.
func (p *Probe) install(spec Spec) error {
	files, _ := fs.Sub(hooks, "hooks")
	if err := os.CopyFS(p.scratch, files); err != nil {
		return err
	}
	given := settings{Added: map[string]string{}, Only: [][2]string{}}
	extend := func(name, first, separator, second, added string) {
		if first == "" || second == "" {
			separator = ""
		}
		p.env = append(p.env, name+"="+first+separator+second)
		given.Added[name] = added
	}
	flags := goSwitches(spec)
	extend("GOFLAGS", flags, " ", goFlags(spec.Getenv), flags)
	extend("PYTHONPATH", p.scratch, string(os.PathListSeparator), spec.Getenv("PYTHONPATH"), p.scratch)
	extend("PYTEST_ADDOPTS", pytestSwitch, " ", spec.Getenv("PYTEST_ADDOPTS"), pytestSwitch)
	preload := `--require "` + filepath.ToSlash(filepath.Join(p.scratch, "preload.cjs")) + `"`
	extend("NODE_OPTIONS", preload, " ", spec.Getenv("NODE_OPTIONS"), preload)
	for _, t := range spec.Only {
		given.Only = append(given.Only, [2]string{p.sheet.absolute(t.File), t.Title})
	}
	data, _ := json.Marshal(given)
	file := filepath.Join(p.scratch, "settings.json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return err
	}
	// Files are stamped by a coarser clock than time.Now, so the start is taken from a file too.
	info, err := os.Stat(file)
	if err == nil {
		p.began = info.ModTime()
	}
	return err
}

// An entry is a line of a journal, which a hook writes for one start of a runner. Paths are absolute.
type entry struct {
	// Kind is begin, test, fault, stopped, end or void. A journal with no end was cut short, and a void one says nothing.
	Kind, Runner, Dir         string
	File, Name, Title, Output string
	Line                      int
	Outcome                   Outcome
}

func (p *Probe) readJournals() {
	entries, _ := os.ReadDir(p.scratch)
	for _, file := range entries {
		if strings.HasSuffix(file.Name(), ".journal") && file.Type().IsRegular() {
			p.readJournal(filepath.Join(p.scratch, file.Name()))
		}
	}
}

func (p *Probe) readJournal(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<20)
	var first entry
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &first) != nil || first.Kind != "begin" {
		return
	}
	s, before := p.sheet, len(p.sheet.runs)
	r, folder := s.begin(first.Runner, hooked), s.relative(first.Dir)
	r.foreign = folder == ""
	for lines.Scan() {
		var e entry
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			continue
		}
		switch e.Kind {
		case "test":
			r.add(s.journaled(e, folder))
		case "fault":
			r.fault(s.relative(e.File), proc.Clean([]byte(e.Output)))
		case "stopped":
			r.stopped = true
		case "void":
			s.runs = s.runs[:before]
			return
		case "end":
			return
		}
	}
	r.cutShort(s.relative(first.File))
}

// journaled returns an entry's test. A name that does not begin with its file is led by the folder that the runner ran in.
func (s *sheet) journaled(e entry, folder string) Test {
	t := Test{Name: e.Name, Title: e.Title, File: s.relative(e.File), Line: e.Line, Outcome: e.Outcome}
	t.Output = proc.Clean([]byte(e.Output))
	if rest, ok := strings.CutPrefix(e.Name, e.File); ok && e.File != "" {
		t.Name = cmp.Or(t.File, filepath.Base(e.File)) + rest
	} else {
		t.Name = within(folder, t.Name)
	}
	if t.File == "" {
		t.Line = 0
	}
	return t
}

// within leads a name with its folder or file, unless that is the checkout itself or unknown.
func within(unit, name string) string {
	if unit == "" || unit == "." {
		return name
	}
	return unit + " " + name
}
