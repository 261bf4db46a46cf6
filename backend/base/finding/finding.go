// Package finding holds what a reviewer objects to.
package finding

import (
	"errors"
	"fmt"
	"strings"
)

// A report is bounded, since every summary of its run carries it.
const maxFindings, maxProblem, maxPath = 30, 2000, 500

// Finding is one fault. Line counts from 1 in the file as it is now, and is 0 for the file as a whole.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem"`
}

// Report is a reviewer's last word. One with no findings passes the work.
type Report struct {
	Findings []Finding `json:"findings"`
}

// Validate says what a model must mend in its report.
func (r Report) Validate() error {
	if r.Findings == nil {
		return errors.New("findings must be a list; an empty one passes the work")
	}
	if len(r.Findings) > maxFindings {
		return fmt.Errorf("a report holds at most %d findings; keep the gravest", maxFindings)
	}
	for i, one := range r.Findings {
		if strings.TrimSpace(one.Problem) == "" || len(one.Problem) > maxProblem || len(one.File) > maxPath {
			return fmt.Errorf("finding %d needs a file's path, and a problem of 1 to %d bytes", i+1, maxProblem)
		}
	}
	return nil
}

func (f Finding) String() string {
	switch {
	case f.File == "":
		return f.Problem
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Problem)
	default:
		return f.File + ": " + f.Problem
	}
}

// Format lists findings as text.
func Format(findings []Finding) string {
	lines := make([]string, len(findings))
	for i, one := range findings {
		lines[i] = "- " + one.String()
	}
	return strings.Join(lines, "\n")
}
