// Package skill finds, reads, edits, imports and exports skills: folders with a SKILL.md. Package runner runs them.
package skill

import (
	"loopagent/backend/base/keyword"
	"loopagent/backend/base/phrase"
)

// FileName is the file that makes a folder a skill.
const FileName = "SKILL.md"

// Scope says where a skill was found.
type Scope string

// The scopes. An earlier one overrides a later.
const (
	Project Scope = "project"
	User    Scope = "user"
	Builtin Scope = "builtin"
)

// Mode says what using a skill does.
type Mode string

// The modes.
const (
	Instructions Mode = "instructions"
	Config       Mode = "config"
	Code         Mode = "code"
	MCP          Mode = "mcp"
)

// Skill is a SKILL.md as it was read. One that could not load has only Path, Scope, Error and Why.
type Skill struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Path        string `json:"path"`
	Scope       Scope  `json:"scope"`
	Mode        Mode   `json:"mode,omitempty"`
	Enabled     bool   `json:"enabled"`
	// Error is the text of Why.
	Error string        `json:"error,omitempty"`
	Why   phrase.Phrase `json:"why,omitzero"`

	Version  string   `json:"version,omitempty"`
	Author   string   `json:"author,omitempty"`
	Category string   `json:"category,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Triggers []string `json:"triggers,omitempty"`
	Inputs   []Input  `json:"inputs,omitempty"`
	// Warnings are the texts of Cautions.
	Warnings []string        `json:"warnings,omitempty"`
	Cautions []phrase.Phrase `json:"cautions,omitempty"`
	// Overrides holds the paths of the skills of the same name that this one hides.
	Overrides []string `json:"overrides,omitempty"`
	// Manual keeps the skill out of the model's list; the person can still name it.
	Manual bool `json:"manual,omitempty"`
	// Server and Tool are what a skill of mode mcp calls.
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
	// Seconds is the script time of a skill of mode code; zero is the default.
	Seconds int `json:"seconds,omitempty"`

	// Dir is the folder with its links resolved. A built-in skill has none.
	Dir      string    `json:"-"`
	Body     string    `json:"-"`
	Sections []Section `json:"-"`
	Steps    []string  `json:"-"`
}

// Match ranks skills by how well they fit a text, best first, and leaves out those that share no word with it.
func Match(text string, skills []Skill) []keyword.Match[Skill] {
	return keyword.Rank(text, skills, func(s Skill) []keyword.Field {
		fields := []keyword.Field{{Text: s.Name, Weight: 3}, {Text: s.Description, Weight: 1}}
		for _, tag := range s.Tags {
			fields = append(fields, keyword.Field{Text: tag, Weight: 2})
		}
		for _, trigger := range s.Triggers {
			fields = append(fields, keyword.Field{Text: trigger, Weight: 1.5})
		}
		return fields
	})
}

// Suggest returns the few skills that fit a text well enough to be offered while it is typed.
func Suggest(text string, skills []Skill) []Skill {
	const most, least = 3, 2.5
	suggested := []Skill{}
	for _, match := range Match(text, skills) {
		if match.Score >= least && len(suggested) < most {
			suggested = append(suggested, match.Item)
		}
	}
	return suggested
}
