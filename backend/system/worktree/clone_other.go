//go:build !darwin

package worktree

// clone has nothing to add here: on Linux an ordinary copy shares blocks where the file system can.
func clone(string, string) bool { return false }
