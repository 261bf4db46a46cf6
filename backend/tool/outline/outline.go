// Package outline parses source files for their imports, types and functions, and finds their syntax errors.
package outline

import (
	"fmt"
	"slices"
)

// Symbol is a declared name and its line.
type Symbol struct {
	Name string
	Line int
}

// Outline is what a file declares. Methods are among the functions, and every kind of type among the classes.
type Outline struct {
	Imports            []string
	Classes, Functions []Symbol
}

// NewSyntaxError describes a syntax error that after has and before had not, or returns "". Comparing the two keeps
// it quiet about syntax that the grammar does not know.
func NewSyntaxError(path, before, after string) string {
	if fault := newJSONError(path, before, after); fault != "" {
		return fault
	}
	now := syntaxErrors(path, after)
	if len(now) == 0 {
		return ""
	}
	old := syntaxErrors(path, before)
	if len(now) <= len(old) {
		return ""
	}
	for _, fault := range now {
		if !slices.ContainsFunc(old, func(known Symbol) bool { return known.Name == fault.Name }) {
			return fmt.Sprintf("line %d: %s", fault.Line, fault.Name)
		}
	}
	return fmt.Sprintf("line %d: %s", now[0].Line, now[0].Name)
}
