package host

import (
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/check"
	"loopagent/backend/system/policy"
)

// detect returns the checks that a trusted folder's settings name, or else those that its files suggest.
func (c *Checkout) detect() (found []check.Detected) {
	if project := c.project(); len(project.Checks) > 0 {
		for _, command := range project.Checks {
			found = append(found, check.Detected{Command: command})
		}
		return found
	}
	return check.Find(c.source().Files.Root(), func(program string) bool {
		_, err := c.Workspace.Home.Procs.LookPath(program)
		return err == nil
	})
}

// DetectChecks returns the commands of the detected checks.
func (c *Checkout) DetectChecks() []string {
	commands := []string{}
	for _, found := range c.detect() {
		commands = append(commands, found.Command)
	}
	return commands
}

// AdvisoryChecks returns those that count only if they passed before.
func (c *Checkout) AdvisoryChecks() (commands []string) {
	for _, found := range c.detect() {
		if found.Advisory {
			commands = append(commands, found.Command)
		}
	}
	return commands
}

// ChecksInUse returns the checks that the person chose for the workspace, or until they choose, the detected ones
// that no rule denies.
func (c *Checkout) ChecksInUse() []string {
	if remembered := c.Workspace.Remembered(); remembered.NoChecks || len(remembered.Checks) > 0 {
		return append([]string{}, remembered.Checks...)
	}
	return slices.DeleteFunc(c.DetectChecks(), func(command string) bool {
		verdict, _ := c.Judge(policy.ModeAll, command)
		return verdict.Decision == policy.Deny
	})
}

// ResolveChecks replaces "auto" with the detected checks, drops repeats, and refuses a check that could never run.
func (c *Checkout) ResolveChecks(given []string) ([]string, error) {
	checks := []string{}
	for _, command := range given {
		commands, err := c.checksFor(strings.TrimSpace(command))
		if err != nil {
			return nil, err
		}
		for _, command := range commands {
			command = c.Repoint(command)
			verdict, err := c.Judge(policy.ModeAll, command)
			if err != nil {
				return nil, err
			}
			if verdict.Decision == policy.Deny {
				return nil, phrase.Errorf("checks.denied", "the check %q is denied: %s", command, verdict.Why)
			}
			if !slices.Contains(checks, command) {
				checks = append(checks, command)
			}
		}
	}
	return checks, nil
}

func (c *Checkout) checksFor(given string) ([]string, error) {
	if given == "" {
		return nil, phrase.Errorf("checks.empty", "a check is empty; give the command that must exit 0")
	}
	if given != check.Auto {
		return []string{given}, nil
	}
	detected := c.DetectChecks()
	if len(detected) == 0 {
		return nil, phrase.Errorf("checks.undetected",
			"no check was detected in %s; name the command that tests it", c.source().Files.Root())
	}
	return detected, nil
}
