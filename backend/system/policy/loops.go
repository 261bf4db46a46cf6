package policy

import "slices"

// rulesLoops reports whether an invocation asks this very program to do more with its loops than to show them.
func rulesLoops(c invocation) bool {
	at := slices.Index(c.words, "loops")
	return oneOf(c.name(), "loopagent loopagent-cli") && at >= 0 && slices.ContainsFunc(c.words[at:], func(word string) bool {
		return oneOf(word, "add remove enable disable run tick serve install uninstall")
	})
}
