package event

import (
	"loopagent/backend/base/finding"
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

// The roles of a child: a run that only reads, and that its parent starts, resumes and pays for.
const (
	RoleDelegate = "delegate"
	RoleReviewer = "reviewer"
)

// IsChild reports whether the run is a sub-agent or a reviewer.
func (o Origin) IsChild() bool { return o.Role == RoleDelegate || o.Role == RoleReviewer }

// ChildStarted is committed in the parent before a child starts or resumes.
type ChildStarted struct {
	Child string `json:"child"`
	Role  string `json:"role"`
	// Call is the call that waits for a sub-agent. For a reviewer, it stands for the work and the model that reads it.
	Call string `json:"call"`
	// Model is the saved model that was chosen for it, if any.
	Model string `json:"model,omitempty"`
}

// ChildProgressed tells the parent where a child stands. Its sums are totals, so one that a crash loses costs nothing.
type ChildProgressed struct {
	Child  string    `json:"child"`
	Role   string    `json:"role"`
	Status Status    `json:"status"`
	Steps  int       `json:"steps"`
	Usage  llm.Usage `json:"usage"`
	Cost   float64   `json:"cost"`
	// Unpriced is set if Cost leaves out a request whose price is unknown.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Reviewed is what came of one review.
type Reviewed struct {
	// Work is the hash of what was put to the reviewer: the person's words and the diff.
	Work     string            `json:"work"`
	Findings []finding.Finding `json:"findings,omitempty"`
	// Trouble says why there is no report, if there is none.
	Trouble phrase.Phrase `json:"trouble,omitzero"`
}

// Passed reports whether the reviewer read the work and found nothing.
func (r Reviewed) Passed() bool { return len(r.Findings) == 0 && r.Trouble.IsZero() }

// FindingsAccepted records that the person takes the work as it was last reviewed, and no later work.
type FindingsAccepted struct{}
