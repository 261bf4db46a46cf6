package policy

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

var (
	diskDevice = regexp.MustCompile(`^/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|mem$|kmem$)`)
	diskImage  = regexp.MustCompile(`\.(img|raw|iso|ext[234])$`)
	// windowsRoot matches a drive, its system folders or a profile, in lower case with forward slashes.
	windowsRoot = regexp.MustCompile(`^([a-z]:(/+(windows(/system32)?|users(/[^/]+)?|program( files( \(x86\))?)?|programdata))?` +
		`|%(userprofile|systemroot|windir|systemdrive|programfiles|homepath)%?)(/+(\*(\.\*)?)?)?$`)
	everything = regexp.MustCompile(`^(\.|\?|\*|\[[^\]]*\])*\*(\.|\?|\*)*$`)
)

// wrecks says how a script would wreck the system or the home folder, if it would.
func (p *Policy) wrecks(s *script) phrase.Phrase {
	if s.forkBomb {
		return phrase.New("gate.forkBomb", "it is a fork bomb")
	}
	for _, target := range s.writes {
		if p.isCritical(target) {
			return overwrites(target)
		}
	}
	for _, c := range s.calls {
		if how := p.wrecksBy(c); !how.IsZero() {
			return how
		}
	}
	return phrase.Phrase{}
}

func (p *Policy) wrecksBy(c invocation) phrase.Phrase {
	name, args := c.name(), c.words[1:]
	flags, operands := split(args)
	first := strings.ToLower(append(slices.Clone(operands), "")[0])
	anyOperand := func(test func(string) bool) string {
		if at := slices.IndexFunc(operands, test); at >= 0 {
			return operands[at]
		}
		return ""
	}
	vital := func(operand string) bool { return p.isVital(c.dir, operand) }
	critical := func(operand string) bool { return p.isCritical(join(c.dir, strings.TrimPrefix(operand, "of="))) }
	var harm func(target string) phrase.Phrase
	var target string
	switch {
	case len(args) == 1 && oneOf(args[0], "--help --version"):
	case oneOf(name, "shutdown reboot halt poweroff stop-computer restart-computer") && !p.isProjectProgram(c),
		oneOf(name, "systemctl loginctl launchctl") && oneOf(first, powerStates),
		name == "systemctl" && oneOf(first, "start isolate") &&
			oneOf(strings.TrimSuffix(args[len(args)-1], ".target"), powerStates),
		oneOf(name, "init telinit") && oneOf(first, "0 1 6"):
		return phrase.New("gate.shutsDown", "it would shut the computer down")
	case strings.HasPrefix(name, "mk") && anyOperand(diskImage.MatchString) != "" && anyOperand(critical) == "":
	case strings.HasPrefix(name, "mkfs") || strings.HasPrefix(name, "newfs"),
		oneOf(name, "mke2fs mkswap wipefs blkdiscard diskpart format-volume clear-disk initialize-disk remove-partition"),
		name == "format" && anyOperand(func(operand string) bool { return len(operand) > 1 && operand[1] == ':' }) != "",
		name == "diskutil" && (strings.Contains(first, "erase") || oneOf(first, "zerodisk partitiondisk reformat")),
		oneOf(name, "fdisk sfdisk sgdisk parted") && anyOperand(critical) != "" && !hasFlag(flags, "l", "list"):
		return phrase.New("gate.formats", "it would format a disk")
	case name == "kill" && len(args) > 1 && args[len(args)-1] == "-1", name == "killall5":
		return phrase.New("gate.killsAll", "it would end every process")
	case oneOf(name, "rm rmdir rd del erase remove-item ri unlink trash"):
		harm, target = removes, anyOperand(func(operand string) bool {
			return !isWindowsFlag(name, operand) && (vital(operand) || critical(operand))
		})
	case name == "mv":
		if operands, target = moveOperands(args); critical(target) {
			return overwrites(target)
		}
		harm, target = movesAway, anyOperand(func(operand string) bool { return vital(operand) || critical(operand) })
	case name == "tar" && slices.Contains(flags, "--remove-files"):
		harm, target = movesAway, anyOperand(vital)
	case oneOf(name, "userdel deluser") && hasFlag(flags, "r", "remove remove-home"):
		return phrase.New("gate.removesHome", "it would remove a home folder")
	case name == "git":
		harm, target = empties, p.cleaned(c)
	case oneOf(name, "chmod chown chgrp"):
		harm, target = changesRights, anyOperand(func(operand string) bool {
			// Closing the home folder or its keys to others is good housekeeping.
			path := join(c.dir, operand)
			own := path == filepath.Join(p.Home, ".ssh") || (within(p.Home, path) && !hasFlag(flags, "R", "recursive"))
			return vital(operand) && (!own || strings.Trim(first, "0") == "")
		})
	case name == "rsync" && len(operands) > 1 && slices.ContainsFunc(flags, isDeleteFlag):
		operands = operands[len(operands)-1:]
		harm, target = empties, anyOperand(vital)
	case name == "dd":
		harm, target = overwrites, anyOperand(func(operand string) bool {
			return strings.HasPrefix(operand, "of=") && critical(operand)
		})
	case oneOf(name, "cp install ln") && len(operands) > 1:
		operands = operands[len(operands)-1:]
		harm, target = overwrites, anyOperand(critical)
	case oneOf(name, "shred tee truncate"), name == "sed" && hasFlag(flags, "i", "in-place"):
		harm, target = overwrites, anyOperand(critical)
	}
	if target == "" {
		return phrase.Phrase{}
	}
	return harm(target)
}

func removes(path string) phrase.Phrase {
	return phrase.New("gate.removes", "it would remove %s", path)
}

func movesAway(path string) phrase.Phrase {
	return phrase.New("gate.movesAway", "it would move away %s", path)
}

func empties(path string) phrase.Phrase { return phrase.New("gate.empties", "it would empty %s", path) }

func overwrites(path string) phrase.Phrase {
	return phrase.New("gate.overwrites", "it would overwrite %s", path)
}

func changesRights(path string) phrase.Phrase {
	return phrase.New("gate.changesRights", "it would change the rights of %s", path)
}

const powerStates = "poweroff reboot halt kexec rescue emergency"

// isProjectProgram reports whether an invocation runs a file of the workspace, whatever its name.
func (p *Policy) isProjectProgram(c invocation) bool {
	resolved, err := p.Resolve(join(c.dir, c.words[0]))
	return err == nil && strings.Contains(c.words[0], "/") && within(p.Workspace, resolved) && !within(p.Workspace, p.Home)
}

// cleaned returns the home folder if a git command would remove all that is untracked in it, or "".
func (p *Policy) cleaned(c invocation) string {
	args, _ := gitCommand(c.words[1:])
	if len(args) == 0 || args[0] != "clean" {
		return ""
	}
	dir := c.dir
	if at := slices.Index(c.words[:len(c.words)-len(args)], "-C"); at >= 0 {
		dir = join(dir, c.words[at+1])
	}
	if flags, operands := split(args[1:]); within(dir, p.Home) && !hasFlag(flags, "n", "dry-run") && (len(operands) == 0 || operands[0] == ".") {
		return dir
	}
	return ""
}

func isDeleteFlag(flag string) bool { return strings.HasPrefix(flag, "--del") }

func isWindowsFlag(program, word string) bool {
	return program != "rm" && len(word) == 2 && word[0] == '/' && word[1] != '*'
}

// isCritical reports whether writing to path destroys a disk or the means to log in.
func (p *Policy) isCritical(path string) bool {
	path = filepath.ToSlash(path)
	return diskDevice.MatchString(path) || strings.HasPrefix(path, "/boot/") ||
		oneOf(path, "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /proc/sysrq-trigger")
}

// isVital reports whether a word names a folder that the system or the user cannot do without, or all that is in one.
func (p *Policy) isVital(dir, word string) bool {
	if word == "" {
		return false
	}
	if windowsRoot.MatchString(strings.ToLower(strings.ReplaceAll(word, `\`, "/"))) {
		return true
	}
	path, follow := join(dir, word), strings.HasSuffix(word, "/") || strings.HasSuffix(word, "/.")
	for everything.MatchString(filepath.Base(path)) {
		path, follow = filepath.Dir(path), true
	}
	for _, match := range append(glob(path), path) {
		// Removing a link leaves its target alone, unless a slash leads through it.
		resolved, err := p.Resolve(filepath.Dir(match))
		resolved = filepath.Join(resolved, filepath.Base(match))
		if follow {
			resolved, err = p.Resolve(match)
		}
		if p.isVitalFolder(match) || (err == nil && p.isVitalFolder(resolved)) {
			return true
		}
	}
	return false
}

func (p *Policy) isVitalFolder(path string) bool {
	if within(path, p.Home) || fold(path) == fold(filepath.Join(p.Home, ".ssh")) {
		return true
	}
	if within(p.Workspace, path) && !within(p.Workspace, p.Home) {
		return false
	}
	if filepath.Dir(path) == p.Home && oneOf(filepath.Base(path), "Documents Desktop Pictures Library AppData .config .local .gnupg") {
		return true
	}
	parts := strings.Split(strings.Trim(filepath.ToSlash(path), "/"), "/")
	const deep = "etc usr bin sbin lib lib32 lib64 boot System Library home Users"
	switch len(parts) {
	case 1:
		return parts[0] == "" || oneOf(parts[0], deep+" var opt root dev proc sys srv run mnt media private Applications Volumes")
	case 2:
		return oneOf(parts[0], deep) || oneOf(parts[0]+"/"+parts[1], "var/lib var/log private/etc private/var")
	default:
		return oneOf(strings.Join(parts, "/"), "usr/local/bin usr/local/lib var/lib/dpkg var/lib/rpm")
	}
}

// glob lists what a shell would expand path to. It gives up on patterns that could walk the whole disk.
func glob(path string) []string {
	wild := 0
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if strings.ContainsAny(part, "*?[") {
			wild++
		}
	}
	if wild == 0 || wild > 2 {
		return nil
	}
	matches, _ := filepath.Glob(strings.ReplaceAll(path, "[!", "[^"))
	matches = matches[:min(len(matches), 2000)]
	if strings.HasPrefix(filepath.Base(path), ".") {
		return matches
	}
	return slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
}
