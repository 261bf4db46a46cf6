package worktree

import "io/fs"

func clone(string, string, fs.FileInfo) bool { return false }
