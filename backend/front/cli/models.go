package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

// simple makes a command whose arguments are the words of use after the first.
func (a *app) simple(use, short string, work func(cmd *cobra.Command, w *host.Workspace, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: a.inWorkspace(work), Args: func(cmd *cobra.Command, args []string) error {
		words := strings.Fields(use)[1:]
		if len(args) > len(words) || len(args) < len(words)-strings.Count(use, "[") {
			return fmt.Errorf("usage: %s %s", cmd.Parent().CommandPath(), use)
		}
		return nil
	}}
}

// report prints value for a script, or a line for a person.
func (a *app) report(value any, format string, args ...any) error {
	if a.json {
		return a.printJSON(value)
	}
	a.printf(format+"\n", args...)
	return nil
}

func (a *app) modelsCommand() *cobra.Command {
	return group("models", "Save, list and test models",
		a.addModelCommand(),
		a.simple("list", "List the saved models, with their usage", a.listModels),
		a.simple("use NAME", "Make a saved model the current one", func(_ *cobra.Command, w *host.Workspace, args []string) error {
			if err := a.supervisor.UseModel(args[0]); err != nil {
				return err
			}
			return a.report(map[string]string{"current": args[0]}, "%s is the current model.", args[0])
		}),
		a.simple("remove NAME", "Remove a saved model and its key", func(_ *cobra.Command, w *host.Workspace, args []string) error {
			if err := a.supervisor.RemoveModel(args[0]); err != nil {
				return err
			}
			return a.report(map[string]string{"removed": args[0]}, "Removed %s.", args[0])
		}),
		a.simple("test [NAME]", "Ask a saved model for one tool call", a.testModel),
		a.simple("learnt", "List what was learnt from the models' refusals", a.listLearnt),
		a.simple("forget [NAME]", "Clear what was learnt of a model, or of all", a.forgetLearnt),
	)
}

func (a *app) listLearnt(_ *cobra.Command, w *host.Workspace, _ []string) error {
	all, err := w.Home.Models.Learnt()
	if err != nil {
		return err
	}
	if a.json || len(all) == 0 {
		return a.report(all, "Every model is asked as it was set up.")
	}
	for _, learnt := range all {
		a.printf("%s at %s, until %s\n", learnt.Name, learnt.Server, time.UnixMilli(learnt.Until).Format("Jan 2 15:04"))
		for _, change := range learnt.Changes {
			a.printf("  - %s\n", change.Text)
		}
		for _, refusal := range learnt.Refusals {
			a.printf("  It said: %s\n", oneLine(refusal.Text, 300))
		}
	}
	a.printf("To clear it: loopagent models forget [NAME]\n")
	return nil
}

func (a *app) forgetLearnt(_ *cobra.Command, _ *host.Workspace, args []string) error {
	name := strings.Join(args, "")
	if err := a.supervisor.ForgetLearnt(name); err != nil {
		return err
	}
	return a.report(map[string]string{"forgot": name}, "Cleared what was learnt of %s.", cmp.Or(name, "every model"))
}

func (a *app) addModelCommand() *cobra.Command {
	var where event.Model
	var model config.Model
	var priority int
	var temperature float64
	var price []float64
	var headers []string
	var replace bool
	cmd := a.simple("add NAME", "Save a model, with the key in "+models.KeyVariable, func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		model.Name, model.BaseURL, model.Model, model.ContextWindow = args[0], where.BaseURL, where.Model, where.ContextWindow
		if err := setProvider(&model, where.Provider); err != nil {
			return err
		}
		if cmd.Flags().Changed("priority") {
			model.Priority = &priority
		}
		if cmd.Flags().Changed("temperature") {
			model.Temperature = &temperature
		}
		if len(price) == 1 || len(price) > 3 {
			return errors.New("--price takes INPUT,OUTPUT or INPUT,OUTPUT,CACHED")
		} else if len(price) > 0 {
			model.Price = &config.Price{Input: price[0], Output: price[1]}
			if len(price) > 2 {
				model.Price.Cached = &price[2]
			}
		}
		draft := models.Draft{Model: model, Key: new(os.Getenv(models.KeyVariable)), Headers: new(strings.Join(headers, "\n"))}
		if replace {
			draft.Replaces = model.Name
		}
		if err := a.supervisor.SaveModel(draft); err != nil {
			return err
		}
		sealed := ""
		if *draft.Key != "" {
			sealed = " Its key is encrypted (master key: " + w.Home.Secrets.Backend() + ")."
		}
		return a.report(map[string]string{"name": model.Name}, "Saved %s.%s To try it: loopagent models test %[1]s",
			model.Name, sealed)
	})
	addModelFlags(cmd, &where)
	set := cmd.Flags()
	set.StringVar(&model.Preset, "preset", "", "fills in provider and address: openrouter, gemini, qwen, kimi, glm, llamacpp, lmstudio or vllm")
	set.IntVar(&priority, "priority", 0, "lets a run fail over to this model, lowest first")
	set.Float64Var(&temperature, "temperature", 0, "from 0 to 2")
	set.IntVar(&model.MaxOutput, "max-output", 0, "the limit of a reply, in tokens")
	set.StringVar(&model.Effort, "effort", "", "how hard it reasons: none, minimal, low, medium, high, xhigh or max")
	set.BoolVar(&model.TextTools, "text-tools", false, "ask for calls as fenced text, for a model with no function calling")
	set.BoolVar(&model.NoImages, "no-images", false, "send a note in place of each image")
	set.Float64SliceVar(&price, "price", nil, "US dollars for a million tokens: INPUT,OUTPUT[,CACHED]")
	set.StringArrayVar(&headers, "header", nil, `an extra header, as "Name: value"; repeatable`)
	set.BoolVar(&replace, "replace", false, "replace the saved model of this name")
	return cmd
}

func setProvider(model *config.Model, provider string) error {
	if model.Preset == "" {
		model.Provider = cmp.Or(provider, models.Custom)
		return nil
	}
	presets := models.Presets()
	at := slices.IndexFunc(presets, func(p models.Preset) bool { return p.ID == model.Preset })
	if at < 0 || provider != "" && provider != presets[at].Provider {
		return fmt.Errorf("%q is no preset, or not one of that provider; see `loopagent models add --help`", model.Preset)
	}
	model.Provider, model.Model = presets[at].Provider, cmp.Or(model.Model, presets[at].Model)
	return nil
}

func (a *app) listModels(_ *cobra.Command, w *host.Workspace, _ []string) error {
	usage, err := w.Home.Models.UsageByModel(time.Time{})
	if err = errors.Join(w.Home.Config.Damage(), err); err != nil {
		return err
	}
	type row struct {
		Name     string `json:"name"`
		Provider string `json:"provider"`
		Current  bool   `json:"current"`
		Priority *int   `json:"priority"`
		models.Totals
	}
	saved, list := w.Home.Models.Saved(), []row{}
	table := [][]string{{"", "NAME", "PROVIDER", "MODEL", "PRIORITY", "CALLS", "ERRORS", "INPUT", "OUTPUT", "COST"}}
	for _, model := range saved.Saved {
		r := row{Name: model.Name, Provider: model.Provider, Current: model.Name == saved.Current, Priority: model.Priority}
		if at := slices.IndexFunc(usage, func(t models.Totals) bool { return t.Model == model.Name }); at >= 0 {
			r.Totals = usage[at]
		}
		r.Model = model.Model
		mark, priority, cost := "", "-", "unknown"
		if r.Current {
			mark = "*"
		}
		if r.Priority != nil {
			priority = strconv.Itoa(*r.Priority)
		}
		if r.Cost != nil {
			cost = fmt.Sprintf("$%.2f", *r.Cost)
		}
		list, table = append(list, r), append(table, []string{
			mark, r.Name, r.Provider, r.Model, priority, strconv.Itoa(r.Calls), strconv.Itoa(r.Errors),
			strconv.Itoa(r.InputTokens), strconv.Itoa(r.OutputTokens), cost,
		})
	}
	if a.json || len(list) == 0 {
		return a.report(list, "No model is saved; see `loopagent models add --help`.")
	}
	return a.printTable(table)
}

func (a *app) testModel(cmd *cobra.Command, w *host.Workspace, args []string) error {
	saved := w.Home.Models.Saved()
	name := append(args, saved.Current)[0]
	at := slices.IndexFunc(saved.Saved, func(m config.Model) bool { return m.Name == name })
	if at < 0 {
		return fmt.Errorf("no saved model is named %q; `loopagent models list` shows those there are", name)
	}
	result, err := a.supervisor.TestModel(cmd.Context(), models.Draft{Model: saved.Saved[at], Replaces: name})
	if err != nil {
		return err
	}
	detail := cmp.Or(result.Detail, fmt.Sprintf("It took %d ms. Its context window is %d tokens.", result.LatencyMs, result.Window))
	if err := a.report(result, "%s\n%s", result.Verdict.Explain(), detail); err != nil || result.Usable {
		return err
	}
	return exitError{code: exitFailed}
}
