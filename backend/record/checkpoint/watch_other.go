//go:build !linux

package checkpoint

import "sync/atomic"

// watcher is never made here. These systems tell of a change only some time after it, so every scan is a full one.
type watcher struct{}

func newWatcher(int64, *atomic.Int64) *watcher                    { return nil }
func (*watcher) close()                                           {}
func (*watcher) covers(openDir) bool                              { return false }
func (*watcher) keep(*node, *watchID, uint64, func() string) bool { return false }
func (*watcher) isSpent() bool                                    { return false }
func (*watcher) rouse() bool                                      { return false }
