package results

import (
	"os"
	"path"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	goModule   = lazy.Compile(`(?m)^\s*module\s+"?([^\s"]+)`)
	goFunction = lazy.Compile(`(?m)^\s*func\s+((?:Test|Example|Fuzz|Benchmark)[\pL\pN_]*)\s*\(`)
)

// A location is where a test is declared.
type location struct {
	file string
	line int
}

// goSource finds Go's packages and test functions in the checkout.
type goSource struct {
	modules   map[string]string
	functions map[string]map[string]location
}

// folder returns the folder of a package, or "" if it is in none of the checkout's modules.
func (g *goSource) folder(c *checkout, importPath string) string {
	if g.modules == nil {
		g.modules = map[string]string{}
		for _, file := range c.called("go.mod") {
			m := goModule.FindStringSubmatch(c.text(file))
			if m != nil && (g.modules[m[1]] == "" || c.enters(path.Dir(file))) {
				g.modules[m[1]] = path.Dir(file)
			}
		}
	}
	for module := importPath; module != "." && module != "/" && module != ""; module = path.Dir(module) {
		if folder, ok := g.modules[module]; ok {
			return path.Join(folder, strings.TrimPrefix(importPath, module))
		}
	}
	return ""
}

// declaration finds a test function. It reports false if the package has test functions and this is none of them,
// for then the result came from a `go test` that a test started.
func (g *goSource) declaration(c *checkout, folder, name string) (location, bool) {
	if folder == "" {
		return location{}, true
	}
	if g.functions == nil {
		g.functions = map[string]map[string]location{}
	}
	if g.functions[folder] == nil {
		g.functions[folder] = goFunctions(c, folder)
	}
	at, found := g.functions[folder][name]
	return at, found || len(g.functions[folder]) == 0
}

func goFunctions(c *checkout, folder string) map[string]location {
	found := map[string]location{}
	entries, _ := os.ReadDir(c.absolute(folder))
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		file := path.Join(folder, entry.Name())
		text := c.text(file)
		if len(text) == maxSource {
			return map[string]location{}
		}
		line, last := 1, 0
		for _, m := range goFunction.FindAllStringSubmatchIndex(text, -1) {
			line, last = line+strings.Count(text[last:m[2]], "\n"), m[2]
			found[text[m[2]:m[3]]] = location{file, line}
		}
	}
	return found
}
