package policy

import "slices"

// movesTree reports whether a line has git bring the files to another commit, and beside that only reads or keeps
// git's records.
func (s *script) movesTree() bool {
	const moving = "switch checkout pull merge rebase cherry-pick revert reset stash bisect"
	gitDoes := func(c invocation, verbs string) bool {
		args, harmless := gitCommand(c.words[1:])
		return c.name() == "git" && c.plain() && harmless && len(args) > 0 && oneOf(args[0], verbs)
	}
	return !s.opaque && s.fault.IsZero() && len(s.writes) == 0 &&
		slices.ContainsFunc(s.calls, func(c invocation) bool { return !readOnly(c) && gitDoes(c, moving) }) &&
		!slices.ContainsFunc(s.calls, func(c invocation) bool {
			return !readOnly(c) && !gitDoes(c, moving+" fetch add commit branch tag")
		})
}
