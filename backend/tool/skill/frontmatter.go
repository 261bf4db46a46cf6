package skill

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"loopagent/backend/base/phrase"
)

func splitFrontMatter(text string) (header, body string, err error) {
	text = strings.TrimLeft(text, " \t\n\ufeff\u200b")
	if text == "" {
		return "", "", phrase.Errorf("skill.empty", "the file is empty")
	}
	lines := strings.Split(text, "\n")
	isRule := func(line string) bool {
		return strings.HasPrefix(line, "---") && strings.Trim(line, "- \t\u00a0") == ""
	}
	if !isRule(lines[0]) {
		return "", "", phrase.Errorf("skill.noFrontMatter",
			"the file has no front matter: it must begin with a line of ---, then a name and a description")
	}
	for i := 1; i < len(lines); i++ {
		if isRule(lines[i]) || lines[i] == "..." {
			return strings.Join(lines[1:i], "\n") + "\n", strings.TrimSpace(strings.Join(lines[i+1:], "\n")), nil
		}
	}
	return "", "", phrase.Errorf("skill.openFrontMatter", "the front matter is never closed by a line of ---")
}

// frontMatter holds the values at the top, and under them those of `metadata`. They stay nodes, so 1.10 is not read as 1.1.
type frontMatter map[string]*yaml.Node

// readFrontMatter reads real YAML, and failing that reads it again with its values quoted.
func readFrontMatter(header string) (front frontMatter, repaired bool, err error) {
	front, err = decodeFrontMatter(header)
	if err == nil && !front.losesText("description") {
		return front, false, nil
	}
	if again, againErr := decodeFrontMatter(quoteValues(header)); againErr == nil {
		return again, true, nil
	}
	if err != nil {
		why := phrase.Of(err)
		why.Text = strings.TrimPrefix(why.Text, "yaml: ")
		return nil, false, phrase.Errorf("skill.notYAML", "the front matter is not YAML: %s", why)
	}
	return front, false, nil
}

func decodeFrontMatter(header string) (frontMatter, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte("\n"+header), &document); err != nil { // the line in front keeps line numbers true
		return nil, err
	}
	front := frontMatter{}
	if len(document.Content) == 0 {
		return front, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, phrase.Errorf("skill.notMapping", "it must be lines of `key: value`")
	}
	front.add(document.Content[0])
	if metadata := front["metadata"]; metadata != nil && metadata.Kind == yaml.MappingNode {
		front.add(metadata)
	}
	return front, nil
}

func (f frontMatter) add(mapping *yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := strings.ToLower(mapping.Content[i].Value), mapping.Content[i+1]
		if value.Alias != nil {
			value = value.Alias
		}
		if f[key] == nil {
			f[key] = value
		}
	}
}

// losesText reports whether YAML took part of a sentence for a comment or a structure, as in "Fixes issue #12".
func (f frontMatter) losesText(key string) bool {
	node := f[key]
	if node == nil {
		return false
	}
	comment := strings.TrimPrefix(node.LineComment, "#")
	return node.Kind == yaml.MappingNode || node.Style == yaml.FlowStyle || node.Style == 0 && comment != "" && comment[0] != ' '
}

func (f frontMatter) text(key string) string {
	node := f[key]
	if node == nil || node.Tag == "!!null" {
		return ""
	}
	parts := []string{node.Value}
	for _, item := range node.Content {
		parts = append(parts, item.Value)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func (f frontMatter) list(key string) (items []string) {
	parts := strings.FieldsFunc(strings.Trim(f.text(key), "[]"), func(r rune) bool { return strings.ContainsRune(",，、", r) })
	if node := f[key]; node != nil && node.Kind == yaml.SequenceNode {
		parts = nil
		for _, item := range node.Content {
			parts = append(parts, item.Value)
		}
	}
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			items = append(items, part)
		}
	}
	return items
}

// quoteValues rewrites each entry that YAML would refuse or misread as the text that its author meant.
func quoteValues(header string) string {
	var entries [][]string
	for line := range strings.Lines(header) {
		line = strings.TrimRight(line, " \t\n\u00a0")
		content := strings.TrimLeft(line, " \t\u00a0")
		line = strings.NewReplacer("\t", "  ", "\u00a0", " ").Replace(line[:len(line)-len(content)]) + content
		if _, _, isEntry := cutEntry(line); isEntry || len(entries) == 0 {
			entries = append(entries, nil)
		}
		entries[len(entries)-1] = append(entries[len(entries)-1], line)
	}
	var out strings.Builder
	for _, lines := range entries {
		out.WriteString(quoteEntry(lines) + "\n")
	}
	return out.String()
}

func quoteEntry(lines []string) string {
	key, value, isEntry := cutEntry(lines[0])
	if !isEntry {
		return strings.Join(lines, "\n")
	}
	whole := strings.Join(append([]string{key + ": " + value}, lines[1:]...), "\n")
	if front, err := decodeFrontMatter(whole); err == nil && !front.losesText("description") {
		return whole
	}
	if value == "" && key == "metadata" {
		for i, line := range lines[1:] {
			if content := strings.TrimSpace(line); content != "" {
				lines[i+1] = line[:len(line)-len(strings.TrimLeft(line, " "))] + quoteEntry([]string{content})
			}
		}
		return strings.Join(lines, "\n")
	}
	if len(value) <= 2 && strings.Trim(value, "|>+-") == "" {
		value = ""
	}
	text := strings.Join(strings.Fields(value+" "+strings.Join(lines[1:], " ")), " ")
	if len(text) > 1 && strings.ContainsRune(`"'`, rune(text[0])) && text[len(text)-1] == text[0] {
		text = text[1 : len(text)-1]
	}
	return key + ": " + strconv.Quote(text)
}

// cutEntry splits `key: value`, also when the space is missing or the colon is a Chinese one.
func cutEntry(line string) (key, value string, ok bool) {
	rest := strings.TrimLeft(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
	key = line[:len(line)-len(rest)]
	for _, colon := range []string{":", "："} {
		if value, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), colon); ok && key != "" && !strings.HasPrefix(value, "//") {
			return key, strings.TrimSpace(value), true
		}
	}
	return "", "", false
}
