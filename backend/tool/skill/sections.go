package skill

import (
	"slices"
	"strings"
	"unicode"
)

// Section is a part of the structured dialect.
type Section struct {
	// Kind is triggers, inputs, steps, output, errors or examples.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// sectionKind names the section that a heading opens, numbered or not, in either language or both.
func sectionKind(heading string) string {
	heading = strings.TrimLeftFunc(strings.ToLower(heading), func(r rune) bool {
		return !unicode.IsLetter(r) || strings.ContainsRune("一二三四五六七八九十", r)
	})
	if cut := strings.IndexAny(heading, "(（/:：*#"); cut >= 0 {
		heading = heading[:cut]
	}
	heading = strings.TrimSpace(heading)
	if first, _, _ := strings.Cut(heading, " "); first != "" && first[0] > unicode.MaxASCII {
		heading = first
	}
	switch heading {
	case "triggers", "trigger", "trigger conditions", "when to use", "触发条件":
		return "triggers"
	case "inputs", "input", "input parameters", "parameters", "输入参数", "输入":
		return "inputs"
	case "steps", "execution steps", "执行步骤", "步骤":
		return "steps"
	case "output format", "output", "outputs", "输出格式", "输出":
		return "output"
	case "error handling", "errors", "错误处理":
		return "errors"
	case "examples", "example", "usage examples", "使用示例", "示例":
		return "examples"
	}
	return ""
}

// Section returns the text of a section, or nothing.
func (s *Skill) Section(kind string) string {
	for _, section := range s.Sections {
		if section.Kind == kind {
			return section.Text
		}
	}
	return ""
}

// fences tells the lines inside code fences from the rest.
type fences struct{ open string }

func (f *fences) inside(line string) bool {
	line = strings.TrimSpace(line)
	if f.open != "" {
		if strings.HasPrefix(line, f.open) && strings.Trim(line, f.open[:1]) == "" {
			f.open = ""
		}
		return true
	}
	if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
		if info := strings.TrimLeft(line, line[:1]); !strings.Contains(info, "`") {
			f.open = line[:len(line)-len(info)]
		}
	}
	return f.open != ""
}

func (s *Skill) readSections() {
	var code fences
	var kind string
	var level, start, at int
	end := func() {
		if kind != "" {
			s.Sections = append(s.Sections, Section{kind, strings.Trim(s.Body[start:at], "\n")})
		}
	}
	for line := range strings.Lines(s.Body) {
		title := strings.TrimLeft(line, "#")
		if depth := len(line) - len(title); !code.inside(line) && depth > 0 && (kind == "" || depth <= level) {
			end()
			kind, level, start = sectionKind(title), depth, at+len(line)
		}
		at += len(line)
	}
	end()
	for line := range strings.Lines(s.Section("triggers")) {
		if trigger := strings.Trim(line, "-*+ \t\n"); trigger != "" {
			s.Triggers = append(s.Triggers, trigger)
		}
	}
	s.Inputs, s.Steps = readInputs(s.Section("inputs")), readSteps(s.Section("steps"))
}

// readSteps reads a numbered list. What is indented under an item, or follows it directly, belongs to it.
func readSteps(text string) []string {
	var steps []string
	var code fences
	indent, open, afterBlank := -1, false, false
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t\u00a0\u3000")
		depth, quoted := len(line)-len(content), code.inside(line)
		if item, numbered := cutNumber(content); numbered && !quoted && (indent < 0 || depth <= indent+1) {
			steps, indent, open = append(steps, item), depth, true
		} else if open = open && (quoted || depth > indent || content == "\n" || !afterBlank && content[0] != '#'); open {
			steps[len(steps)-1] += line
		}
		afterBlank = strings.TrimSpace(line) == ""
	}
	for i := range steps {
		steps[i] = strings.TrimSpace(steps[i])
	}
	return slices.DeleteFunc(steps, func(step string) bool { return step == "" })
}

func cutNumber(line string) (string, bool) {
	rest := strings.TrimLeftFunc(line, unicode.IsDigit)
	for _, mark := range []string{".", ")", "、", "．", "）"} {
		if item, ok := strings.CutPrefix(rest, mark); ok && len(rest) < len(line) && (item == "" || !unicode.IsDigit(rune(item[0]))) {
			return item, true
		}
	}
	return "", false
}
