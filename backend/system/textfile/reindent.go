package textfile

import (
	"slices"
	"strings"
)

// reindent rewrites newLines in the indentation of the file. oldLines is how the model spelled fileLines, line for line.
func reindent(fileLines, oldLines, newLines []string) []string {
	unit, from, to := indentScale(fileLines, oldLines, newLines)
	out := make([]string, len(newLines))
	for i, line := range newLines {
		if same := nearest(oldLines, i, func(old string) bool { return old == line }); same >= 0 {
			out[i] = fileLines[same]
			continue
		}
		if isBlank(line) {
			continue
		}
		indent := indentOf(line)
		guide := nearest(oldLines, i, func(old string) bool { return !isBlank(old) && indentOf(old) == indent })
		if guide < 0 {
			guide = nearest(oldLines, i, func(old string) bool { return !isBlank(old) })
		}
		base := indentOf(fileLines[guide])
		deeper := (len(indent) - len(indentOf(oldLines[guide]))) * to
		if deeper >= 0 {
			base += strings.Repeat(unit, deeper/from) + strings.Repeat(" ", deeper%from/to)
		} else {
			base = base[:max(len(base)+deeper/from, 0)]
		}
		out[i] = base + line[len(indent):]
	}
	return out
}

// indentScale says that `from` characters of the model's indentation stand for `to` of the file's character, unit.
func indentScale(fileLines, oldLines, newLines []string) (unit string, from, to int) {
	modelLines := slices.Concat(oldLines, newLines)
	unit, modelUnit := indentUnit(fileLines), indentUnit(modelLines)
	if unit == "" || modelUnit == "" {
		return (unit + modelUnit + " ")[:1], 1, 1
	}
	// The first line is a poor witness, as models often leave out its indentation.
	var oldWidth, fileWidth int
	for i := len(oldLines) - 1; i >= 0; i-- {
		o, f := len(indentOf(oldLines[i])), len(indentOf(fileLines[i]))
		switch {
		case isBlank(oldLines[i]) || i == 0 && o == 0 && f > 0:
		case fileWidth == 0 && oldWidth == 0:
			oldWidth, fileWidth = o, f
		case (o-oldWidth)*(f-fileWidth) > 0:
			return unit, distance(o, oldWidth), distance(f, fileWidth)
		}
	}
	switch unit {
	case modelUnit:
		return unit, 1, 1
	case "\t":
		return unit, indentStep(modelLines), 1
	default:
		return unit, 1, indentStep(fileLines)
	}
}

// indentStep guesses the width of one level in lines that are indented with spaces.
func indentStep(lines []string) int {
	if slices.ContainsFunc(lines, func(line string) bool { return !isBlank(line) && len(indentOf(line))%4 == 2 }) {
		return 2
	}
	return 4
}

func indentUnit(lines []string) string {
	for _, line := range lines {
		if indent := indentOf(line); indent != "" && !isBlank(line) {
			return indent[:1]
		}
	}
	return ""
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// nearest returns the index closest to at whose line fits, or -1.
func nearest(lines []string, at int, fits func(string) bool) int {
	at = min(at, len(lines)-1)
	for step := range len(lines) {
		for _, i := range [...]int{at - step, at + step} {
			if i >= 0 && i < len(lines) && fits(lines[i]) {
				return i
			}
		}
	}
	return -1
}

func distance(a, b int) int { return max(a-b, b-a) }
