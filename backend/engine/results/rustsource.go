package results

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
)

var rustItem = lazy.Compile(`\b(fn|mod)\s+(?:r#)?(\w+)\s*[({<]`)

// rustTarget is a test binary: its root file relative to its package, and its crate. With -q both are unknown.
type rustTarget struct{ source, crate string }

// rustSource finds Rust's tests in the checkout.
type rustSource struct {
	roots map[rustTarget]string
	items map[string][]rustDeclaration
	all   []string
}

type rustDeclaration struct {
	kind, name string
	line       int
}

// test names and locates a test that the harness printed.
func (s *rustSource) test(c *checkout, target rustTarget, name string) Test {
	if m := rustDoctest.FindStringSubmatch(name); m != nil {
		file := s.root(c, rustTarget{m[1], target.crate})
		return Test{
			Name: strings.TrimSuffix(cmp.Or(file, m[1])+" - "+m[2], " - "), Title: lastPart(m[2], "::"), File: file,
			Line: number(m[3]),
		}
	}
	root := s.root(c, target)
	t := Test{Name: within(cmp.Or(root, target.source, target.crate), name), Title: lastPart(name, "::")}
	if root != "" {
		t.File, t.Line = s.declaration(c, root, name)
		return t
	}
	for _, root := range s.everyRoot(c) {
		if file, line := s.declaration(c, root, name); line > 0 {
			t.File, t.Line = file, line
			break
		}
	}
	return t
}

func lastPart(name, separator string) string {
	parts := strings.Split(name, separator)
	return parts[len(parts)-1]
}

// root returns a target's root file, or "". Cargo does not say which package of a workspace it is in.
func (s *rustSource) root(c *checkout, target rustTarget) string {
	if root, known := s.roots[target]; known || target.source == "" {
		return root
	}
	source := filepath.ToSlash(target.source)
	named := regexp.MustCompile(`(?m)^name\s*=\s*["']` + strings.NewReplacer("_", "[-_]", "-", "[-_]").Replace(regexp.QuoteMeta(target.crate)) + `["']`)
	var owned, others []string
	for _, manifest := range c.called("Cargo.toml") {
		if file := path.Join(path.Dir(manifest), source); !c.has(file) {
			continue
		} else if named.MatchString(c.text(manifest)) {
			owned = append(owned, file)
		} else {
			others = append(others, file)
		}
	}
	if s.roots == nil {
		s.roots = map[rustTarget]string{}
	}
	s.roots[target] = cmp.Or(append(owned, others...)...)
	return s.roots[target]
}

// everyRoot lists the files where Cargo looks for targets.
func (s *rustSource) everyRoot(c *checkout) []string {
	if s.all != nil {
		return s.all
	}
	s.all = []string{}
	for _, manifest := range c.called("Cargo.toml") {
		for _, pattern := range []string{"src/lib.rs", "src/main.rs", "src/bin/*.rs", "tests/*.rs", "tests/*/main.rs"} {
			s.all = append(s.all, c.glob(path.Join(path.Dir(manifest), pattern))...)
		}
	}
	return s.all
}

// declaration follows a test's path from a root file, through modules that are files and then through inline ones.
// A test that a macro declares has its module's file and no line.
func (s *rustSource) declaration(c *checkout, root, name string) (file string, line int) {
	parts := strings.Split(strings.ReplaceAll(name, "r#", ""), "::")
	file, folder, inline := root, path.Dir(root), parts
	for i, module := range parts[:len(parts)-1] {
		folder = path.Join(folder, module)
		for _, candidate := range []string{folder + ".rs", folder + "/mod.rs"} {
			if c.has(candidate) {
				file, inline = candidate, parts[i+1:]
			}
		}
	}
	for _, item := range s.itemsOf(c, file) {
		if item.name == inline[0] && (item.kind == "fn") == (len(inline) == 1) {
			if inline = inline[1:]; len(inline) == 0 {
				return file, item.line
			}
		}
	}
	return file, 0
}

func (s *rustSource) itemsOf(c *checkout, file string) []rustDeclaration {
	if items, known := s.items[file]; known {
		return items
	}
	if s.items == nil {
		s.items = map[string][]rustDeclaration{}
	}
	var items []rustDeclaration
	text, line, last := c.text(file), 1, 0
	for _, m := range rustItem.FindAllStringSubmatchIndex(text, -1) {
		line, last = line+strings.Count(text[last:m[0]], "\n"), m[0]
		items = append(items, rustDeclaration{text[m[2]:m[3]], text[m[4]:m[5]], line})
	}
	s.items[file] = items
	return items
}

// inSourceOrder sorts tests that ended in any order, so that the doctests of one item are numbered alike in every pass.
func inSourceOrder(tests []Test) []Test {
	slices.SortStableFunc(tests, func(a, b Test) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return tests
}
