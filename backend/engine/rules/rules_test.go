package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/folder"
)

func TestAnImportIsAnAtPathInProse(t *testing.T) {
	for text, want := range map[string]string{
		"@a.md\nSee @docs/b.md, (@c.md) and **@d.md**.": "a.md docs/b.md c.md d.md",
		`@a.md#part @docs\b.md @my\ notes.md.`:          "a.md docs/b.md my notes.md",
		"参见@docs/规范.md。然后":                              "docs/规范.md",
		"me@a.md https://x.org/@b.md \\@c.md":           "",
		"`@a.md` `` x ` @b.md `` @c.md <!-- @d.md -->":  "c.md",
		"a ` tick\n\n@a.md and `code`":                  "a.md",
		"````\n```\n@a.md\n````\n~~~sh\n@b\n~~~\n@c.md": "c.md",
		"- ```\n  @a.md\n  ```\n```x``` @b.md":          "b.md",
	} {
		if got := strings.Join(imports(text), " "); got != want {
			t.Errorf("%q brings in %q", text, got)
		}
	}
}

func reader(t *testing.T, workspace string, files map[string]string) (*Reader, filetest.Dir) {
	t.Helper()
	dir := filetest.New(t, files)
	opened, err := folder.Open(dir.At(workspace))
	filetest.Must(t, err)
	hidden := func(path string, _ ...string) bool { return filepath.Base(path) == ".env" }
	return &Reader{Files: opened, Home: dir.At("home"), Data: dir.At("home/data"), Hidden: hidden}, dir
}

func want(t *testing.T, found Found, paths string, warnings ...string) {
	t.Helper()
	var got []string
	for _, rule := range found.Rules {
		got = append(got, rule.Path)
	}
	said := fmt.Sprint(found.Warnings)
	unsaid := slices.ContainsFunc(warnings, func(words string) bool { return !strings.Contains(said, words) })
	if strings.Join(got, " ") != paths || unsaid || len(warnings) != len(found.Warnings) {
		t.Errorf("read %q, and warned: %s", got, said)
	}
}

func TestRulesComeInOrderAndEachOnce(t *testing.T) {
	r, _ := reader(t, "repo/apps/web", map[string]string{
		"home/data/AGENTS.md": "mine", "home/.agents/AGENTS.md": "mine",
		"home/.claude/CLAUDE.md": "@~/style.md", "home/style.md": "style",
		"AGENTS.md": "above the repository", "repo/.git/HEAD": "",
		"repo/AGENTS.md": "@docs/a.md @types/node", "repo/CLAUDE.md": "unused",
		"repo/docs/a.md": "@b.md @../AGENTS.md", "repo/docs/b.md": "@docs/a.md", "repo/apps/AGENTS.md": " \n",
		"repo/apps/CLAUDE.md":             "->../AGENTS.md",
		"repo/apps/web/.claude/CLAUDE.md": "\xff\xfe@\x00x\x00\r\x00\n\x00", "repo/apps/web/x": "x",
	})
	want(t, r.Start(),
		"~/data/AGENTS.md ~/.claude/CLAUDE.md ~/style.md ../../AGENTS.md ../../docs/a.md ../../docs/b.md .claude/CLAUDE.md x")
}

func TestWhatRulesMayNotBringInIsLeftOutAndNamed(t *testing.T) {
	r, _ := reader(t, "repo", map[string]string{
		"private.md": "private", "repo/link.md": "->../private.md", "repo/.env": "KEY=1", "repo/logo": "\x00\x01\x02",
		"repo/AGENTS.md": "@../private.md @link.md @.env @logo @1 @long", "repo/long": strings.Repeat("a rule\n", 9000),
		"repo/1": "@2", "repo/2": "@3", "repo/3": "@4", "repo/4": "@5", "repo/5": "@6", "repo/6": "six",
	})
	want(t, r.Start(), "AGENTS.md 1 2 3 4 5 long",
		"private.md were not read: the file lies outside", "link.md were not read", "secrets", "binary", "5 deep", "line 4682")
}

func TestASubfoldersRulesComeOnceAndAgainWhenChanged(t *testing.T) {
	r, dir := reader(t, ".", map[string]string{
		"AGENTS.md": "@a/b/shared.md", "a/b/shared.md": "shared",
		"a/AGENTS.md": "same", "a/b/CLAUDE.md": "@shared.md", "c/AGENTS.md": "same",
		"node_modules/p/AGENTS.md": "a package's", "d/AGENTS.md": "untouched",
	})
	want(t, r.Start(), "AGENTS.md a/b/shared.md")
	touched := []string{"a/b/new/x.go", "c", "node_modules/p/index.js", "/", "-la"}
	want(t, r.For(touched, 1000), "a/AGENTS.md a/b/CLAUDE.md c/AGENTS.md")
	want(t, r.For(touched, 1000), "")
	dir.Write(t, map[string]string{"c/AGENTS.md": "changed"})
	want(t, r.For(touched, 1000), "c/AGENTS.md")
}
