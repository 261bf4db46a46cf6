package event

import (
	"strings"

	"loopagent/backend/base/phrase"
)

// ForPerson marks the person's own rules, which hold in every project.
const ForPerson = "~"

// Rule is a file of instructions for the model: an AGENTS.md, a CLAUDE.md, or one that such a file brings in.
type Rule struct {
	Path string `json:"path"`
	// For is the folder of the workspace under which it holds, or ForPerson.
	For  string `json:"for"`
	Hash string `json:"hash"`
	Text string `json:"text,omitempty"`
}

// Worded is the rule as the model gets it.
func (r Rule) Worded() string {
	whose := "Rules for the files under " + r.For + "/"
	switch r.For {
	case ForPerson:
		whose = "The person's own rules"
	case ".":
		whose = "The project's rules"
	}
	return whose + ", from " + r.Path + ":\n" + r.Text
}

// RulesRead gives the model the rules of the subfolders that it has just touched.
type RulesRead struct {
	Rules []Rule `json:"rules"`
}

// RulesPhrase tells a person which rules were read.
func RulesPhrase(rules []Rule) phrase.Phrase {
	paths := make([]string, len(rules))
	for i, rule := range rules {
		paths[i] = rule.Path
	}
	return phrase.New("note.rules", "Read the rules in %s", strings.Join(paths, ", "))
}
