//go:build !cgo

package outline

// The grammars are C. This lets the rest of the program be vetted for a system whose C compiler is not at hand.
const hasParsers = false

// Parse finds nothing without cgo, and Explore says so.
func Parse(string, string) Outline { return Outline{} }

func syntaxErrors(string, string) []Symbol { return nil }
