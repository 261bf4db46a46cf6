package supervisor

import (
	"encoding/json"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/models"
	"loopagent/backend/supervisor/host"
)

// Discontinuities words what a run that is to continue a conversation would not carry on. It changes nothing, and
// leaves a spec's faults for Start to name.
func (s *Supervisor) Discontinuities(w *host.Workspace, spec Spec) (warnings []phrase.Phrase) {
	if !spec.Continue {
		return nil
	}
	last, err := s.predecessor(w, spec)
	settings := s.Home.DefaultSettings()
	if err != nil || spec.Options.apply(w.Main, &settings) != nil {
		return nil
	}
	if last.Run == "" {
		return []phrase.Phrase{s.nothingToContinue(w)}
	}
	before := s.Home.Journal.Latest(last.Conversation, "model_replied", "$.spent.model", "$.spent.model")
	if now, err := s.Home.Models.Select(models.Choice(settings.Model)); err == nil && before != "" && before != now.Name() {
		warnings = append(warnings, phrase.New("continue.model",
			"the conversation was with %s, and all of it now goes to %s; --model chooses", before, now.Name()))
	}
	var checks []string
	earlier := s.Home.Journal.Latest(last.Conversation, "run_started", "$.settings.checks[0]", "$.settings.checks")
	_ = json.Unmarshal([]byte(earlier), &checks)
	checks = slices.DeleteFunc(checks, func(check string) bool { return slices.Contains(settings.Checks, check) })
	if len(checks) > 0 && !settings.ReadOnly {
		for i, check := range checks {
			checks[i] = "--check " + quoted(check)
		}
		warnings = append(warnings, phrase.New("continue.checks",
			"the conversation's earlier checks are not in force; to keep them, add %s", strings.Join(checks, " ")))
	}
	reviewer := s.Home.Journal.Latest(last.Conversation, "run_started", "$.settings.reviewer", "$.settings.reviewer")
	if reviewer != "" && spec.Options.Reviewer == nil && !settings.ReadOnly {
		warnings = append(warnings, phrase.New("continue.reviewer",
			"the conversation's earlier reviewer is not in force; to keep it, add --reviewer %s", quoted(reviewer)))
	}
	return warnings
}

func (s *Supervisor) nothingToContinue(w *host.Workspace) phrase.Phrase {
	if former, _ := s.FormerSelf(w); former != nil {
		return phrase.New("continue.moved", "%s has no conversation to continue, so this starts one. "+
			"Its files match a folder that is gone; `loopagent adopt %s` brings that history here", w.Root, quoted(former.Path))
	}
	return phrase.New("continue.nothing", "%s has no conversation to continue, so this starts one. "+
		"If it was renamed or moved, `loopagent adopt` gives it its history back", w.Root)
}

// quoted spells a word so that it can be pasted into a shell.
func quoted(word string) string {
	if safe, err := syntax.Quote(word, syntax.LangBash); err == nil {
		return safe
	}
	return word
}
