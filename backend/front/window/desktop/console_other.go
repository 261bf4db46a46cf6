//go:build !windows

package desktop

// AttachConsole has nothing to do: only Windows parts a windowed program from its console.
func AttachConsole() {}

// DetachConsole has nothing to undo.
func DetachConsole() {}
