// Package skills holds the built-in skills.
package skills

import "embed"

// Files holds one folder for each skill.
//
//go:embed */SKILL.md
var Files embed.FS
