package engine

import (
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/engine/rules"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

func (r *Runner) situation(settings event.Settings) prompt.Situation {
	terms := r.gate.Terms
	return prompt.Situation{
		Now: time.Now(), Files: r.gate.Source().Files, Settings: settings,
		Sandboxed: settings.Sandbox && proc.SandboxName() != "", Offline: terms.Offline(), JobsLast: terms.JobsLast,
		Unattended: !r.control.Attended(), Apart: terms.Worktree != nil,
	}
}

// told words the situation, with the paths of the run's own checkout.
func (r *Runner) told(settings event.Settings) string {
	return r.gate.Source().Repoint(r.situation(settings).String())
}

// setPrompt reads the rules that hold everywhere, and records the system prompt if that is new.
func (r *Runner) setPrompt(extras []string) error {
	source, places := r.gate.Source(), r.gate.Terms.Policy()
	r.rules = &rules.Reader{Files: source.Files, Home: places.Home, Data: places.Data, Hidden: hiddenBy(source.Policy)}
	found, history := rules.Found{}, &r.ledger.Conversation().Context
	if r.followsRules() {
		found = r.rules.Start()
	}
	r.rules.MoveTo(r.gate.Files, hiddenBy(r.gate.Terms.Policy), source.Repoint)
	for _, held := range history.Held {
		if held.Rule != nil {
			r.rules.Recall(*held.Rule)
		}
	}
	system := prompt.System(r.ledger.Run().Origin.Role, r.gate.Terms.Shell.Name, extras, found.Rules)
	set := event.PromptSet{System: source.Repoint(system)}
	for _, rule := range found.Rules {
		rule.Text = "" // the prompt has it
		set.Rules = append(set.Rules, rule)
	}
	if set.System != history.System {
		if err := r.ledger.Append(set); err != nil {
			return err
		}
	}
	return r.warnOf(found)
}

// followsRules is false for a reviewer, since the author can write the files of rules.
func (r *Runner) followsRules() bool { return r.ledger.Run().Origin.Role != event.RoleReviewer }

func hiddenBy(rules func() *policy.Policy) func(path string, open ...string) bool {
	return func(path string, open ...string) bool {
		judge := rules()
		judge.Readable = open
		return judge.Hidden()(path)
	}
}

// readRules gives the model the rules of the subfolders that the last step touched.
func (r *Runner) readRules() error {
	if !r.followsRules() {
		return nil
	}
	found := r.rules.For(r.ledger.Conversation().Touched, r.thinker.ResultLimit()*2/3)
	if len(found.Rules) > 0 {
		if err := r.ledger.Append(event.RulesRead{Rules: found.Rules}); err != nil {
			return err
		}
	}
	return r.warnOf(found)
}

func (r *Runner) warnOf(found rules.Found) error {
	for _, warning := range found.Warnings {
		if err := r.ledger.Warn(warning); err != nil {
			return err
		}
	}
	return nil
}

// remind tells the model what a resume has changed: its limits, or its place, as after the project was renamed.
func (r *Runner) remind() error {
	if !r.resumed {
		return nil
	}
	r.resumed = false
	situation, news := r.situation(r.ledger.Run().Settings), ""
	if place := r.gate.Source().Repoint(situation.Place()); !slices.ContainsFunc(r.ledger.Conversation().Context.Messages,
		func(message llm.Message) bool { return strings.Contains(message.Text, place) }) {
		news = place + " "
	} else if !r.limitsChanged {
		return nil
	}
	return r.ledger.Append(event.Noted{Kind: event.NoteLimits, Text: "From here on: " + news + situation.Limits()})
}

// watchSettings warns of settings that have become unusable during the run, since they may be meant to forbid something.
func (r *Runner) watchSettings() error {
	err := r.gate.Terms.Unusable()
	if err == nil || err.Error() == r.unusable {
		return nil
	}
	r.unusable = err.Error()
	return r.ledger.Warn(phrase.New("warn.unusableSettings", "This run goes on without a change to the settings: %v", err))
}
