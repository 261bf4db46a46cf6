package host

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
)

// ruleFaults words the rules that cannot hold, apart from those in known. One that should restrict is grave.
func ruleFaults(rules, known config.Rules) (grave, harmless []error) {
	check := func(list, known []string, test func(string) error) (faults []error) {
		for _, rule := range list {
			if err := test(rule); err != nil && !slices.Contains(known, rule) {
				faults = append(faults, err)
			}
		}
		return faults
	}
	grave = slices.Concat(
		check(rules.DenyFiles, known.DenyFiles, policy.CheckFileRule),
		check(rules.DenyCommands, known.DenyCommands, policy.CheckCommandRule),
		check(rules.AskCommands, known.AskCommands, policy.CheckCommandRule))
	harmless = slices.Concat(
		check(rules.AllowFiles, known.AllowFiles, policy.CheckFileRule),
		check(rules.AllowCommands, known.AllowCommands, policy.CheckAllowRule))
	return grave, harmless
}

// CheckNewRules refuses the rules that could not hold, of those that are not saved yet. So a bad one that was
// written by hand can still be removed.
func (h *Home) CheckNewRules(rules config.Rules) error {
	grave, harmless := ruleFaults(rules, h.Config.Get().Security.Rules)
	return errors.Join(append(grave, harmless...)...)
}

// faultsIn is ruleFaults of a file. A blank entry forbids nothing, and is passed over.
func faultsIn(file string, rules config.Rules) (harmless []phrase.Phrase, grave error) {
	blank := []string{""}
	bad, idle := ruleFaults(rules, config.Rules{DenyCommands: blank, AskCommands: blank, AllowCommands: blank})
	inFile := func(err error) error { return phrase.Errorf("rules.inFile", "%s: the rule %w", file, err) }
	for _, err := range bad {
		grave = errors.Join(grave, inFile(err))
	}
	for _, err := range idle {
		harmless = append(harmless, phrase.Of(inFile(err)))
	}
	return harmless, grave
}

// Examine says what has no effect in the settings. Its error is what keeps a run from starting: a damaged file, which
// may hold rules that forbid things, or such a rule that cannot hold.
func (h *Home) Examine() (notices []phrase.Phrase, err error) {
	harmless, err := h.faults()
	return append(h.Config.Strays(), harmless...), err
}

func (h *Home) faults() (harmless []phrase.Phrase, err error) {
	harmless, grave := faultsIn(h.Config.Path(), h.Config.Get().Security.Rules)
	return harmless, errors.Join(h.Config.Damage(), grave)
}

// Examine adds the checkout's own settings to those that Home.Examine covers.
func (c *Checkout) Examine() (notices []phrase.Phrase, err error) {
	notices, err = c.Workspace.Home.Examine()
	reading := c.Project.Read()
	harmless, own := c.faults(reading)
	return slices.Concat(notices, c.Project.Strays(reading), harmless), errors.Join(err, own)
}

// unusable is Examine's error without the search for stray keys and files, which is too much for every step.
func (c *Checkout) unusable() error {
	_, err := c.Workspace.Home.faults()
	_, own := c.faults(c.Project.Read())
	return errors.Join(err, own)
}

func (c *Checkout) faults(reading config.Reading) (notices []phrase.Phrase, err error) {
	notices, grave := faultsIn(filepath.Join(c.Workspace.Root, config.ProjectFile), reading.Rules)
	if len(reading.Ignored) > 0 {
		notices = append(notices, phrase.New("rules.held",
			"%s changed during a run, so this does not count: %s. If you want it, accept it in Settings or with `loopagent policy accept`",
			config.ProjectFile, strings.Join(reading.Ignored, "; ")))
		if grave != nil { // the rule may be in the held settings alone
			grave = errors.Join(grave, notices[len(notices)-1].Err())
		}
	}
	return notices, errors.Join(reading.Damage, grave)
}
