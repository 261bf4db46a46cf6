package proc

import "fmt"

// seatbeltBase also closes the ways to have the system start a program outside: open, osascript and launchctl.
const seatbeltBase = `(version 1) (allow default) (deny file-write*)
(deny lsopen) (deny appleevent-send) (deny job-creation)
(deny process-exec (literal "/bin/launchctl"))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|dtracehelper|fd/[0-9]+)$")
  (regex #"^/private/var/folders/[^/]+/[^/]+/[CT]/"))`

// seatbelt returns the arguments of macOS's sandbox-exec. Paths are parameters, so that no name can change the profile.
func (w *walls) seatbelt() (args []string) {
	profile := seatbeltBase
	rule := func(text string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprintf("P%d", len(args)/2)
			args = append(args, "-D", name+"="+path)
			profile += fmt.Sprintf("\n(%s (subpath (param %q)))", text, name)
		}
	}
	rule("allow file-write*", w.writable)
	rule("deny file-read-data", w.unreadable)
	rule("allow file-read-data", w.readable)
	if w.offline {
		profile += "\n(deny network-outbound (remote ip)) (deny network-bind (local ip))"
	}
	return append(args, "-p", profile)
}
