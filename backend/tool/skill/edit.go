package skill

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/fileops"
	"loopagent/backend/system/textfile"
)

// ScriptName is the file that a skill of mode code runs.
const ScriptName = "main.js"

//go:embed templates
var templates embed.FS

var errBuiltin = phrase.Errorf("skill.builtIn",
	"a built-in skill cannot be changed; switch it off, or create one of the same name to override it")

// SetEnabled switches a skill on or off, in every workspace.
func (l *Library) SetEnabled(name string, enabled bool) error {
	s, err := l.Find(name)
	if err != nil {
		return err
	}
	return l.Config.Update(func(c *config.Config) error {
		c.Skills.Disabled = slices.DeleteFunc(c.Skills.Disabled, func(other string) bool { return other == s.Name })
		if !enabled && s.Name != "" {
			c.Skills.Disabled = append(c.Skills.Disabled, s.Name)
		}
		return nil
	})
}

// Create makes a skill from the template of a mode, and returns the path of its SKILL.md.
func (l *Library) Create(name, description string, mode Mode, scope Scope) (string, error) {
	if name != folderName(name) {
		return "", phrase.Errorf("skill.badName",
			"a skill's name has lower-case letters, digits and single hyphens, such as %q", folderName(name))
	}
	template, err := templates.ReadFile("templates/" + string(mode) + ".md")
	at := slices.IndexFunc(l.roots(), func(r root) bool { return r.scope == scope })
	if err != nil || at < 0 {
		return "", phrase.Errorf("skill.cannotCreate", "a skill of mode %q cannot be created in the scope %q", mode, scope)
	}
	front, body, _ := strings.Cut("\n"+string(template), "\n\n")
	files := map[string][]byte{FileName: fmt.Appendf(nil, "---\nname: %s\ndescription: %q%s\n---\n\n%s", name, strings.TrimSpace(description), front, body)}
	if _, err := Parse(files[FileName], name); err != nil {
		return "", err
	}
	if mode == Code {
		files[ScriptName], _ = templates.ReadFile("templates/" + ScriptName)
	}
	dir := filepath.Join(l.roots()[at].path, name)
	if _, err := os.Lstat(dir); err == nil {
		return "", phrase.Errorf("skill.exists", "%s exists already; choose another name", dir)
	}
	err = os.MkdirAll(dir, 0o755)
	for file, content := range files {
		err = errors.Join(err, textfile.Write(filepath.Join(dir, file), content, textfile.Absent))
	}
	return filepath.Join(dir, FileName), err
}

// Source is the text of a skill's file. Hash lets Save notice a change made meanwhile.
type Source struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Hash string `json:"hash"`
}

// Sources returns a skill's SKILL.md, then its script if it has one.
func (l *Library) Sources(s Skill) ([]Source, error) {
	if s.Scope == Builtin {
		data, err := fs.ReadFile(l.Builtin, strings.TrimPrefix(s.Path, builtinPrefix))
		return []Source{{Name: FileName, Text: string(data)}}, err
	}
	var sources []Source
	for _, name := range []string{FileName, ScriptName} {
		_, document, err := s.open(name)
		if err == nil {
			sources = append(sources, Source{name, document.Text, document.Hash})
		} else if name == FileName {
			return nil, err
		}
	}
	return sources, nil
}

// Script returns the text of the skill's main.js.
func (s *Skill) Script() (string, error) {
	_, document, err := s.open(ScriptName)
	if err != nil {
		return "", phrase.Errorf("skill.noScript",
			"a skill of mode code needs a %s beside its %s: %w", ScriptName, FileName, err)
	}
	return document.Text, nil
}

// open reads SKILL.md or the script. A script's link must lead to a script, or an error message could quote any file.
func (s *Skill) open(name string) (string, *textfile.Document, error) {
	file := s.Path
	if name == ScriptName {
		file = filepath.Join(s.Dir, ScriptName)
	}
	file, err := filepath.EvalSymlinks(file)
	if err == nil && name == ScriptName && filepath.Ext(file) != ".js" {
		err = phrase.Errorf("skill.linkNotScript", "it is a link to something that is not a script")
	}
	if err != nil {
		return "", nil, err
	}
	data, err := textfile.ReadBytes(file, MaxFileSize)
	if err != nil {
		return "", nil, err
	}
	document, err := textfile.Decode(data)
	return file, document, err
}

// Save writes one of a skill's Sources, in the file's own encoding. It refuses a SKILL.md that would not load.
func (l *Library) Save(s Skill, source Source) error {
	if s.Scope == Builtin {
		return errBuiltin
	}
	if source.Name != ScriptName {
		if _, err := Parse([]byte(source.Text), filepath.Base(s.Dir)); err != nil {
			return phrase.Errorf("skill.notSaved", "not saved: %w", err)
		}
	}
	file, document, err := s.open(source.Name)
	if err != nil {
		return err
	}
	raw, err := document.Replace(source.Text)
	if err != nil {
		return err
	}
	return textfile.Write(file, raw, source.Hash)
}

// Delete takes a skill's folder, or the link to it, out of use. It returns where that is kept.
func (l *Library) Delete(ctx context.Context, s Skill) (string, error) {
	if s.Scope == Builtin {
		return "", errBuiltin
	}
	dir := filepath.Dir(s.Path)
	if s.Dir == "" || slices.ContainsFunc(l.roots(), func(r root) bool { return r.path == dir }) {
		dir = s.Path
	}
	return l.retire(ctx, dir)
}

func (l *Library) retire(ctx context.Context, dir string) (string, error) {
	attic := filepath.Join(l.Data, "skills-removed")
	if err := os.MkdirAll(attic, 0o700); err != nil {
		return "", err
	}
	kept := filepath.Join(attic, filepath.Base(dir)+time.Now().Format("-20060102-150405.000000"))
	return kept, fileops.Move(ctx, dir, kept)
}
