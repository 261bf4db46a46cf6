// Package lazy puts off work that most starts of the program never need.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp is a regular expression that is compiled at its first use. A hundred of them would else add 5 ms to every start.
type Regexp func() *regexp.Regexp

// Compile takes a pattern that is known to be valid. In a test it compiles at once, so that a bad one cannot hide.
func Compile(pattern string) Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}

// Match is that of regexp.Regexp.
func (r Regexp) Match(b []byte) bool { return r().Match(b) }

// MatchString is that of regexp.Regexp.
func (r Regexp) MatchString(s string) bool { return r().MatchString(s) }

// FindString is that of regexp.Regexp.
func (r Regexp) FindString(s string) string { return r().FindString(s) }

// FindStringSubmatch is that of regexp.Regexp.
func (r Regexp) FindStringSubmatch(s string) []string { return r().FindStringSubmatch(s) }

// FindAllString is that of regexp.Regexp.
func (r Regexp) FindAllString(s string, n int) []string { return r().FindAllString(s, n) }

// FindAllStringSubmatch is that of regexp.Regexp.
func (r Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r().FindAllStringSubmatch(s, n)
}

// FindAllStringSubmatchIndex is that of regexp.Regexp.
func (r Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return r().FindAllStringSubmatchIndex(s, n)
}

// ReplaceAllString is that of regexp.Regexp.
func (r Regexp) ReplaceAllString(s, with string) string { return r().ReplaceAllString(s, with) }
