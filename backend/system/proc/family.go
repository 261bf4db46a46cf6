package proc

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// treeMembers reads the process table once. It returns a function from a root to itself, its session and their descendants.
func treeMembers() func(root int) []*process.Process {
	pids, _ := process.Pids()
	below := map[int][]int{}
	for _, pid := range pids {
		if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil {
			below[int(parent)] = append(below[int(parent)], int(pid))
		}
		if session := sessionOf(int(pid)); session > 0 {
			below[session] = append(below[session], int(pid))
		}
	}
	return func(root int) []*process.Process {
		var found []*process.Process
		seen := map[int]bool{}
		for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
			if pid := queue[0]; !seen[pid] {
				seen[pid] = true
				found = append(found, &process.Process{Pid: int32(pid)})
				queue = append(queue, below[pid]...)
			}
		}
		return found
	}
}

// programs names the eldest of a tree below its root, and so a server but not its workers.
func programs(members []*process.Process) (lines []string) {
	for _, p := range members[1:] {
		parent, _ := p.Ppid()
		if slices.ContainsFunc(members[1:], func(other *process.Process) bool { return other.Pid == parent }) {
			continue
		}
		words, _ := p.CmdlineSlice()
		if name, _ := p.Name(); len(words) > 1 && filepath.Base(words[1]) == name {
			words = words[1:] // a script that was run by its own name, behind its interpreter
		}
		if len(words) > 0 {
			words[0] = filepath.Base(words[0])
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// Family is what a terminal's shell has started. A daemon, which has left both its session and its parent, is not in it.
type Family struct {
	leader  int
	members []*process.Process
}

// FamilyOf notes the family of a session's leader. Call it before the leader ends, which makes orphans of its children.
func FamilyOf(leader int) *Family {
	f := &Family{leader: leader}
	f.refresh()
	return f
}

// refresh adds newcomers and drops the dead. IsRunning remembers a start time, by which it knows a reused ID later.
func (f *Family) refresh() {
	for _, p := range treeMembers()(f.leader)[1:] {
		if !slices.ContainsFunc(f.members, func(known *process.Process) bool { return known.Pid == p.Pid }) {
			f.members = append(f.members, p)
		}
	}
	f.members = slices.DeleteFunc(f.members, func(p *process.Process) bool {
		running, _ := p.IsRunning()
		status, _ := p.Status()
		return !running || slices.Contains(status, process.Zombie)
	})
}

// End asks the family to end, and kills those that are left after grace.
func (f *Family) End(grace time.Duration) {
	if !hasSessions {
		return
	}
	f.refresh()
	for _, p := range f.members {
		_ = p.Terminate()
	}
	for began := time.Now(); len(f.members) > 0 && time.Since(began) < 2*grace; f.refresh() {
		if time.Since(began) > grace {
			for _, p := range f.members {
				_ = p.Kill()
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// DirOf returns the folder that a process works in, or "" if the system does not say.
func DirOf(pid int) string {
	dir, _ := (&process.Process{Pid: int32(pid)}).Cwd()
	return dir
}
