package builtin

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/secret"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

// numberedLine is a line as file_read shows it.
var numberedLine = regexp.MustCompile(`^ *(\d+)\t(.*)`)

// tally counts a text's lines, without the white space round them.
type tally map[string]int

func tallyOf(text string) tally {
	counts := tally{}
	for line := range strings.Lines(text) {
		counts[strings.TrimSpace(line)]++
	}
	return counts
}

// shown counts the lines that the model has been given: by a read, a command or the person.
func shown(messages []llm.Message) tally {
	counts := tally{}
	for _, message := range messages {
		if message.Role == llm.Assistant {
			continue
		}
		for line := range strings.Lines(message.Text) {
			if message.ToolName == readTool {
				_, line, _ = strings.Cut(line, "\t")
			}
			counts[strings.TrimSpace(line)]++
		}
	}
	return counts
}

// loss is what a write would do to the lines of a file that the model has not seen.
type loss struct {
	// first is the number of the first such line that would go, and cut that of one too long for any read to show.
	first, cut int
	// lost and kept are bytes.
	lost, kept int
	// tail counts those that would go from the end of the file.
	tail int
}

// mereEdit reports whether the writer evidently knows the pages that it skipped: it repeats them, to their end.
func (l loss) mereEdit() bool { return l.kept >= 9*l.lost && l.tail < 2 }

func lossOf(env tool.Env, name, before, hash, content string) (found loss) {
	if env.Known(name) == hash {
		return found
	}
	seen, stays, number := shown(env.Context()), tallyOf(content), 0
	for whole := range strings.Lines(before) {
		line := strings.TrimSpace(whole)
		rest := strings.TrimSpace(whole[min(len(whole), textfile.MaxLineLength):]) // what a read cuts off
		number++
		seen[line]--
		stays[line]--
		switch {
		case line == "" || seen[line] >= 0:
		case stays[line] >= 0:
			found.kept, found.tail = found.kept+len(line), 0
		case rest != "" && found.cut == 0 && env.Seen(name) == hash && strings.Contains(content, rest):
			found.kept += len(rest)
		default:
			found.lost += len(line)
			found.tail++
			if found.first == 0 {
				found.first = number
			}
			if rest != "" && found.cut == 0 {
				found.cut = number
			}
		}
	}
	return found
}

// checkUnseen refuses to replace a file's content where that would lose what the model has not seen.
func (s *Source) checkUnseen(env tool.Env, name string, old *textfile.Document, content string) error {
	keys := func(text string) int {
		return strings.Count(s.Mask(text), secret.Masked) - strings.Count(text, secret.Masked)
	}
	masks := strings.Count(content, secret.Masked) > strings.Count(old.Text, secret.Masked)
	if had := keys(old.Text); had > 0 && (masks || (!env.Nested && keys(content) < had)) {
		return fmt.Errorf("%s holds a key that you saw as %s, and this would overwrite it. Use file_edit on other lines",
			name, secret.Masked)
	}
	if env.Nested {
		return nil
	}
	found, read := lossOf(env, name, old.Text, old.Hash, content), env.Seen(name) == old.Hash
	switch {
	case found.lost == 0:
		return nil
	case !read:
		return tool.Errorf(tool.FileError, "%s already exists, and you have not read what it holds now, so nothing was written. "+
			"Read it first, or use file_edit", name)
	case found.cut > 0:
		return tool.Errorf(tool.FileError, "line %d of %s was cut when you read it, and this would lose the rest, "+
			"so nothing was written. Use file_edit", found.cut, name)
	case !found.mereEdit():
		return tool.Errorf(tool.FileError, "you have read only a part of %s, and this would lose the rest, so nothing was written. "+
			"Read on with offset %d, or use file_edit", name, found.first)
	default:
		return nil
	}
}

// checkNumbers refuses new lines that start with the numbers that a read put before them. A table's own numbers differ:
// no read has shown what follows them.
func checkNumbers(env tool.Env, before, after string) error {
	old, hadNumbers := tallyOf(before), false
	for line := range strings.Lines(before) {
		hadNumbers = hadNumbers || numberedLine.MatchString(line)
	}
	var seen tally
	added, echoed, position := 0, 0, 0
	for line := range strings.Lines(after) {
		position++
		match := numberedLine.FindStringSubmatch(line)
		if match == nil || old[strings.TrimSpace(line)] > 0 {
			continue
		}
		if seen == nil {
			seen = shown(slices.DeleteFunc(slices.Clone(env.Context()), func(m llm.Message) bool { return m.ToolName != readTool }))
		}
		added++
		inPlace := before != "" && !hadNumbers && match[1] == strconv.Itoa(position) &&
			!strings.Contains(strings.TrimSpace(match[2]), "\t")
		if rest := strings.TrimSpace(match[2]); inPlace || seen[rest] > 0 {
			echoed++
		}
	}
	if echoed == 0 || echoed*2 < added {
		return nil
	}
	return tool.Errorf(tool.FileError, "the new text has the line numbers that file_read shows, which are no part of a file, "+
		"so nothing was written. Send it without them; if you do mean to number the lines, use a command")
}
