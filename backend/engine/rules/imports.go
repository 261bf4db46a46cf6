package rules

import (
	"path/filepath"
	"regexp"
	"strings"
)

var (
	fence = regexp.MustCompile("^[\\s>]*(?:[-*+] +|\\d+[.)] +)?(`{3,}|~{3,})(.*)")
	// mention is an @ that continues no word or address, and the path after it.
	mention = regexp.MustCompile("(?:^|[^[:alnum:].+/@\\\\-])@((?:\\\\ |[^\\s\\p{Z},;:!?#()\\[\\]<>|\"'*`，。；：！？、（）“”‘’—])+)")
	// quoting finds a comment, or the ticks that may open a span of code.
	quoting = regexp.MustCompile("(?s)<!--.*?-->|`+")
)

// imports returns the paths that Markdown names with an @, outside code and comments.
func imports(text string) (paths []string) {
	for _, match := range mention.FindAllStringSubmatch(withoutSpans(withoutFences(text)), -1) {
		path := strings.ReplaceAll(strings.ReplaceAll(match[1], `\ `, " "), `\`, "/")
		if path = strings.TrimRight(path, "._"); path != "" {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	return paths
}

func withoutFences(text string) string {
	var prose strings.Builder
	open := ""
	for line := range strings.Lines(text) {
		marks := fence.FindStringSubmatch(line)
		switch {
		case open == "" && marks != nil && !strings.Contains(marks[2], "`"):
			open = marks[1]
			prose.WriteString("\n")
		case open == "":
			prose.WriteString(line)
		case marks != nil && strings.HasPrefix(marks[1], open) && strings.TrimSpace(marks[2]) == "":
			open = ""
		}
	}
	return prose.String()
}

// withoutSpans takes ticks that are not closed in their paragraph for text.
func withoutSpans(text string) string {
	var prose strings.Builder
	for at := quoting.FindStringIndex(text); at != nil; at = quoting.FindStringIndex(text) {
		prose.WriteString(text[:at[0]] + " ")
		mark, rest := text[at[0]:at[1]], text[at[1]:]
		paragraph, _, _ := strings.Cut(rest, "\n\n")
		if end := strings.Index(paragraph, mark); mark[0] == '`' && end >= 0 {
			rest = rest[end+len(mark):]
		}
		text = rest
	}
	return prose.String() + text
}
