package policy

import (
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

func (p *Policy) judgeCommand(verdict *Verdict, mode Mode, effects Effects, secrets *secrets) {
	s := p.read(effects.Command, effects.Dir)
	mayChange := slices.ContainsFunc(s.calls, func(c invocation) bool { return !readOnly(c) })
	readOnlyCalls := !s.opaque && s.fault.IsZero() && !mayChange
	verdict.ReadOnly = verdict.ReadOnly && readOnlyCalls && len(s.writes) == 0 && !effects.Input
	onlyReadsOr := func(also func(invocation) bool) bool {
		return effects.Sandboxed && !effects.Input && !s.opaque && s.fault.IsZero() && len(s.writes) == 0 &&
			!slices.ContainsFunc(s.calls, func(c invocation) bool { return !readOnly(c) && !queries(c) && !also(c) })
	}
	verdict.Inspects = mayChange && onlyReadsOr(examines)
	verdict.MovesTree = !effects.Input && s.movesTree()
	for _, c := range s.calls {
		verdict.RunsGit = verdict.RunsGit || (c.name() == "git" && !readOnly(c))
		if !slices.Contains(verdict.Visits, c.dir) {
			verdict.Visits = append(verdict.Visits, c.dir)
		}
	}
	for _, reading := range []*script{s, p.read(forwardSlashes(effects.Command), effects.Dir)} {
		if how := p.wrecks(reading); !how.IsZero() {
			verdict.raise(Deny, how)
		}
	}
	if rule := s.restriction(p.DenyCommands); rule != "" {
		verdict.raise(Deny, phrase.New("gate.ruleDenies", "your rule %q denies it", rule))
	}
	if rule := s.restriction(p.AskCommands); rule != "" && !effects.Granted {
		verdict.raise(Ask, phrase.New("gate.ruleAsks", "your rule %q asks first", rule))
	}
	if slices.ContainsFunc(s.calls, rulesLoops) {
		verdict.raise(Deny, phrase.New("gate.rulesLoops", "only you can make, change or fire a loop"))
	}
	if slices.ContainsFunc(s.calls, grantsTrust) {
		verdict.raise(Deny, phrase.New("gate.grantsTrust", "only you can trust a folder or accept its settings"))
	}
	if effects.Granted {
		verdict.raise(Allow, phrase.New("gate.chosenCheck", "you chose it as a check"))
		return
	}
	if effects.Unconfined {
		verdict.raise(Ask, phrase.New("gate.unconfined", "it would run outside the sandbox"))
	}
	p.judgeNames(verdict, mode, s, secrets)
	p.judgeSweeps(verdict, s)
	verdict.MovesIn = p.movesIn(s)
	switch {
	case mode == ModeAuto && (s.fault.IsZero() || effects.Input) && !verdict.ReadOnly:
		p.judgeAuto(verdict, s)
	case effects.Input:
		verdict.raise(unlessAll(mode, phrase.New("gate.types", "it types into a running program")))
	case !s.fault.IsZero():
		verdict.Unparsed = s.fault.Text
		verdict.raise(Ask, phrase.New("gate.unparsed", "it could not be parsed: %s", s.fault))
	case verdict.ReadOnly:
		verdict.raise(Allow, phrase.New("gate.onlyReads", "it only reads"))
	case mode != ModeAll && onlyReadsOr(queries):
		verdict.ReadOnly = true
		verdict.raise(Allow, phrase.New("gate.onlyReads", "it only reads"))
	default:
		p.judgeChanges(verdict, mode, s, secrets)
	}
}

// judgeNames looks at every file that the command names.
func (p *Policy) judgeNames(verdict *Verdict, mode Mode, s *script, secrets *secrets) {
	made := s.made()
	// In mode auto a program is taken to write to .git only if changing files is its job.
	judge := func(given string, changes, surely bool) {
		for _, name := range append(glob(given), given) {
			resolved, err := p.Resolve(name)
			if err != nil {
				resolved = name
			}
			path := Path{Given: name, Resolved: resolved}
			if rule := p.denial(resolved, name); rule != "" {
				verdict.raise(Deny, phrase.New("gate.ruleDeniesNamed", "your rule %q denies a path that it names", rule))
			}
			decision, why := p.judgeRead(ModeAll, path, secrets)
			if decision == Deny && p.isData(resolved) && changes {
				verdict.raise(Deny, why)
			} else if decision == Deny && mode != ModeAll && (!made[name] || !secrets.isNew(path)) {
				verdict.raise(Ask, namesSecret())
			}
			if changes && mode != ModeAll && (surely || mode != ModeAuto) && p.isControl(resolved) {
				verdict.raise(Ask, phrase.New("gate.mayWriteControl",
					"it may write to .git or .loopagent, which decide what runs here"))
			}
		}
	}
	for _, path := range s.reads {
		judge(path, false, false)
	}
	for _, path := range s.writes {
		judge(path, true, true)
	}
	for _, c := range s.calls {
		changes := !readOnly(invocation{words: c.words})
		text := s.textArgument(c)
		if s.onlyPrints(c) {
			continue
		}
		for i, word := range c.words[1:min(len(c.words), 200)] {
			if i == text || (c.name() == "rg" && oneOf(c.words[i], "-t -T --type --type-not")) {
				continue
			}
			if oneOf(c.name(), "grep egrep fgrep diff tar rsync") && (strings.HasPrefix(word, "--exclude=") ||
				strings.HasPrefix(word, "--exclude-dir=") || c.words[i] == "--exclude-dir") {
				continue // it names what it will not read
			}
			// The name may follow a flag or a revision: --env-file=.env, -d @.env, HEAD:.env.
			for _, name := range slices.Compact([]string{word, word[strings.LastIndexAny(word, "=:@")+1:]}) {
				if name != "" && len(name) < 1024 {
					judge(join(c.dir, name), changes, changesFiles(c.name()))
				}
			}
		}
		if mode != ModeAll && readsFolders(c) && slices.ContainsFunc(searchedFolders(c), func(folder string) bool {
			return secrets.holds(folder, p.sweepOf(c, false))
		}) {
			verdict.raise(Ask, phrase.New("gate.readsSecrets", "it would read a folder that holds secrets"))
		}
	}
}

// made returns the paths that a line plainly creates, as `cp .env.example .env` does. A new file holds no secret yet.
func (s *script) made() map[string]bool {
	paths := slices.Clone(s.writes)
	for _, c := range s.calls {
		_, operands := split(c.words[1:])
		makes := oneOf(c.name(), "cp touch virtualenv") || (oneOf(c.family(), "python uv") && slices.Contains(operands, "venv"))
		if makes && len(operands) > 0 && c.plain() {
			paths = append(paths, join(c.dir, operands[len(operands)-1]))
		}
	}
	made := map[string]bool{}
	for _, path := range paths {
		made[path] = !s.expands && !strings.ContainsAny(path, unknown+"*?[")
	}
	return made
}

// onlyPrints reports whether an invocation's arguments are text that no other part of the line takes for files.
func (s *script) onlyPrints(c invocation) bool {
	return oneOf(c.name(), "echo printf") && !s.expands && !strings.ContainsAny(strings.Join(c.words, ""), "*?[") &&
		!slices.ContainsFunc(s.calls, func(other invocation) bool { return !readOnly(other) && !changesFiles(other.name()) })
}

// textArgument returns the index of the argument that is surely no file: a search's pattern or a commit's message.
// It is -1 if there is none.
func (s *script) textArgument(c invocation) int {
	args := c.words[1:]
	flags, _ := split(args)
	at := -1
	switch {
	case s.expands || c.indirect || slices.Contains(args, "--") || slices.Contains(args, "-"): // a word may not be what it seems
	case oneOf(c.name(), "grep egrep fgrep rg") && !hasFlag(flags, "ef", "regexp file files"):
		at = slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if at > 0 && strings.HasPrefix(args[at-1], "--") && !strings.Contains(args[at-1], "=") {
			return -1 // it may be that flag's value
		}
	case c.name() == "git" && len(args) > 0 && args[0] == "commit":
		if flag := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, "-m -am --message") }); flag >= 0 {
			at = flag + 1
		}
	}
	if at < 0 || at >= len(args) || strings.ContainsAny(args[at], "*?[") { // the shell may make files of it
		return -1
	}
	return at
}

// grantsTrust reports whether an invocation asks this very program to loosen the rules.
func grantsTrust(c invocation) bool {
	return oneOf(c.name(), "loopagent loopagent-cli") &&
		slices.ContainsFunc(c.words, func(word string) bool { return oneOf(word, "trust accept adopt") })
}

// judgeChanges handles a command that may change something: each part must be read-only or have a remembered prefix.
func (p *Policy) judgeChanges(verdict *Verdict, mode Mode, s *script, secrets *secrets) {
	for _, target := range s.writes {
		resolved, err := p.Resolve(target)
		decision, _ := p.judgeWrite(mode, Path{Given: target, Resolved: resolved}, secrets)
		if err != nil || decision != Allow || strings.Contains(target, unknown) {
			verdict.raise(unlessAll(mode, phrase.New("gate.writesFile", "it writes to a file")))
		}
	}
	if s.opaque {
		verdict.raise(unlessAll(mode, phrase.New("gate.opaque", "it sets variables or defines functions")))
	}
	var prefixes []string
	for _, c := range s.calls {
		switch {
		case readOnly(c):
		case discardsWork(c):
			verdict.raise(unlessAll(mode, discards()))
		case c.indirect || strings.Contains(strings.Join(c.words, ""), unknown):
			verdict.raise(unlessAll(mode, phrase.New("gate.indirect", "what it runs cannot be told from its words")))
		case !p.allows(c):
			prefixes = append(prefixes, prefixOf(c))
		}
	}
	if len(prefixes) == 0 && len(s.writes) > 0 {
		verdict.raise(unlessAll(mode, phrase.New("gate.writesFile", "it writes to a file")))
	}
	if len(prefixes) == 0 {
		verdict.raise(Allow, phrase.New("gate.allowedPrefix", "you allowed commands that start this way"))
		return
	}
	if mode != ModeAll && verdict.Decision == Allow && !slices.Contains(prefixes, "") {
		verdict.Prefixes = slices.Compact(slices.Sorted(slices.Values(prefixes)))
	}
	verdict.raise(unlessAll(mode, phrase.New("gate.mayChange", "it may change things")))
}

// prefixOf returns the words worth remembering of an invocation, or "" if any prefix of it would allow arbitrary code.
func prefixOf(c invocation) string {
	name, count := strings.TrimRight(c.name(), "0123456789."), 1
	if _, wraps := wrapperOf(name); wraps || oneOf(name, "eval source awk sed find trap alias watch su cmd ssh") || name == "" {
		return ""
	}
	if oneOf(name, "git go cargo npm npx pnpm yarn bun deno pip uv uvx poetry docker kubectl dotnet gh brew apt apt-get bundle "+
		"python py node ruby perl php java sh bash zsh pwsh powershell") {
		count = 2
	}
	if len(c.words) > 1 && count == 2 && oneOf(c.words[1], "run exec dlx tool compose -m") {
		count = 3
	}
	if len(c.words) > 1 && oneOf(name, "make mvn gradle gradlew mvnw") && !strings.HasPrefix(c.words[1], "-") {
		count = 2
	}
	if len(c.words) < count || (count > 1 && strings.HasPrefix(c.words[count-1], "-")) {
		return ""
	}
	prefix := strings.Join(c.words[:count], " ")
	if len(strings.Fields(prefix)) != count {
		return ""
	}
	return prefix
}
