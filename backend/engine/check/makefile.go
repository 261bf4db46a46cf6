package check

import (
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	makeInclude  = lazy.Compile(`(?m)^-?include[ \t]+(.+)$`)
	makeVariable = lazy.Compile(`(?m)^(?:export[ \t]+)?(\w+)[ \t]*[:?]*=[ \t]*(.*)$`)
	makeDefault  = lazy.Compile(`(?m)^\.DEFAULT_GOAL[ \t]*[:?]*=[ \t]*(\S+)`)
	makeRule     = lazy.Compile(`^([^\s:=#][^:=]*)::?([^=;][^;]*)?(?:;(.*))?$`)
)

type rule struct{ targets, needs, recipe []string }

// mayMake errs towards yes for a pattern or a name that only make could work out.
func (r rule) mayMake(goal string) bool {
	return strings.Contains(goal, "$") || slices.ContainsFunc(r.targets, func(target string) bool { return target == goal || strings.ContainsAny(target, "%$") })
}

// makeGoals picks the goals among make's arguments.
func makeGoals(args []string) (goals []string) {
	for i, arg := range args {
		valued := i > 0 && (args[i-1] == "-C" || args[i-1] == "-f")
		if !valued && !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && strings.Trim(arg, "0123456789") != "" {
			goals = append(goals, arg)
		}
	}
	return goals
}

// makefile notes a Makefile, what it includes, and the scripts in the recipes that lead to the goals.
func (f *scriptFinder) makefile(dir, named string, goals []string) {
	key := strings.Join(append([]string{dir, named}, goals...), " ")
	if f.made[key] || len(f.made) > 200 {
		return
	}
	f.made[key] = true
	text := expandMake(f.included(dir, []string{named, "GNUmakefile", "makefile", "Makefile"}, map[string]bool{}))
	rules := makeRules(text)
	if match := makeDefault.FindStringSubmatch(text); len(goals) == 0 && match != nil {
		goals = match[1:]
	}
	if at := slices.IndexFunc(rules, func(r rule) bool { return !strings.HasPrefix(r.targets[0], ".") }); len(goals) == 0 && at >= 0 {
		goals = rules[at].targets
	}
	reached := map[int]bool{}
	for goals = slices.Clone(goals); len(goals) > 0; goals = goals[1:] {
		for i, r := range rules {
			if !reached[i] && r.mayMake(goals[0]) {
				reached[i], goals = true, append(goals, r.needs...)
			}
		}
	}
	for i, r := range rules {
		reach := namedLikeTests
		if reached[i] {
			reach = shellScripts
		}
		for _, line := range r.recipe {
			f.commands(strings.TrimLeft(line, "\t @-+"), text, dir, reach)
		}
	}
}

// included notes Makefiles, and returns their text with that of all they include.
func (f *scriptFinder) included(dir string, names []string, seen map[string]bool) (all string) {
	for _, name := range names {
		abs := absolute(dir, name)
		if seen[abs] || !isFile(abs) {
			continue
		}
		seen[abs] = true
		f.add(abs)
		text := strings.ReplaceAll(textOf(abs), "\\\n", " ")
		all += text + "\n"
		for _, match := range makeInclude.FindAllStringSubmatch(text, -1) {
			all += f.included(dir, strings.Fields(match[1]), seen)
		}
	}
	return all
}

// expandMake fills in plain variables, two levels deep. One that calls a function is left alone.
func expandMake(text string) string {
	var pairs []string
	for _, match := range makeVariable.FindAllStringSubmatch(text, -1) {
		if value := strings.TrimSpace(match[2]); len(value) < 200 && !strings.Contains(value, "$(shell") {
			pairs = append(pairs, "$("+match[1]+")", value, "${"+match[1]+"}", value)
		}
	}
	fill := strings.NewReplacer(append(pairs, "$(MAKE)", "make", "$(SHELL)", "sh", "$(PYTHON)", "python", "$(CURDIR)", ".")...)
	return strings.ReplaceAll(fill.Replace(fill.Replace(text)), "$$", "$")
}

func makeRules(text string) (rules []rule) {
	for line := range strings.SplitSeq(text, "\n") {
		if match := makeRule.FindStringSubmatch(line); match != nil && len(strings.Fields(match[1])) > 0 {
			rules = append(rules, rule{
				targets: strings.Fields(match[1]), needs: strings.Fields(match[2]), recipe: []string{match[3]},
			})
		} else if strings.HasPrefix(line, "\t") && len(rules) > 0 {
			last := &rules[len(rules)-1]
			last.recipe = append(last.recipe, line)
		}
	}
	return rules
}
