// Package results reads each test's result from a check command, whichever runners the command starts.
package results

// Outcome is how a test ended.
type Outcome string

// The outcomes. A test that is expected to fail, to do, ignored or pending is Skipped.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// Test is the result of one test.
type Test struct {
	// Name is unique in its report, and the same from pass to pass.
	Name string `json:"name,omitempty"`
	// Title is the name as the source declares it, without file, class or parameters.
	Title string `json:"title,omitempty"`
	// File is relative to the checkout, with slashes, and empty if it is unknown.
	File    string  `json:"file,omitempty"`
	Line    int     `json:"line,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Output is a failed test's own, cut to about MaxOutput bytes.
	Output string `json:"output,omitempty"`
}

// Fault is a failure that is no named test: a build or collection error, a file that failed to load, a crash.
type Fault struct {
	// Unit is a file or folder relative to the checkout, or empty.
	Unit   string `json:"unit,omitempty"`
	Output string `json:"output,omitempty"`
}

// Report is what one command's runners reported.
type Report struct {
	// Runners is empty if no known runner was seen.
	Runners []string `json:"runners,omitempty"`
	Tests   []Test   `json:"tests,omitempty"`
	// Unnamed counts the tests for which a runner gave no name.
	Unnamed struct {
		Passed  int `json:"passed,omitempty"`
		Skipped int `json:"skipped,omitempty"`
	} `json:"unnamed,omitzero"`
	Faults []Fault `json:"faults,omitempty"`
	// Cut lists the units ("" for the whole run) whose test process ended early without that showing as a failure.
	Cut []string `json:"cut,omitempty"`
	// Stopped is set if a runner stopped at a failure and left tests unreached.
	Stopped bool `json:"stopped,omitempty"`
}

// MaxOutput bounds the output that is kept of one test or fault.
const MaxOutput = 4 << 10
