package supervisor

import (
	"cmp"
	"context"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/loop"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/search"
)

// A new loop's daily budget, unless the person gives another.
const (
	DefaultDailyCost = 10
	DefaultDailyRuns = 100
)

// LoopForm is a loop as the person describes it.
type LoopForm struct {
	// ID names the loop to change, which keeps the options that are left out. It is empty for a new one.
	ID      string       `json:"id"`
	Name    string       `json:"name"`
	Goal    string       `json:"goal"`
	Trigger loop.Trigger `json:"trigger"`
	Options Options      `json:"options"`
	// IfFailing runs the checks first, and asks no model while they pass. Land lands a verified run.
	IfFailing bool    `json:"ifFailing"`
	Land      bool    `json:"land"`
	DailyCost float64 `json:"dailyCost"`
	DailyRuns int     `json:"dailyRuns"`
}

// SaveLoop adds a loop or changes one. Its checks are fixed now, so that nothing in the workspace can alter them later.
// The notes say what the person may not expect of it.
func (s *Supervisor) SaveLoop(ctx context.Context, w *host.Workspace, form LoopForm) (l loop.Loop, notes []phrase.Phrase, err error) {
	now := time.Now()
	form.Name, form.Goal = strings.TrimSpace(form.Name), strings.TrimSpace(form.Goal)
	if err := cmp.Or(s.MayRuleLoops(), form.validate(now)); err != nil {
		return l, nil, err
	}
	l = loop.Loop{ID: journal.NewID(), Workspace: w.Root, Enabled: true, Created: now.UnixMilli()}
	l.Orders.Settings = s.Home.DefaultSettings()
	if form.ID != "" {
		if l, err = s.loopWhere(w, form.Name, func(l loop.Loop) bool { return l.ID == form.ID }); err != nil {
			return l, nil, err
		}
	}
	retriggered := !reflect.DeepEqual(l.Orders.Trigger, form.Trigger)
	if notes, err = s.fill(w, &l, form); err != nil {
		return l, nil, err
	}
	var seen search.Survey
	if retriggered {
		l.Orders.Since = now.UnixMilli()
		if seen, err = survey(ctx, w, l, nil); err != nil {
			return l, nil, err
		}
		if len(seen) == 0 && len(form.Trigger.OnChange) > 0 {
			notes = append(notes, phrase.New("loop.noMatch", "No file matches just now. Ignored files never count."))
		}
	}
	err = s.Home.Journal.SaveLoop(l)
	if err == nil && seen != nil {
		err = s.Home.Journal.KeepSeen(l.ID, seen)
	}
	return l, notes, s.did(err, deed{Loops, event.KindAgent, "save loop", l.Name})
}

func (f LoopForm) validate(now time.Time) error {
	const longestName = 60
	switch {
	case f.Name == "" || utf8.RuneCountInString(f.Name) > longestName || strings.ContainsFunc(f.Name, unicode.IsControl):
		return phrase.Errorf("loop.name", "a loop's name is one line of 1 to %d characters", longestName)
	case !(f.DailyCost >= 0) || math.IsInf(f.DailyCost, 0) || f.DailyRuns < 0:
		return phrase.Errorf("loop.budget", "a daily budget must not be negative")
	case f.Options.Plan || f.Options.ReadOnly:
		return phrase.Errorf("loop.readOnly", "a loop can be no plan and no question, since nobody is there to read it")
	default:
		return cmp.Or(engine.Message{Text: f.Goal}.Validate(), f.Trigger.Check(now))
	}
}

func (s *Supervisor) fill(w *host.Workspace, l *loop.Loop, form LoopForm) (notes []phrase.Phrase, err error) {
	orders := &l.Orders
	l.Name, orders.Goal, orders.Trigger, orders.Land = form.Name, form.Goal, form.Trigger, form.Land
	orders.DailyCost, orders.DailyRuns = form.DailyCost, form.DailyRuns
	settings := &orders.Settings
	if err := form.Options.apply(w.Main, settings); err != nil {
		return nil, err
	}
	settings.IfFailing, settings.Path = form.IfFailing, proc.Lookup(s.Home.Procs.Environ(), "PATH")
	switch {
	case len(settings.Checks) == 0 && (form.IfFailing || form.Land):
		return nil, phrase.Errorf("loop.needsChecks", "a loop needs a check to tell whether the project fails, or whether its work may land")
	case form.IfFailing && settings.NoBaseline:
		return nil, phrase.Errorf("loop.needsBaseline", "a loop that waits for a failure must run its checks on the starting code")
	}
	model, err := s.Home.SelectModel(settings.Model)
	if err == nil && !model.Priced() && form.DailyCost > 0 {
		notes = append(notes, phrase.New("loop.noPrice",
			"The model's price is unknown, so of the daily budget only the number of runs can be kept."))
	}
	if settings.Approve.Stricter(policy.ModeAuto) {
		notes = append(notes, phrase.New("loop.willAsk",
			"In the approval mode %s, a firing stops at its first question and waits for you. The mode auto asks far less.", settings.Approve))
	}
	return notes, err
}

// MayRuleLoops refuses a program that one of this data folder's runs has started, by whatever name.
func (s *Supervisor) MayRuleLoops() error {
	if owner := proc.OwnerOf(os.Environ()); owner != "" && s.Home.Journal.Knows(owner) {
		return phrase.Errorf("loop.byRun", "only you can make, change or fire a loop, and this program was started by run %s", owner)
	}
	return nil
}

// FindLoop returns a workspace's loop by its name.
func (s *Supervisor) FindLoop(w *host.Workspace, name string) (loop.Loop, error) {
	return s.loopWhere(w, name, func(l loop.Loop) bool { return l.Name == name })
}

func (s *Supervisor) loopWhere(w *host.Workspace, name string, wanted func(loop.Loop) bool) (loop.Loop, error) {
	loops, err := s.Home.Journal.Loops(w.Root)
	if at := slices.IndexFunc(loops, wanted); at >= 0 {
		return loops[at], nil
	}
	return loop.Loop{}, cmp.Or(err, phrase.Errorf("loop.unknown", "%s has no loop named %q", w.Root, name))
}

// EnableLoop switches a loop on or off. It makes up for nothing that happened while it was off.
func (s *Supervisor) EnableLoop(ctx context.Context, w *host.Workspace, name string, enabled bool) error {
	l, err := s.FindLoop(w, name)
	if err = cmp.Or(s.MayRuleLoops(), err); err != nil || l.Enabled == enabled {
		return err
	}
	verb := "disable loop"
	if enabled {
		verb = "enable loop"
		seen, err := survey(ctx, w, l, nil)
		if err == nil && seen != nil {
			err = s.Home.Journal.KeepSeen(l.ID, seen)
		}
		if err != nil {
			return err
		}
	}
	err = s.Home.Journal.ChangeLoop(l.ID, func(l *loop.Loop) {
		l.Enabled, l.Orders.Since, l.Orders.Why, l.Orders.Told = enabled, time.Now().UnixMilli(), phrase.Phrase{}, false
	})
	return s.did(err, deed{Loops, event.KindAgent, verb, name})
}

// RemoveLoop deletes a loop and its log. Its runs, and the work that waits in their worktrees, stay.
func (s *Supervisor) RemoveLoop(w *host.Workspace, name string) error {
	l, err := s.FindLoop(w, name)
	if err = cmp.Or(s.MayRuleLoops(), err); err == nil {
		err = s.Home.Journal.DropLoop(l.ID)
	}
	return s.did(err, deed{Loops, event.KindAgent, "remove loop", name})
}
