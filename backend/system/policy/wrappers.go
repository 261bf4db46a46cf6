package policy

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wrapper describes a program that runs the rest of its arguments.
type wrapper struct {
	// valued lists the flags that take the next word; operands counts the words before the command.
	valued   string
	operands int
	// transparent is set if the command does just what it would do alone.
	transparent bool
}

func wrapperOf(name string) (wrapper, bool) {
	switch name {
	case "sudo", "doas", "pkexec", "run0":
		return wrapper{valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir"}, true
	case "env":
		return wrapper{valued: "-u -C --unset --chdir", transparent: true}, true
	case "nice", "ionice", "stdbuf":
		return wrapper{valued: "-n -c -i -o -e --adjustment", transparent: true}, true
	case "timeout":
		return wrapper{valued: "-s -k --signal --kill-after", operands: 1, transparent: true}, true
	case "command", "builtin", "exec", "busybox", "toybox":
		return wrapper{valued: "-a", transparent: true}, true
	case "nohup", "setsid", "time", "strace", "caffeinate", "unshare", "nsenter", "fakeroot", "systemd-run", "wsl":
		return wrapper{valued: "-o -f -e -t"}, true
	case "chroot", "flock", "taskset", "chrt":
		return wrapper{valued: "-w", operands: 1}, true
	case "xargs", "parallel":
		return wrapper{valued: "-I -n -P -d -a -E -L -s -j"}, true
	default:
		return wrapper{}, false
	}
}

// unwrap records what c would start. It reports whether that stands in for c; otherwise c is judged as well.
func (s *script) unwrap(c invocation, input string) bool {
	name, args := c.name(), c.words[1:]
	direct := c.words[0] == name && !c.indirect
	switch name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", "runuser", "script":
		return s.shell(c, input) && direct && !oneOf(name, "su runuser script")
	case "source", ".":
		s.inner(input, c.dir)
		return false
	case "eval", "watch", "trap", "alias":
		if name == "watch" {
			args = command(args, wrapper{valued: "-n --interval"})
		}
		text := strings.Join(args, " ")
		if name == "alias" {
			_, text, _ = strings.Cut(text, "=")
		}
		s.inner(text, c.dir)
		return false
	case "cmd", "powershell", "pwsh":
		s.inner(forwardSlashes(windowsPayload(args)), c.dir)
		return false
	case "git":
		s.gitRuns(c)
		return false
	case "find":
		s.findActions(c)
		return false
	}
	if oneOf(strings.TrimRight(name, "0123456789."), "python py node deno bun perl ruby php awk gawk") {
		s.program(strings.Join(args, " ")+"\n"+input, c.dir)
	}
	w, ok := wrapperOf(name)
	if !ok || (name == "command" && len(args) > 0 && oneOf(args[0], "-v -V")) {
		return false
	}
	if name == "time" || name == "setsid" {
		w.valued = ""
	}
	inner := invocation{words: command(args, w), dir: c.dir}
	own := args[:len(args)-len(inner.words)]
	if at := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, "-c -S --split-string") }); at >= 0 && at <= len(own) && oneOf(name, "env flock") {
		s.inner(strings.Join(args[at+1:], " "), c.dir)
		return false
	}
	if len(inner.words) == 0 {
		return false
	}
	if at := slices.IndexFunc(own, func(arg string) bool { return oneOf(arg, "-C -D --chdir") }); at >= 0 && at+1 < len(own) {
		inner.dir = join(c.dir, own[at+1])
	}
	inner.indirect = !direct || !w.transparent || slices.ContainsFunc(own, func(arg string) bool {
		variable, _, assigns := strings.Cut(arg, "=")
		return assigns && !harmlessVariable(variable)
	})
	if name == "xargs" || name == "parallel" {
		inner.words, input = fed(inner.words, strings.Fields(input)), ""
	}
	s.run(inner, input)
	return !inner.indirect
}

// gitRuns records the commands that git is told to run: for each submodule or commit, or by an alias set on the line.
func (s *script) gitRuns(c invocation) {
	args, _ := gitCommand(c.words[1:])
	if len(args) == 0 {
		return
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, "foreach run") }); at > 0 && oneOf(args[0], "submodule bisect") {
		s.inner(strings.Join(command(args[at+1:], wrapper{}), " "), c.dir)
	}
	if args[0] == "rebase" {
		s.inner(strings.Join(values(args, "-x --exec"), "\n"), c.dir)
	}
	for _, setting := range values(c.words, "-c") {
		if alias, ok := strings.CutPrefix(setting, "alias."+args[0]+"="); ok {
			s.inner(strings.TrimPrefix("git "+alias, "git !")+" "+strings.Join(args[1:], " "), c.dir)
		}
	}
}

// fed gives a command the items that xargs reads: at its end, and in place of each {}.
func fed(words, items []string) []string {
	all := slices.Clone(words)
	for _, word := range words[:min(len(words), 32)] {
		if strings.Contains(word, "{}") {
			for _, item := range items[:min(len(items), 32)] {
				all = append(all, strings.ReplaceAll(word, "{}", item))
			}
		}
	}
	return append(append(all, items...), unknown)
}

var (
	shellsOut   = regexp.MustCompile(`\b(?:system|popen|exec|execSync|run|call|check_call|check_output|Popen)\s*\(\s*(\[[^\]]*\]|'[^']*'|"[^"]*")`)
	removesTree = regexp.MustCompile(`\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree)\s*\(\s*(?:[\w.]*expanduser\()?` +
		`(?:['"]([^'"]+)['"]\)?|[\w.]*(?:home\(\)|homedir\(\)|\.home|\.HOME|\[['"]HOME['"]\]))\s*[,)]`)
)

// program records what a one-line program in another language plainly runs or removes. It goes by the look of the calls,
// and what it finds can only make the verdict stricter.
func (s *script) program(text, dir string) {
	fault := s.fault
	for _, match := range shellsOut.FindAllStringSubmatch(text, 20) {
		line := match[1][1 : len(match[1])-1]
		if match[1][0] == '[' {
			line = strings.ReplaceAll(line, ",", " ")
		}
		s.inner(line, dir)
	}
	s.fault = fault
	for _, match := range removesTree.FindAllStringSubmatch(text, 20) {
		target := match[1]
		if target == "" || target[0] == '~' {
			target = s.policy.Home + strings.TrimPrefix(target, "~")
		}
		removal := invocation{words: []string{"rm", "-r", target}, dir: dir, indirect: true}
		s.calls, s.spoken = append(s.calls, removal), append(s.spoken, removal)
	}
}

// command skips a wrapper's own arguments.
func command(args []string, w wrapper) []string {
	for operands := w.operands; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case oneOf(arg, w.valued) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(arg, "-") || strings.Index(arg, "=") > 0:
		case operands > 0:
			operands--
		default:
			return args
		}
	}
	return nil
}

// shell reads the script that a shell gets after -c or on its input, and reports whether that is all it runs.
func (s *script) shell(c invocation, input string) bool {
	args := c.words[1:]
	at := slices.IndexFunc(args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && hasFlag([]string{arg}, "c", "command")
	})
	if at < 0 {
		if input != "" {
			s.inner(input, c.dir)
		}
		return false
	}
	if _, text, joined := strings.Cut(args[at], "="); joined {
		s.inner(text, c.dir)
		return false
	}
	rest := command(args[at+1:], wrapper{valued: "-o"})
	if at+1 < len(args) && !strings.HasPrefix(args[at+1], "-") {
		rest = args[at+1:]
	}
	if len(rest) == 0 {
		return false
	}
	for i, value := range rest[1:] {
		s.vars[strconv.Itoa(i)] = value
	}
	s.inner(rest[0], c.dir)
	return at == 0 && args[0] == "-c" && !strings.Contains(rest[0], unknown)
}

func (s *script) inner(text, dir string) {
	outer := s.dir
	s.dir = dir
	s.parse(text)
	s.dir = outer
}

// findActions records the commands of find's -exec, and the removal that -delete amounts to.
func (s *script) findActions(c invocation) {
	args := c.words[1:]
	targets := append(findTargets(args), unknown)
	for i, arg := range args {
		var words []string
		switch {
		case arg == "-delete":
			words = []string{"rm"}
		case oneOf(arg, "-exec -execdir -ok -okdir"):
			words = args[i+1:]
			if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				words = words[:end]
			}
		}
		if len(words) == 0 || oneOf(words[0], "find") {
			continue
		}
		words = slices.Clone(words)
		if oneOf(invocation{words: words}.name(), "rm chmod chown") {
			words = append(words, "-R")
		}
		s.run(invocation{words: append(words, targets...), dir: c.dir, indirect: true}, "")
	}
}

// findTargets returns find's starting folders if it would take everything under them.
func findTargets(args []string) []string {
	var starts []string
	inExpression := false
	for i, arg := range args {
		switch {
		case oneOf(arg, "-name -iname -path -ipath -regex -mtime -mmin -newer -size -empty"):
			spares := i > 0 && oneOf(args[i-1], "! -not")
			if !spares && (i+1 >= len(args) || args[i+1] != "*") {
				return nil
			}
		case oneOf(arg, "-H -L -P"):
		case strings.HasPrefix(arg, "-") || arg == "(" || arg == "!":
			inExpression = true
		case !inExpression:
			starts = append(starts, arg)
		}
	}
	if len(starts) == 0 {
		return []string{"."}
	}
	return starts
}

// windowsPayload returns the command line that cmd or PowerShell is given.
func windowsPayload(args []string) string {
	for i, arg := range args {
		flag := strings.ToLower(arg)
		switch {
		case oneOf(flag, "/c /k") || (len(flag) > 1 && strings.HasPrefix("-command", flag)):
			return strings.Join(args[i+1:], " ")
		case oneOf(flag, "-e -ec -enc -encodedcommand") && i+1 < len(args):
			wide, _ := base64.StdEncoding.DecodeString(args[i+1])
			return strings.ReplaceAll(string(wide), "\x00", "")
		}
	}
	return strings.Join(command(args, wrapper{}), " ")
}

// forwardSlashes respells a Windows command line so that a POSIX parser sees its paths.
func forwardSlashes(text string) string {
	return strings.NewReplacer(`\`, "/", "$env:", "%", "$Env:", "%", "$ENV:", "%", "^", "").Replace(text)
}
