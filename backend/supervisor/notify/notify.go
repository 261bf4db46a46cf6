// Package notify decides which events reach the desktop, and remembers them all.
package notify

import (
	"fmt"
	"sync"
	"time"

	"loopagent/backend/system/config"
)

const (
	historySize = 200
	maxTitle    = 120
	maxBody     = 400
)

// Notification is one event worth the person's attention.
type Notification struct {
	ID int `json:"id"`
	// Kind is finished, failed, timeout, warning or approval.
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Body  string `json:"body"`
	At    int64  `json:"at"` // Unix milliseconds
}

// Center holds the notifications since the program started. The zero value is ready.
type Center struct {
	mu      sync.Mutex
	lastID  int
	history []Notification
}

// Post records a notification, and reports whether the person's settings let it be shown on the desktop.
func (c *Center) Post(settings config.Notifications, kind, title, body string) (posted Notification, show bool, err error) {
	wanted, known := map[string]bool{
		"finished": settings.Finished, "failed": settings.Failed, "timeout": settings.Timeout,
		"warning": settings.Warning, "approval": settings.Approval,
	}[kind]
	if !known {
		return Notification{}, false, fmt.Errorf("%q is not a kind of notification", kind)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	posted = Notification{ID: c.lastID, Kind: kind, Title: cut(title, maxTitle), Body: cut(body, maxBody), At: time.Now().UnixMilli()}
	c.history = append([]Notification{posted}, c.history[:min(len(c.history), historySize-1)]...)
	return posted, wanted && !settings.DoNotDisturb, nil
}

// History returns the latest notifications, newest first.
func (c *Center) History() []Notification {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]Notification{}, c.history...)
}

// Clear forgets the history.
func (c *Center) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history = nil
}

func cut(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
