// Package proc starts processes, confines them, and ends each with all that it started.
package proc

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"loopagent/backend/base/phrase"
)

// Registry knows every process that the program started. Closing it ends them all.
type Registry struct {
	// mark goes into each child's environment, to find those that left their process group.
	mark    string
	secrets []string
	reaper  *reaper

	mu      sync.Mutex
	entries map[int]*entry
	lastID  int
	base    []string
	closed  bool
}

type entry struct {
	info Info
	stop func()
	// spent is the CPU time at the last listing, from which the next one works out a rate.
	spent   float64
	sampled time.Time
}

// Info describes one process tree.
type Info struct {
	ID int `json:"id"`
	// Kind is "command", "job", "mcp", "terminal" and the like.
	Kind    string `json:"kind"`
	Label   string `json:"label"`
	PID     int    `json:"pid"`
	Started int64  `json:"started"`
	// CPU is the percentage of one core since the last listing; Memory is resident bytes. Both cover the whole tree.
	CPU    float64 `json:"cpu"`
	Memory uint64  `json:"memory"`
	// Programs are the command lines of what the root has started and is still running.
	Programs []string `json:"programs,omitempty"`

	owner string
}

// NewRegistry returns a registry whose children never see the environment variables named in secrets.
// Should the program be killed, the time is noted in the folder notes: see DiedAt.
func NewRegistry(secrets []string, notes string) *Registry {
	return &Registry{mark: rand.Text(), secrets: secrets, reaper: &reaper{notes: notes}, entries: map[int]*entry{}}
}

// Track lists a process that was started elsewhere, such as a terminal's shell, until untrack is called.
func (r *Registry) Track(kind, label string, pid int, stop func()) (untrack func()) {
	id := r.reserve()
	if err := r.add(Info{ID: id, Kind: kind, Label: label, PID: pid}, stop); err != nil {
		go stop()
	}
	return func() { r.remove(id) }
}

func (r *Registry) reserve() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	return r.lastID
}

func (r *Registry) add(info Info, stop func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return phrase.Errorf("process.closing", "the program is closing")
	}
	now := time.Now()
	info.Started = now.UnixMilli()
	r.entries[info.ID] = &entry{info: info, stop: stop, sampled: now}
	r.watch()
	return nil
}

func (r *Registry) remove(id int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.entries, id)
	if !r.closed {
		r.watch()
	}
}

func (r *Registry) watch() {
	groups := make([]int, 0, len(r.entries))
	for _, e := range r.entries {
		groups = append(groups, e.info.PID)
	}
	r.reaper.watch(groups)
}

// List returns the live process trees, oldest first.
func (r *Registry) List() []Info {
	members := treeMembers()
	r.mu.Lock()
	defer r.mu.Unlock()
	list := make([]Info, 0, len(r.entries))
	for _, id := range slices.Sorted(maps.Keys(r.entries)) {
		e := r.entries[id]
		info, spent := e.info, 0.0
		family := members(info.PID)
		info.Programs = programs(family)
		for _, p := range family {
			if times, err := p.Times(); err == nil {
				spent += times.User + times.System
			}
			if memory, err := p.MemoryInfo(); err == nil {
				info.Memory += memory.RSS
			}
		}
		info.CPU = 100 * max(spent-e.spent, 0) / max(time.Since(e.sampled).Seconds(), 0.05)
		e.spent, e.sampled = spent, time.Now()
		list = append(list, info)
	}
	return list
}

// Stop ends the tree with this ID, and returns when it is gone.
func (r *Registry) Stop(id int) error {
	r.mu.Lock()
	e := r.entries[id]
	r.mu.Unlock()
	if e == nil {
		return phrase.Errorf("process.ended", "process %d has already ended", id)
	}
	e.stop()
	return nil
}

// Close ends every process that is left.
func (r *Registry) Close() {
	r.mu.Lock()
	r.closed = true
	started := r.lastID > 0
	r.mu.Unlock()
	if started {
		r.stopWhere(func(Info) bool { return true })
		killMarked(r.mark + ":")
	}
	r.reaper.dismiss()
}

// StopOwned ends all that was started for an owner.
func (r *Registry) StopOwned(owner string) {
	r.stopWhere(func(info Info) bool { return info.owner == owner })
	killMarked(":" + owner)
}

func (r *Registry) stopWhere(chosen func(Info) bool) {
	var stops sync.WaitGroup
	r.mu.Lock()
	for _, e := range r.entries {
		if chosen(e.info) {
			stops.Go(e.stop)
		}
	}
	r.mu.Unlock()
	stops.Wait()
}
