package proc

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	// refusal is the system's own word for what a sandbox refuses. Java gives none when it cannot make a folder.
	refusal = regexp.MustCompile(`(?i)permission ?denied|operation not permitted|\bEACCES\b|\bEPERM\b|AccessDenied|` +
		`not writable|read-?only database|(could not|cannot|failed to|unable to) create (\w+ )*(directory|repository)`)
	// bareRefusal stands on a line of its own, below the one that names the path.
	bareRefusal = regexp.MustCompile(`(?i)^\W*(caused by:|cause:|error:)?\s*(permission denied|operation not permitted)( \(os error \d+\))?\W*$`)
	// warning starts a line about something that the program did without.
	warning     = regexp.MustCompile(`(?i)^\W*(\w+ )?warn(ing)?\b`)
	fieldBreak  = regexp.MustCompile("['\"`‘’“”]|: | \\(|, ")
	pathStart   = regexp.MustCompile(`(?:^|[\s=\[])((?:\.\.)?/.*)`)
	networkCall = regexp.MustCompile(`(?i)socket|connect|dial |listen|bind|urlopen|\[Errno 1?3?\] [a-z ]+$`)
	needsRights = regexp.MustCompile(`"no new privileges" flag|sudo: (effective uid is not 0|.* must be owned by uid 0)|/sudo: Operation not permitted`)
	needsSigner = regexp.MustCompile(`gpg failed to sign|gpg: signing failed`)
	// notCheckedOut names a file from the repository's top, wherever git runs.
	notCheckedOut = regexp.MustCompile(`(?m)unable to (?:unlink(?: old)?|create file) '?(.*?)'?: (?:Permission denied|Operation not permitted)`)
	needsKey      = regexp.MustCompile(`Permission denied \(publickey|Load key .*: Permission denied|Unable to locate credentials|` +
		`could not read Username|No private key found`)
)

// Guarded reports whether the job is in a sandbox that was asked to close files to reading.
func (j *Job) Guarded() bool { return j.walls != nil && j.walls.guarded }

// Refused returns the hooks and settings of git that the job changed, and that were put back when it was done.
func (j *Job) Refused() []string {
	<-j.done
	return j.refused
}

// Obstacle says what the sandbox kept the job from doing, as far as its output shows, or "" if nothing. The system
// does not tell, so a refusal counts if it names a path that only the sandbox closes. unreached is set if it failed
// to reach a server.
func (j *Job) Obstacle(output string, unreached bool) string {
	w := j.walls
	switch {
	case w == nil:
		return ""
	case w.offline && unreached:
		return "using the network, which is off"
	case needsRights.MatchString(output):
		return "gaining rights, as sudo does"
	case needsSigner.MatchString(output):
		return "using the signing key"
	case len(w.unreadable) > 0 && needsKey.MatchString(output):
		return "reading private keys and credentials"
	}
	for _, match := range notCheckedOut.FindAllStringSubmatch(output, -1) {
		if w.above != "" && !withinAny(w.writable, pathFrom(w.above, match[1])) {
			return "changing the repository's files outside the workspace, so git's work is half done: see git status. " +
				"Git can change them in a command that runs nothing else"
		}
	}
	lines := strings.Split(output, "\n")
	for i, line := range slices.Backward(lines) {
		if len(line) > 4096 || !refusal.MatchString(line) || warning.MatchString(line) {
			continue
		}
		if w.offline && networkCall.MatchString(line) {
			return "using the network, which is off"
		}
		if bareRefusal.MatchString(line) {
			line = strings.Join(lines[max(0, i-3):i], ": ")
		}
		if closed := w.closedIn(line); closed != "" {
			return closed
		}
	}
	return ""
}

func (w *walls) closedIn(line string) string {
	var written, relative []string
	for _, field := range fieldBreak.Split(line, -1) {
		if match := pathStart.FindStringSubmatch(field); match != nil {
			written = append(written, match[1])
		} else if field != "" {
			relative = append(relative, field)
		}
	}
	written = slices.DeleteFunc(written, func(path string) bool { return strings.HasPrefix(line, path+": ") && isProgram(path) })
	if len(written) == 0 {
		slices.Reverse(relative)
		written = slices.DeleteFunc(relative, func(field string) bool { return refusal.MatchString(field) || strings.TrimSpace(field) == "" })
	}
	for _, name := range written {
		for _, dir := range w.dirs {
			switch path := pathFrom(dir, name); {
			case withinAny(w.unreadable, path):
				return "reading " + path
			case !withinAny(w.writable, path) && mayWrite(path):
				return "writing to " + path
			}
		}
	}
	return ""
}

// isProgram tells the name with which a shell starts its complaint from the path that it is about.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
