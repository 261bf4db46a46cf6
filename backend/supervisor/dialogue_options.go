package supervisor

import (
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
)

// The modes that are no mode of approval.
const (
	ModePlan     = "plan"
	ModeReadOnly = "read-only"
)

// Mode is one answer to how much a dialogue's runs may do unasked.
type Mode struct {
	ID                string
	Name, Description phrase.Phrase
}

// Modes lists them.
func Modes() []Mode {
	return []Mode{
		{"ask", phrase.New("mode.ask", "Ask"), phrase.New("mode.askMeans", "Asks before edits and commands")},
		{"edits", phrase.New("mode.edits", "Edits"), phrase.New("mode.editsMeans", "Edits go ahead; commands ask")},
		{"auto", phrase.New("mode.auto", "Auto"), phrase.New("mode.autoMeans", "Edits go ahead, and commands in the sandbox")},
		{"all", phrase.New("mode.all", "All"), phrase.New("mode.allMeans", "All goes ahead that no rule denies")},
		{ModePlan, phrase.New("mode.plan", "Plan"), phrase.New("mode.planMeans", "Only reads, until you accept its plan")},
		{ModeReadOnly, phrase.New("mode.readOnly", "Read only"), phrase.New("mode.readOnlyMeans", "Answers, and changes nothing")},
	}
}

// Terms are what a dialogue's next run would start with.
type Terms struct {
	Mode string
	// Model is empty if none can be used, and Unusable then says why. Models names the saved ones.
	Model    string
	Unusable error
	Models   []string
	Checks   []string
}

// Terms returns them as the settings stand now.
func (d *Dialogue) Terms() Terms {
	home, options := d.supervisor.Home, d.chosen()
	settings, err := d.settingsOf(options)
	terms := Terms{Mode: string(settings.Approve), Checks: settings.Checks, Unusable: err}
	switch {
	case options.Plan:
		terms.Mode = ModePlan
	case options.ReadOnly:
		terms.Mode = ModeReadOnly
	}
	if model, err := home.Models.Select(models.Choice(settings.Model)); err != nil {
		terms.Unusable = err
	} else {
		terms.Model = model.Name()
	}
	for _, saved := range home.Models.Saved().Saved {
		terms.Models = append(terms.Models, saved.Name)
	}
	return terms
}

// Choices names the saved models, and first the one in use if that is not saved.
func (t Terms) Choices() []string {
	if t.Model == "" || slices.Contains(t.Models, t.Model) {
		return t.Models
	}
	return append([]string{t.Model}, t.Models...)
}

func (d *Dialogue) chosen() Options {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.options
}

func (d *Dialogue) settingsOf(options Options) (event.Settings, error) {
	settings := d.supervisor.Home.DefaultSettings()
	err := options.apply(d.Workspace.Main, &settings)
	return settings, err
}

// choose changes the options of later runs, unless no run could start with them.
func (d *Dialogue) choose(change func(*Options)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	options := d.options
	change(&options)
	if _, err := d.settingsOf(options); err != nil {
		return err
	}
	d.options = options
	return nil
}

// SetMode chooses one of Modes for later runs.
func (d *Dialogue) SetMode(id string) error {
	var ids []string
	for _, mode := range Modes() {
		ids = append(ids, mode.ID)
	}
	if !slices.Contains(ids, id) {
		return phrase.Errorf("dialogue.noMode", "%q is no mode; there are: %s", id, strings.Join(ids, ", "))
	}
	return d.choose(func(o *Options) {
		o.Plan, o.ReadOnly = id == ModePlan, id == ModeReadOnly
		if !o.Plan && !o.ReadOnly {
			o.Approve = &id
		}
	})
}

// SetModel chooses a saved model for later runs. Other conversations keep theirs.
func (d *Dialogue) SetModel(name string) error {
	if name == d.Terms().Model { // it may be the flags' own, which is not saved
		return nil
	}
	if _, err := d.supervisor.Home.SelectModel(event.Model{Name: name}); err != nil {
		return err
	}
	return d.choose(func(o *Options) { o.ModelName, o.Model, o.BaseURL, o.ContextWindow = &name, nil, nil, nil })
}

// Belated says that a choice does not reach the run that is going, if one is.
func (d *Dialogue) Belated() phrase.Phrase {
	if _, ok := d.going(); !ok {
		return phrase.Phrase{}
	}
	return phrase.New("dialogue.belated", "The run that is going keeps its settings. To change them, stop it and /resume.")
}
