package control

import (
	"cmp"
	"context"

	"loopagent/backend/record/event"
)

// Seats bound how many runs work at once.
type Seats interface {
	// Take waits for a seat, and calls queued first if there is none just now.
	Take(ctx context.Context, queued func()) (leave func(), err error)
}

// Sit waits until the run may work. With no seats it always may.
func (c *Control) Sit() error {
	if c.Seats == nil {
		return nil
	}
	var waited bool
	leave, err := c.Seats.Take(c.Idle, func() {
		waited = true
		if _, err := c.recorder.Number(event.RunQueued{}); err != nil {
			c.Stop(err)
		}
	})
	if err != nil {
		return cmp.Or(context.Cause(c.Idle), err)
	}
	c.leave = leave
	if waited {
		_, err = c.recorder.Number(event.RunAdmitted{})
	}
	return err
}

// Rise gives the run's seat to another.
func (c *Control) Rise() {
	if c.leave != nil {
		c.leave()
		c.leave = nil
	}
}
