package notify

import (
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"loopagent/backend/base/atomicfile"
)

// Center holds the latest notifications. The zero value is ready, and keeps them in memory only.
type Center struct {
	mu      sync.Mutex
	path    string
	lastID  int
	history []Notification
}

// KeepIn takes up the history in a file, and writes each change to it. A file that cannot be read is an empty history.
func (c *Center) KeepIn(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.path = path
	var kept []Notification
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &kept) == nil && len(kept) > 0 {
		c.history, c.lastID = kept, kept[0].ID
	}
}

// Post records a notification, and returns it with its number and time.
func (c *Center) Post(n Notification) Notification {
	c.change(func() {
		c.lastID++
		n.ID, n.At = c.lastID, time.Now().UnixMilli()
		c.history = slices.Insert(c.history[:min(len(c.history), historySize-1)], 0, n)
	})
	return n
}

// History returns the latest notifications, newest first.
func (c *Center) History() []Notification {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]Notification{}, c.history...)
}

// See marks them all as seen.
func (c *Center) See() {
	c.change(func() {
		for i := range c.history {
			c.history[i].Seen = true
		}
	})
}

// Clear forgets the history.
func (c *Center) Clear() { c.change(func() { c.history = nil }) }

func (c *Center) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	apply()
	if c.path == "" {
		return
	}
	data, err := json.Marshal(c.history)
	if err == nil {
		err = atomicfile.Write(c.path, data, 0o600)
	}
	if err != nil {
		slog.Warn("keeping the notifications", "error", err)
	}
}
