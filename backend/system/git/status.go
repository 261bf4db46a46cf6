package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
)

// The modes of what git keeps.
const (
	modeAbsent     = "000000"
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// object is what a commit or the index has at a path. The zero value is nothing.
type object struct{ mode, id string }

func objectOf(mode, id string) object {
	if mode == modeAbsent {
		return object{}
	}
	return object{mode, id}
}

func (o object) isFile() bool { return o.mode == modeFile || o.mode == modeExecutable }

// State says how a file differs. It is empty if it does not.
type State string

// The states.
const (
	Added      State = "added"
	Modified   State = "modified"
	Deleted    State = "deleted"
	Renamed    State = "renamed"
	Untracked  State = "untracked"
	Conflicted State = "conflicted"
)

func stateOf(letter byte) State {
	return map[byte]State{'A': Added, 'C': Added, 'M': Modified, 'T': Modified, 'D': Deleted, 'R': Renamed}[letter]
}

// Entry is a path that differs between the last commit and the index (Staged), or the index and the disk (Unstaged).
type Entry struct {
	// From is the old path of a staged rename.
	Path, From       string
	Staged, Unstaged State
	Submodule        bool

	head, index object
}

// Status is the state of a repository.
type Status struct {
	// Branch is empty if HEAD is detached, and Head if there is no commit yet.
	Branch, Head, Upstream string
	Ahead, Behind          int
	// Published is set if the upstream is there to compare with.
	Published bool
	// Entries holds the workspace's changes, and those elsewhere that a commit would take or be stopped by.
	Entries []Entry
}

// Status reads it, and writes nothing.
func (r Repository) Status(ctx context.Context) (Status, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--untracked-files=no", "--renames"}
	if !r.trusted {
		args = append(args, "--ignore-submodules=dirty") // looking inside one would go by its own settings
	}
	listing, err := r.read(ctx, nil, args...)
	if err != nil {
		return Status{}, err
	}
	status := parseStatus(records(listing), r.Prefix)
	// Asked apart, so that only the workspace is searched, however large the folder around it.
	listing, err = r.read(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard", "--", "./"+r.Prefix)
	for _, name := range records(listing) {
		name, nested := strings.CutSuffix(name, "/")
		status.Entries = append(status.Entries, Entry{Path: name, Unstaged: Untracked, Submodule: nested})
	}
	return status, err
}

func parseStatus(lines []string, prefix string) (status Status) {
	for i := 0; i < len(lines); i++ {
		count := map[byte]int{'#': 3, '1': 9, '2': 10, 'u': 11}[lines[i][0]]
		f := strings.SplitN(lines[i], " ", count)
		if count == 0 || len(f) < count {
			continue
		}
		if f[0] == "#" {
			status.header(f[1], f[2])
			continue
		}
		e := Entry{Path: f[count-1], Submodule: f[2][0] == 'S'}
		if f[0] == "u" {
			e.Unstaged, e.index = Conflicted, objectOf(f[4], f[8])
			status.Entries = append(status.Entries, e)
			continue
		}
		e.Staged, e.Unstaged = stateOf(f[1][0]), stateOf(f[1][1])
		e.head, e.index = objectOf(f[3], f[6]), objectOf(f[4], f[7])
		if f[0] == "2" {
			i++
			switch {
			case e.Staged == Renamed:
				e.From = lines[i]
			case e.Unstaged == Renamed: // to a name that is only intended to be added
				status.Entries = append(status.Entries, Entry{Path: lines[i], Unstaged: Deleted, index: e.index})
				e.Unstaged, e.index = Added, object{}
			default: // a copy
				e.head = object{}
			}
		}
		if !strings.HasPrefix(e.Path, prefix) {
			e.Unstaged = ""
		}
		if e.Staged != "" || e.Unstaged != "" {
			status.Entries = append(status.Entries, e)
		}
	}
	return status
}

func (s *Status) header(name, value string) {
	switch {
	case name == "branch.oid" && value != "(initial)":
		s.Head = value
	case name == "branch.head" && value != "(detached)":
		s.Branch = value
	case name == "branch.upstream":
		s.Upstream = value
	case name == "branch.ab":
		_, err := fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind)
		s.Published = err == nil
	}
}

// Signals returns the folders in which a name comes or goes whenever git changes what a status says.
func (r Repository) Signals(status Status) (folders []string) {
	in := func(ref string) string { return filepath.Dir(filepath.Join(r.Common, filepath.FromSlash(ref))) }
	for _, folder := range []string{r.Dir, in("refs/heads/" + status.Branch), in("refs/remotes/" + status.Upstream), in("reftable/x")} {
		if exists(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// LastCommitted returns when each path was last committed, in Unix seconds, looking back no further than since.
func (r Repository) LastCommitted(ctx context.Context, since time.Time) (map[string]int64, error) {
	log, err := r.read(ctx, nil, "log", "-z", "--name-only", "--no-renames", "--no-show-signature", "--max-count=500",
		"--format=/%ct", "--since="+since.Format(time.RFC3339), "HEAD", "--")
	times, at := map[string]int64{}, int64(0)
	for _, line := range records(log) {
		if stamp, isCommit := strings.CutPrefix(line, "/"); isCommit {
			at, _ = strconv.ParseInt(stamp, 10, 64)
		} else {
			name := strings.TrimPrefix(line, "\n")
			times[name] = max(times[name], at)
		}
	}
	return times, err
}

// PreparedMessage returns what git has ready for the commit that ends a merge or the like, less its comments.
func (r Repository) PreparedMessage(ctx context.Context) string {
	message, err := os.ReadFile(filepath.Join(r.Dir, "MERGE_MSG"))
	if err != nil || Unfinished(r.Dir) == "" {
		return ""
	}
	stripped, _ := r.read(ctx, message, "stripspace", "--strip-comments")
	return strings.TrimSpace(stripped)
}

// ErrUnchanged reports a path that is not among the changes any more.
var ErrUnchanged = phrase.Errorf("git.unchanged", "that file has no such change any more")
