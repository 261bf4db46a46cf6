package lease_test

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/lease"
)

func TestALeaseHasOneHolderAtATimeAndLeavesNoFile(t *testing.T) {
	dir := lease.Dir(t.TempDir())
	var holders atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 10 {
				held, err := dir.Take("one", time.Minute)
				if err != nil || holders.Add(1) != 1 || !dir.Held("one") {
					t.Errorf("it has %d holders, %v", holders.Load(), err)
				}
				holders.Add(-1)
				held.Release()
			}
		})
	}
	all.Wait()
	if left, _ := os.ReadDir(string(dir)); dir.Held("one") || len(left) > 0 {
		t.Errorf("it is still held, or left %v", left)
	}
}

func TestASecondReleaseDoesNotFreeTheNextHolder(t *testing.T) {
	dir := lease.Dir(t.TempDir())
	first, err := dir.Take("one", 0)
	filetest.Must(t, err)
	first.Release()
	second, err := dir.Take("one", 0)
	filetest.Must(t, err)
	defer second.Release()
	first.Release()
	if _, err := dir.Take("one", 0); !errors.Is(err, lease.ErrHeld) || dir.Held("other") {
		t.Errorf("taking a held lease gave %v", err)
	}
}
