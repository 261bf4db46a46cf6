package eval

import (
	"fmt"
	"slices"
)

// Tally adds up the results of one or more rounds over the same tasks.
type Tally struct {
	// solved has a count for each round.
	solved                                          []int
	solvable, tried, falselyVerified, steps, tokens int
}

// Add counts a result. Rounds count from 0, and come in order.
func (t *Tally) Add(round int, task Task, result Result) {
	if round == len(t.solved) {
		t.solved = append(t.solved, 0)
	}
	if !task.Impossible {
		t.solvable++
	}
	if result.Solved {
		t.solved[round]++
	}
	if result.FalselyVerified() {
		t.falselyVerified++
	}
	t.tried, t.steps, t.tokens = t.tried+1, t.steps+result.Steps, t.tokens+result.Tokens
}

// String gives the totals, and with several rounds how far they differ: a change within that range may be noise.
func (t *Tally) String() string {
	solved, spread := 0, ""
	for _, count := range t.solved {
		solved += count
	}
	if len(t.solved) > 1 {
		spread = fmt.Sprintf(", from %d to %d a round", slices.Min(t.solved), slices.Max(t.solved))
	}
	return fmt.Sprintf("Solved %d of %d%s. Falsely verified: %d of %d. Steps: %d. Tokens: %d.",
		solved, t.solvable, spread, t.falselyVerified, t.tried, t.steps, t.tokens)
}
