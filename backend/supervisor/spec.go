package supervisor

import (
	"math"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/base/plan"
	"loopagent/backend/engine"
	"loopagent/backend/engine/check"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// Spec describes a run.
type Spec struct {
	Message engine.Message
	// Skill, if set, is run in place of a goal, and no model is asked.
	Skill *SkillCall
	// Outside, if set, is a command to run outside the sandbox in place of a goal. The gate asks first.
	Outside string
	Options Options
	// Conversation is the one to add the run to. Continue takes the workspace's latest. With neither, it starts one.
	Conversation string
	Continue     bool
	// Worktree has the run work in a copy of the workspace. One whose conversation has a worktree always works there.
	Worktree bool
	Origin   event.Origin

	// id names the run, and settings stand in for Options, unless they are empty. then is called after its end.
	id       string
	settings *event.Settings
	then     func()
	// begins, if not empty, is the ID for the conversation, should the run begin one.
	begins string
}

// SkillCall names a skill with its inputs.
type SkillCall struct {
	Name   string
	Inputs map[string]any
}

// Resumption asks to go on with a run.
type Resumption struct {
	// Run is empty for the workspace's latest.
	Run     string
	Options Options
	// Plan, if not empty, is the plan as the person edited it. Resuming a run that waits with a plan approves it.
	Plan []plan.Task
	// Answer, if not empty, answers the question that the run was left on.
	Answer string
	// Reject puts back the tests under review, and sends the model back to the code.
	Reject bool
	// AcceptFindings takes the work as the reviewer saw it. Without it, findings go back to the author.
	AcceptFindings bool
}

// Options are a run's settings as the person chose them. One that is nil is the default in a new run, and stays as
// it was in a resumed one. A budget of time or cost that is zero is no budget.
type Options struct {
	// Attended is set if a person can answer. Otherwise a run that needs one ends in review.
	Attended bool `json:"-"`
	// FromSettings takes the checks that are in use in the workspace, and the sandbox as it is set now.
	FromSettings bool `json:"-"`
	// Checks may hold "auto". A resumed run keeps its own too.
	Checks []string `json:"checks,omitempty"`
	// Advisory names those of Checks that count only if they passed before.
	Advisory         []string `json:"advisory,omitempty"`
	Approve          *string  `json:"approve,omitempty"`
	Sandbox          *bool    `json:"sandbox,omitempty"`
	AllowTestEdits   *bool    `json:"allowTestEdits,omitempty"`
	AllowOldFailures *bool    `json:"allowOldFailures,omitempty"`
	NoBaseline       *bool    `json:"noBaseline,omitempty"`
	Plan             bool     `json:"plan,omitempty"`
	ReadOnly         bool     `json:"readOnly,omitempty"`
	MaxSteps         *int     `json:"maxSteps,omitempty"`
	MaxSeconds       *float64 `json:"maxSeconds,omitempty"`
	MaxCost          *float64 `json:"maxCost,omitempty"`
	// ModelName names a saved model, or with no name the one that is current at the time.
	ModelName *string `json:"modelName,omitempty"`
	// Reviewer and DelegateModel name saved models. With no name there is no review, and sub-agents use the run's model.
	Reviewer      *string `json:"reviewer,omitempty"`
	DelegateModel *string `json:"delegateModel,omitempty"`
	// Model replaces the model. BaseURL and ContextWindow change only that of it.
	Model         *event.Model `json:"-"`
	BaseURL       *string      `json:"-"`
	ContextWindow *int         `json:"-"`
}

// maxSeconds is about two years, far inside what a time.Duration holds.
const maxSeconds = 60_000_000

func (o Options) validate() error {
	amount := func(value *float64) bool { return value == nil || (*value >= 0 && !math.IsInf(*value, 0)) }
	switch {
	case o.MaxSteps != nil && *o.MaxSteps < 1:
		return phrase.Errorf("options.steps", "the budget of steps must be at least 1")
	case !amount(o.MaxSeconds):
		return phrase.Errorf("options.time", "the budget of time must not be negative")
	case !amount(o.MaxCost):
		return phrase.Errorf("options.cost", "the budget of cost must be an amount of US dollars")
	case o.ContextWindow != nil && *o.ContextWindow < 0:
		return phrase.Errorf("options.window", "the context window must be a number of tokens")
	case o.Plan && o.ReadOnly:
		return phrase.Errorf("options.mode", "a run is either a plan or a question, not both")
	default:
		return nil
	}
}

// apply is the one place where a run's settings are made.
func (o Options) apply(c *host.Checkout, settings *event.Settings) (err error) {
	if err := o.validate(); err != nil {
		return err
	}
	checks := o.Checks
	if o.FromSettings {
		checks = slices.Concat(c.ChecksInUse(), checks)
		settings.Sandbox = c.Workspace.Home.DefaultSettings().Sandbox
	}
	if o.Approve != nil {
		if settings.Approve, err = policy.ParseMode(*o.Approve); err != nil {
			return err
		}
	}
	settings.Plan, settings.ReadOnly = o.Plan, o.ReadOnly
	set(&settings.Sandbox, o.Sandbox)
	set(&settings.AllowTestEdits, o.AllowTestEdits)
	set(&settings.AllowOldFailures, o.AllowOldFailures)
	set(&settings.NoBaseline, o.NoBaseline)
	set(&settings.MaxSteps, o.MaxSteps)
	set(&settings.MaxSeconds, o.MaxSeconds)
	settings.MaxSeconds = min(settings.MaxSeconds, maxSeconds)
	set(&settings.MaxCost, o.MaxCost)
	if o.ModelName != nil {
		settings.Model = event.Model{Name: *o.ModelName}
	}
	set(&settings.Model, o.Model)
	set(&settings.Model.ContextWindow, o.ContextWindow)
	if o.BaseURL != nil { // a resumed run's server has moved
		settings.Model.Name, settings.Model.BaseURL = "", *o.BaseURL
	}
	if err := o.chooseHelpers(c.Workspace.Home, settings); err != nil {
		return err
	}
	if o.FromSettings || slices.Contains(checks, check.Auto) {
		settings.Advisory = c.AdvisoryChecks()
	}
	// A check that the person names counts in full.
	settings.Advisory = slices.DeleteFunc(slices.Clone(settings.Advisory), func(command string) bool {
		return slices.Contains(o.Checks, command)
	})
	settings.Advisory = append(settings.Advisory, o.Advisory...)
	settings.Checks, err = c.ResolveChecks(checks)
	return err
}

// chooseHelpers refuses a model that cannot be used now, and not once the work is done.
func (o Options) chooseHelpers(home *host.Home, settings *event.Settings) error {
	set(&settings.Reviewer, o.Reviewer)
	set(&settings.DelegateModel, o.DelegateModel)
	if name := settings.Reviewer; name != "" {
		if _, err := home.SelectModel(event.Model{Name: name}); err != nil {
			return phrase.Errorf("options.reviewer", "the reviewer cannot be used: %w", err)
		}
	}
	if name := settings.DelegateModel; name != "" && o.DelegateModel != nil {
		if _, err := home.SelectModel(event.Model{Name: name}); err != nil {
			return phrase.Errorf("options.delegate", "the model of sub-agents cannot be used: %w", err)
		}
	}
	return nil
}

func set[T any](setting, chosen *T) {
	if chosen != nil {
		*setting = *chosen
	}
}
