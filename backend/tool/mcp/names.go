package mcp

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
)

const maxToolName = 64

// assignNames gives each tool a name that every provider takes. One whose own name is legal keeps it, whatever else is
// there; any other gets the nearest free name, or a digest of its own, which is the same in every run.
func assignNames(tools []*remoteTool) {
	taken := map[string]bool{}
	for _, t := range tools {
		if name := t.fullName(); legal(name) == name && len(name) <= maxToolName && !taken[name] {
			t.name, taken[name] = name, true
		}
	}
	for _, t := range tools {
		if t.name != "" {
			continue
		}
		t.name = legal(t.fullName())
		if taken[t.name] || len(t.name) > maxToolName || strings.ContainsFunc(t.fullName(), func(r rune) bool { return r > unicode.MaxASCII }) {
			sum := sha256.Sum256([]byte(t.server + "\x00" + t.Name))
			t.name = "mcp__" + prefix(legal(t.server), 16) + "__" + legal(t.Name)
			t.name = prefix(t.name, maxToolName-9) + "_" + hex.EncodeToString(sum[:4])
		}
		taken[t.name] = true
	}
}

func (t *remoteTool) fullName() string { return "mcp__" + t.server + "__" + t.Name }

func prefix(text string, limit int) string { return text[:min(len(text), limit)] }

func legal(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, name)
}
