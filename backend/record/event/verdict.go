package event

import (
	"loopagent/backend/base/change"
	"loopagent/backend/base/finding"
	"loopagent/backend/base/phrase"
)

// CheckCall is the ID of the call by which the engine runs a check.
const CheckCall = "check"

// Pass says on which files a check runs.
type Pass string

// The passes.
const (
	// PassFinal is on the files as the run left them.
	PassFinal Pass = ""
	// PassEarly is on the starting code, while the model reads. PassStart is the same later, with the files swapped.
	PassEarly Pass = "early"
	PassStart Pass = "start"
	// PassOriginals is on the run's code with the tests as they were, and PassProof on the starting code with its tests.
	PassOriginals Pass = "originals"
	PassProof     Pass = "proof"
)

// OnStartingCode reports whether the pass ran none of the run's code. Such a pass has events of its own.
func (p Pass) OnStartingCode() bool { return p != PassFinal && p != PassOriginals }

// Where words the pass, to follow a check's name. It is empty for the final files.
func (p Pass) Where() string {
	return map[Pass]string{
		PassEarly:     " on the starting code",
		PassStart:     " on the starting code",
		PassOriginals: " with the tests as they were",
		PassProof:     " with the new tests on the starting code",
	}[p]
}

// CheckStarted is committed before the engine runs a check.
type CheckStarted struct {
	Command string `json:"command"`
	Pass    Pass   `json:"pass,omitempty"`
	// Originals is set with PassOriginals. Format 1 has only this.
	Originals bool   `json:"originals,omitempty"`
	Action    Action `json:"action"`
	Intent    Intent `json:"intent"`
}

// CheckFinished is a check's result: the evidence.
type CheckFinished struct {
	Command   string `json:"command"`
	Pass      Pass   `json:"pass,omitempty"`
	Originals bool   `json:"originals,omitempty"`
	// OK is set if it exited 0, and its runner reported no failed test.
	OK bool `json:"ok"`
	// Exit is nil if it did not end by itself.
	Exit *int `json:"exit,omitempty"`
	// Unfinished is set if a stop, a skip or a crash cut it short. A timeout is a result.
	Unfinished bool            `json:"unfinished,omitempty"`
	Output     string          `json:"output"`
	Changes    []change.Change `json:"changes,omitempty"`
	// Tree is the checkpoint of the files at the start of the pass.
	Tree string `json:"tree,omitempty"`
	// Counts is set if a known runner reported. Results names the checkpoint object that holds each test's result.
	Counts  *Counts `json:"counts,omitempty"`
	Results string  `json:"results,omitempty"`
	// Remembered marks the result of an earlier pass on the same files.
	Remembered bool `json:"remembered,omitempty"`
}

// Counts sums up one check's tests.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// BaselineStarted is CheckStarted for a pass on the starting code.
type BaselineStarted CheckStarted

// BaselineFinished is CheckFinished for a pass on the starting code.
type BaselineFinished CheckFinished

// BaselineSkipped says that the person chose not to wait for the pass on the starting code.
type BaselineSkipped struct{}

// Event returns the event that records the start, by its pass.
func (c CheckStarted) Event() Body {
	c.Originals = c.Pass == PassOriginals || c.Originals
	if c.Pass.OnStartingCode() {
		return BaselineStarted(c)
	}
	return c
}

// Event returns the event that records the result, by its pass.
func (c CheckFinished) Event() Body {
	c.Originals = c.Pass == PassOriginals || c.Originals
	if c.Pass.OnStartingCode() {
		return BaselineFinished(c)
	}
	return c
}

// AsCheck gives the events of every pass as CheckStarted and CheckFinished, and any other as it is.
func AsCheck(body Body) Body {
	switch body := body.(type) {
	case BaselineStarted:
		return CheckStarted(body)
	case BaselineFinished:
		return CheckFinished(body)
	case CheckStarted:
		if body.Originals {
			body.Pass = PassOriginals
		}
		return body
	case CheckFinished:
		if body.Originals {
			body.Pass = PassOriginals
		}
		return body
	default:
		return body
	}
}

// Proof is what a verified run has shown.
type Proof string

// The proofs.
const (
	// Fixed: a test or a check fails on the starting code, and passes now.
	Fixed Proof = "fixed"
	// Unbroken: files changed, and nothing shows the change.
	Unbroken Proof = "unbroken"
	// Unchanged: no file changed.
	Unchanged Proof = "unchanged"
)

// Findings is what a verdict adds to an ending.
type Findings struct {
	Proof Proof  `json:"proof,omitempty"`
	Tests *Tests `json:"tests,omitempty"`
	// Details describes the first tests of each kind.
	Details []TestDetail `json:"testDetails,omitempty"`
	// Caveats say what the verdict could not see, or saw and let pass. The reason holds them too.
	Caveats []phrase.Phrase `json:"caveats,omitempty"`
	Review  *TestReview     `json:"review,omitempty"`
	// Objections are the reviewer's findings that stand, or that the person accepted.
	Objections []finding.Finding `json:"findings,omitempty"`
	// Tree is the checkpoint of the files as a run with checks left them. What differs later is the person's.
	Tree string `json:"tree,omitempty"`
	// Strays are the changes in it that no action made, such as a background job's.
	Strays []change.Change `json:"strays,omitempty"`
}

// Tests compares the tests on the starting code with those on the final files. The lists hold names.
type Tests struct {
	Passed int      `json:"passed"`
	Fixed  []string `json:"fixed"`
	Broken []string `json:"broken"`
	// Missing ran before, and is now absent or skipped.
	Missing     []string `json:"missing"`
	OldFailures []string `json:"oldFailures"`
	// Bent passes only as the run changed it, or only beside what the run added.
	Bent []string `json:"bent,omitempty"`
}

// TestDetail is one test of a verdict.
type TestDetail struct {
	Test string `json:"test"`
	// Kind is fixed, broken, missing, old or bent.
	Kind string `json:"kind"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// Output is that of its failure: now, or for a fixed test before.
	Output string `json:"output,omitempty"`
}

// TestReview is what the person is asked to accept. Each change goes from the file with its old tests to the run's.
type TestReview struct {
	Changes []change.Change `json:"changes"`
	Missing []string        `json:"missing"`
}

// TestsAccepted records that the person accepted a review, and nothing beyond it.
type TestsAccepted TestReview
