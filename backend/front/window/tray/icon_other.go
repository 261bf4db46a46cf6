//go:build !linux && !windows

package tray

// Icon shows nothing on macOS, where the Dock's icon already shows, hides and quits the program.
type Icon struct{}

// Show does nothing here.
func (*Icon) Show([]byte, Menu, Actions) {}

// Visible is always false here.
func (*Icon) Visible() bool { return false }

// Remove does nothing here.
func (*Icon) Remove() {}
