package config

// Agent holds the defaults of a run. A budget of zero is no budget.
type Agent struct {
	Approve        string  `json:"approve" validate:"oneof=ask edits auto all"`
	MaxSteps       int     `json:"maxSteps" validate:"min=1,max=100000"`
	MaxMinutes     int     `json:"maxMinutes" validate:"min=0"`
	MaxCost        float64 `json:"maxCost" validate:"min=0"`
	MaxRounds      int     `json:"maxRounds" validate:"min=2,max=1000"`
	CompressRounds int     `json:"compressRounds" validate:"min=1,ltfield=MaxRounds"`
	// MaxRuns bounds the runs that work at once in worktrees, in all programs together.
	MaxRuns int `json:"maxRuns" validate:"min=1,max=64"`
	// DelegateModel is the saved model of sub-agents. Empty is the run's own.
	DelegateModel string `json:"delegateModel"`
	// Shell runs the agent's commands. Empty picks bash, else sh; PowerShell on Windows.
	Shell string `json:"shell"`
}

func defaultAgent() Agent {
	return Agent{Approve: "ask", MaxSteps: 100, MaxRounds: 12, CompressRounds: 6, MaxRuns: 8}
}

// Remembered is what the person decided about one folder. It is kept here, out of the folder's own reach.
type Remembered struct {
	Trusted bool     `json:"trusted,omitempty"`
	Checks  []string `json:"checks,omitempty"`
	// NoChecks is set if the person removed them all. With neither, the detected ones are in use.
	NoChecks bool `json:"noChecks,omitempty"`
	// Approved holds the command prefixes and the hosts that the person allowed for good.
	Approved []string `json:"approved,omitempty"`
}
