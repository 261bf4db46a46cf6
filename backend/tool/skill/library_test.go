package skill

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/system/config"
	"loopagent/skills"
)

func newLibrary(t testing.TB) *Library {
	t.Helper()
	data := t.TempDir()
	return &Library{Workspace: t.TempDir(), UserHome: t.TempDir(), Data: data, Builtin: skills.Files, Config: config.Open(data)}
}

func text(name string) string {
	return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\nBody.\n"
}

func put(t testing.TB, content string, path ...string) string {
	t.Helper()
	file := filepath.Join(path...)
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, []byte(content), 0o644))
	return file
}

func link(t testing.TB, to string, path ...string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o755))
	if err := os.Symlink(to, filepath.Join(path...)); err != nil {
		t.Skip("no links here:", err)
	}
}

func find(t testing.TB, l *Library, name string) Skill {
	t.Helper()
	s, err := l.Find(name)
	must(t, err)
	return s
}

// own names the skills that are not built in, with "!" for one that did not load.
func own(l *Library) string {
	var names []string
	for _, s := range l.List() {
		if s.Error != "" {
			names = append(names, "!")
		} else if s.Scope != Builtin {
			names = append(names, s.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestProjectOverridesUserOverridesBuiltin(t *testing.T) {
	l := newLibrary(t)
	for _, s := range l.List() {
		equal(t, []any{s.Scope, s.Warnings, s.Error}, []any{Builtin, []string(nil), ""})
	}
	user := put(t, text("code-analysis"), l.UserHome, ".claude/skills/code-analysis", FileName)
	project := put(t, text("code-analysis"), l.Workspace, ".mtl/skills/team/code-analysis/skill.md")
	winner := find(t, l, "code-analysis")
	equal(t, append(winner.Overrides, winner.Path), []string{user, "builtin:code-analysis/SKILL.md", project})

	must(t, l.SetEnabled("code-analysis", false))
	_, err := l.Usable("code-analysis")
	fails(t, err, "switched off")
	_, err = l.Usable("rename files")
	fails(t, err, "file-operations")
}

func TestLinksAreFollowedWithinBounds(t *testing.T) {
	l, elsewhere := newLibrary(t), t.TempDir()
	root := filepath.Join(l.Workspace, ".agents", "skills")
	link(t, filepath.Dir(put(t, text("folder"), elsewhere, "folder", FileName)), root, "folder")
	link(t, put(t, text("file"), elsewhere, "file.md"), root, "file", FileName)
	link(t, root, l.Workspace, ".claude", "skills")
	link(t, root, root, "round")
	link(t, "nowhere", root, "dangling")
	equal(t, own(l), "file folder !")
	equal(t, find(t, l, "folder").Overrides, []string(nil))

	_, err := l.Delete(t.Context(), find(t, l, "folder"))
	must(t, err)
	_, err = os.Stat(filepath.Join(elsewhere, "folder", FileName))
	must(t, err)
}

func TestEachTemplateLoadsAndCanBeEditedAndDeleted(t *testing.T) {
	l := newLibrary(t)
	for _, mode := range []Mode{Instructions, Config, Code, MCP} {
		path, err := l.Create("my-"+string(mode), `Use when: "asked"`, mode, Project)
		must(t, err)
		s := find(t, l, path)
		equal(t, []any{s.Mode, s.Description, s.Warnings}, []any{mode, `Use when: "asked"`, []string(nil)})
	}
	_, err := l.Create("../up", "d", Code, User)
	fails(t, err, "lower-case")
	_, err = l.Create("my-code", "d", Code, Project)
	fails(t, err, "exists")

	s := find(t, l, "my-code")
	sources, err := l.Sources(s)
	must(t, err)
	fails(t, l.Save(s, Source{FileName, "no front matter", sources[0].Hash}), "not saved")
	must(t, l.Save(s, Source{ScriptName, "function main() {}", sources[1].Hash}))
	fails(t, l.Save(s, Source{ScriptName, "stale", sources[1].Hash}), "changed")

	kept, err := l.Delete(t.Context(), s)
	must(t, err)
	script, err := os.ReadFile(filepath.Join(kept, ScriptName))
	must(t, err)
	equal(t, []string{string(script), own(l)}, []string{"function main() {}", "my-config my-instructions my-mcp"})
}

func TestAChangeOnDiskIsReported(t *testing.T) {
	l := newLibrary(t)
	file := put(t, text("a"), l.Data, "skills/a", FileName)
	seen := make(chan string, 100)
	defer l.Watch(func() { seen <- own(l) })()
	await := func(want string) {
		for got := range seen {
			if got == want {
				return
			}
		}
	}
	put(t, text("b"), l.Data, "skills/b", FileName)
	await("a b")
	put(t, text("c"), file)
	await("b c")
}

func TestSkillsAreSuggestedInEnglishAndChinese(t *testing.T) {
	all := newLibrary(t).Enabled()
	for typed, want := range map[string]string{
		"please analyse this code for bugs": "code-analysis", "帮我审查一下代码": "code-analysis", "Renaming these files": "file-operations",
		"运行测试": "command-executor", "hello there": "", "the and for": "",
	} {
		got := ""
		if suggested := Suggest(typed, all); len(suggested) > 0 {
			got = suggested[0].Name
		}
		equal(t, typed+": "+got, typed+": "+want)
	}
}
