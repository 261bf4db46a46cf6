package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/skill"
)

func (a *app) skillsCommand() *cobra.Command {
	turn := func(verb, state string) *cobra.Command {
		return a.simple(verb+" NAME", "Switch a skill "+state, func(_ *cobra.Command, w *host.Workspace, args []string) error {
			if err := a.supervisor.SwitchSkill(w, args[0], state == "on"); err != nil {
				return err
			}
			return a.report(map[string]any{"name": args[0], "enabled": state == "on"}, "%s is switched %s.", args[0], state)
		})
	}
	return group("skills", "List, import, export and run skills",
		a.simple("list", "List the skills, and those that could not load", a.listSkills),
		a.simple("import ZIP", "Install every skill in an archive, for all workspaces", a.importSkills),
		a.simple("export NAME ZIP", "Write a skill's folder to an archive", a.exportSkill),
		a.runSkillCommand(), turn("enable", "on"), turn("disable", "off"),
	)
}

func (a *app) listSkills(_ *cobra.Command, w *host.Workspace, _ []string) error {
	skills := w.Main.Skills.List()
	if a.json {
		return a.printJSON(skills)
	}
	rows := [][]string{{"NAME", "SCOPE", "MODE", "DESCRIPTION"}}
	var broken strings.Builder
	for _, s := range skills {
		if s.Error != "" {
			fmt.Fprintf(&broken, "\nSkipped %s: %s\n", s.Path, s.Error)
			continue
		}
		if !s.Enabled {
			s.Name += " (off)"
		}
		rows = append(rows, []string{s.Name, string(s.Scope), string(s.Mode), s.Description})
	}
	defer a.printf("%s", broken.String())
	return a.printTable(rows)
}

func (a *app) importSkills(cmd *cobra.Command, w *host.Workspace, args []string) error {
	results, err := a.supervisor.ImportSkills(cmd.Context(), w, args[0])
	if err != nil {
		return failure(err)
	}
	var lines []string
	for _, result := range results {
		if result.Error != "" {
			lines = append(lines, "Skipped "+result.Name+": "+result.Error)
			continue
		}
		lines = append(lines, "Installed "+result.Name+" in "+result.Path)
		if !result.Precedence.IsZero() {
			lines = append(lines, "  "+result.Precedence.Text)
		}
		if result.Replaced != "" {
			lines = append(lines, "  The one it replaces is kept in "+result.Replaced)
		}
	}
	return a.report(results, "%s", strings.Join(lines, "\n"))
}

func (a *app) exportSkill(_ *cobra.Command, w *host.Workspace, args []string) error {
	found, err := w.Main.Skills.Find(args[0])
	if err != nil {
		return err
	}
	if found.Error != "" {
		return fmt.Errorf("%s cannot load: %s", found.Path, found.Error)
	}
	leftOut, err := a.supervisor.ExportSkill(w, found.Path, args[1])
	if err != nil {
		return failure(err)
	}
	note := ""
	if len(leftOut) > 0 {
		note = " Left out, as secrets or links: " + strings.Join(leftOut, ", ")
	}
	return a.report(map[string]any{"name": found.Name, "path": args[1], "leftOut": append([]string{}, leftOut...)},
		"Wrote %s.%s", args[1], note)
}

func (a *app) runSkillCommand() *cobra.Command {
	var pairs []string
	var flags *runFlags
	cmd := a.simple("run NAME", "Run a config, code or mcp skill, and print its result", func(_ *cobra.Command, w *host.Workspace, args []string) error {
		inputs, err := readInputs(pairs)
		if err != nil {
			return err
		}
		if found, _ := w.Main.Skills.Find(args[0]); found.Mode == skill.Instructions {
			return fmt.Errorf("%s holds instructions for a model, so it cannot run by itself; name it in the goal of `loopagent run`", found.Name)
		}
		spec := supervisor.Spec{Skill: &supervisor.SkillCall{Name: args[0], Inputs: inputs}, Continue: flags.continued}
		if spec.Options, err = flags.options(a.attended); err != nil {
			return err
		}
		return a.drive(a.watchSkill(), func(context.Context) (run.Summary, error) { return a.supervisor.Start(w, spec) })
	})
	flags = addRunFlags(cmd)
	cmd.Flags().StringArrayVar(&pairs, "input", nil, "an input, as NAME=VALUE; repeatable")
	return cmd
}

func readInputs(pairs []string) (map[string]any, error) {
	inputs := map[string]any{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--input takes NAME=VALUE, not %q", pair)
		}
		inputs[name] = value
	}
	return inputs, nil
}

// watchSkill prints the result alone to standard output, so that it can be piped, and the progress to standard error.
func (a *app) watchSkill() func(supervisor.Update) {
	if a.json {
		return a.watch()
	}
	aside := *a
	aside.out = a.err
	show := aside.watch()
	return func(update supervisor.Update) {
		show(update)
		if update.Event == nil {
			return
		}
		if result, ok := update.Event.Body.(event.ToolFinished); ok && result.OK && result.Parent == "" {
			a.printf("%s\n", strings.TrimRight(result.Output, "\n"))
		}
	}
}
