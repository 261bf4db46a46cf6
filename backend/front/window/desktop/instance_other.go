//go:build !linux

package desktop

// HandOver leaves a second launch to Wails' single-instance lock.
func HandOver(string) bool { return false }
