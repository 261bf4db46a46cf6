package results

import (
	"cmp"
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
)

// oneRunner matches a command that starts one runner that has a hook, and nothing else.
var oneRunner = lazy.Compile(`^(?:cd [^&;|\n]+&& )?(?:\S*python[\d.]* -m |npx |\S*/)?(?:(pytest|unittest|jest|mocha|vitest)|node --test)(?: [^&;|\n]*)?$`)

// witnesses returns the runs that count: each start of a runner once, and none that a test started on a project elsewhere.
func (s *sheet) witnesses() []*run {
	runs := slices.Clone(s.runs)
	if slices.ContainsFunc(runs, func(r *run) bool { return !r.foreign && (r.source == hooked || len(r.tests) > 0) }) {
		runs = slices.DeleteFunc(runs, func(r *run) bool { return r.foreign })
	}
	slices.SortStableFunc(runs, func(a, b *run) int { return int(a.source - b.source) })
	starts := map[source]map[string]int{hooked: {}, printed: {}, relayed: {}}
	for _, r := range runs {
		starts[r.source][r.runner]++
	}
	var kept []*run
	better := 0 // kept[:better] are from better sources than the run at hand
	for _, r := range runs {
		if len(kept) > 0 && kept[len(kept)-1].source < r.source {
			better = len(kept)
		}
		if !s.echoes(r, starts[hooked], starts[printed]) && !slices.ContainsFunc(kept[:better], r.repeats) {
			kept = append(kept, r)
		}
	}
	return kept
}

// echoes reports whether the hooks leave no room for a run that was read from the output. It is then a hooked run
// over again, or something that a test printed.
func (s *sheet) echoes(r *run, hookedStarts, printedStarts map[string]int) bool {
	if r.source == hooked || len(hookedStarts) == 0 {
		return false
	}
	if m := oneRunner.FindStringSubmatch(s.command); m != nil && hookedStarts[cmp.Or(m[1], "node")] > 0 {
		return true
	}
	if r.source != printed || hookedStarts[r.runner] == 0 {
		return false
	}
	mayBeUnhooked := s.mentions("PYTHONPATH") || s.mentions("NODE_OPTIONS")
	return !mayBeUnhooked || hookedStarts[r.runner] >= printedStarts[r.runner]
}

// repeats reports whether r tells of the same tests as a better witness.
func (r *run) repeats(better *run) bool {
	if r.source == printed && r.runner != better.runner {
		return false
	}
	if len(r.tests) == 0 || len(better.tests) == 0 {
		return r.size() == better.size()
	}
	// Formats put different things around a title, so a sample of the names is searched for it.
	sample, found := r.tests[:min(len(r.tests), 20)], 0
	for _, t := range sample {
		same := func(b Test) bool {
			return b.Title != "" && strings.Contains(t.Name, b.Title) && (r.source == relayed || t.File == "" || t.File == b.File)
		}
		if slices.ContainsFunc(better.tests, same) {
			found++
		}
	}
	return 2*found > len(sample)
}
