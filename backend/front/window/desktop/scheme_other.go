//go:build !linux

package desktop

import "context"

// NextScheme has nothing to add here, where the webview knows the system's colours.
func NextScheme(_ context.Context, known string) string { return known }
