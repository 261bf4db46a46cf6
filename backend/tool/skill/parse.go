package skill

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

const (
	// MaxFileSize bounds a SKILL.md and a script.
	MaxFileSize = 1 << 20
	// MaxDescription is the specification's limit, in characters. A longer one loads, and is cut in the prompt.
	MaxDescription = 1024
	maxName        = 64
	maxSeconds     = 3600
)

// Parse reads a SKILL.md in any common encoding. Folder is the name of its folder, which stands in for a missing name.
func Parse(data []byte, folder string) (Skill, error) {
	if len(data) > MaxFileSize {
		return Skill{}, phrase.Errorf("skill.fileTooLarge", "the file is over %d MB", MaxFileSize>>20)
	}
	document, err := textfile.Decode(data)
	if err != nil {
		return Skill{}, phrase.Errorf("skill.notText", "the file is not text")
	}
	header, body, err := splitFrontMatter(document.Text)
	if err != nil {
		return Skill{}, err
	}
	front, repaired, err := readFrontMatter(header)
	if err != nil {
		return Skill{}, err
	}
	s := Skill{
		Name: front.text("name"), Description: front.text("description"), Body: body, Enabled: true,
		Mode:    Mode(strings.ToLower(cmp.Or(front.text("mode"), string(Instructions)))),
		Version: front.text("version"), Author: front.text("author"), Category: front.text("category"),
		Tags: front.list("tags"), Triggers: front.list("triggers"), Server: front.text("server"), Tool: front.text("tool"),
		Manual: strings.EqualFold(front.text("disable-model-invocation"), "true"),
	}
	if repaired {
		s.warn(phrase.New("skill.repairedYAML",
			"the front matter is not valid YAML, and was read as if its values were quoted"))
	}
	if timeout := front.text("timeout"); timeout != "" && s.Mode == Code {
		s.Seconds, err = strconv.Atoi(strings.TrimSuffix(timeout, "s"))
		if err != nil || s.Seconds < 1 || s.Seconds > maxSeconds {
			return Skill{}, phrase.Errorf("skill.badTimeout",
				"timeout must be a number of seconds from 1 to %d", maxSeconds)
		}
	}
	s.readSections()
	if err := cmp.Or(s.checkIdentity(folder), s.checkMode()); err != nil {
		return Skill{}, err
	}
	return s, nil
}

func (s *Skill) warn(caution phrase.Phrase) {
	s.Cautions = append(s.Cautions, caution)
	s.Warnings = append(s.Warnings, caution.Text)
}

func (s *Skill) checkIdentity(folder string) error {
	if s.Description == "" {
		return phrase.Errorf("skill.noDescription",
			"the front matter has no description, so no model could know when to use the skill")
	}
	if n := utf8.RuneCountInString(s.Description); n > MaxDescription {
		s.warn(phrase.New("skill.longDescription",
			"the description has %d characters; the model sees the first %d", n, MaxDescription))
	}
	switch {
	case s.Name == "":
		s.Name = folder
		s.warn(phrase.New("skill.noName", "the front matter has no name, so the folder's is used"))
	case s.Name != folder:
		s.warn(phrase.New("skill.nameDiffers", "the name %q differs from the folder's, %q", s.Name, folder))
	}
	if s.Name == "" || len(s.Name) > 4*maxName {
		return phrase.Errorf("skill.nameLength", "the name must have from 1 to %d characters", maxName)
	}
	if folderName(s.Name) != s.Name {
		s.warn(phrase.New("skill.unusualName",
			"other agents expect a name of at most %d lower-case letters, digits and hyphens", maxName))
	}
	return nil
}

func (s *Skill) checkMode() error {
	switch {
	case !slices.Contains([]Mode{Instructions, Config, Code, MCP}, s.Mode):
		s.warn(phrase.New("skill.unknownMode",
			"the mode %q is none of instructions, config, code and mcp, so the skill is read as instructions", s.Mode))
		s.Mode = Instructions
	case s.Mode == Config && len(s.Steps) == 0:
		return phrase.Errorf("skill.noSteps",
			"a skill of mode config needs numbered steps under a heading named Steps or 执行步骤")
	case s.Mode == MCP && (s.Server == "" || s.Tool == ""):
		return phrase.Errorf("skill.noTool", "a skill of mode mcp needs a server and a tool in its front matter")
	}
	return nil
}

// folderName makes a name that is safe as a folder on every system. It leaves a name that follows the specification as it is.
func folderName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	runes := []rune(strings.Join(words, "-"))
	return cmp.Or(string(runes[:min(len(runes), maxName)]), "skill")
}
