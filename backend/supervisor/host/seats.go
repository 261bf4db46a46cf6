package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"loopagent/backend/system/lease"
)

// seats are leases, so the limit holds for all programs together, and a crash frees a seat.
type seats struct {
	leases lease.Dir
	limit  func() int
	// front is held by the run that has waited longest in this program.
	front *semaphore.Weighted
}

// Take implements control.Seats.
func (s *seats) Take(ctx context.Context, queued func()) (leave func(), err error) {
	// A seat that is free is had within this time, so a run that takes longer is said to queue.
	const moment = 300 * time.Millisecond
	announced := make(chan struct{})
	announce := time.AfterFunc(moment, func() {
		defer close(announced)
		queued()
	})
	defer func() {
		if !announce.Stop() {
			<-announced
		}
	}()
	if err := s.front.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.front.Release(1)
	for {
		if seat, err := s.try(ctx); !errors.Is(err, lease.ErrHeld) {
			return seat.Release, err
		}
	}
}

// try gives up after a second, since the person may have raised the limit.
func (s *seats) try(ctx context.Context) (*lease.Lease, error) {
	names := make([]string, s.limit())
	for i := range names {
		names[i] = fmt.Sprint("seat-", i)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Second, lease.ErrHeld)
	defer cancel()
	return s.leases.Wait(ctx, names...)
}
