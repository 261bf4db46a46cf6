package policy

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"loopagent/backend/base/phrase"
)

var (
	// separator is a backslash that escapes nothing, as in a Windows path.
	separator = regexp.MustCompile(`\\([^\[\]{}#! ]|$)`)
	homeName  = regexp.MustCompile(`(?i)^(\$HOME|\$\{HOME\}|%USERPROFILE%)(/|$)`)
	// foreignGlob finds what other programs' rules and people's lists put round or between globs.
	foreignGlob = regexp.MustCompile("^(?:Read|Edit|Write)\\((.*)\\)$|^[\"'`](.*)[\"'`]$|^\\^(.*?)(?:\\.\\*)?\\$?$|" +
		"^file://(/.*)$|^\\.(\\*)\\\\(\\.\\w+)\\$?$|^(\\*\\.\\w+)[,;| ] ?\\*\\..*$|^([^{]*?/)[,;] ?.*$")
)

// cleanGlob is the one reader of a file rule. Its result has forward slashes, and starts with ./ if it is anchored.
func cleanGlob(glob string) string {
	glob = strings.TrimSpace(strings.Map(asTyped, glob))
	glob = separator.ReplaceAllString(filepath.ToSlash(glob), "/$1")
	glob = homeName.ReplaceAllString(glob, "~$2")
	clean := path.Clean(glob)
	if clean == "." {
		return "./**"
	}
	if strings.HasPrefix(glob, "./") && !strings.HasPrefix(clean, "..") {
		return "./" + clean
	}
	return clean
}

// CheckFileRule says why a file rule could not hold.
func CheckFileRule(glob string) error {
	clean := cleanGlob(glob)
	if match := foreignGlob.FindStringSubmatch(strings.TrimSpace(strings.Map(asTyped, glob))); match != nil {
		return phrase.Errorf("rules.respell", "%q would never match; write %q, and one rule for each entry",
			glob, strings.Join(match[1:], ""))
	}
	switch {
	case strings.TrimSpace(glob) == "" || strings.ContainsFunc(clean, unicode.IsControl) || !doublestar.ValidatePattern(clean):
		return phrase.Errorf("gate.badGlob", "%q is not a valid glob; check its brackets and braces", glob)
	case clean[0] == '!':
		return phrase.Errorf("rules.negated", "%q cannot make an exception; narrow the other rule instead", glob)
	case clean[0] == '%' || strings.HasPrefix(clean, "${") || (clean[0] == '$' && strings.Contains(clean, "/")):
		return phrase.Errorf("rules.variable", "%q holds a variable; write the path itself, or start it with ~/", glob)
	default:
		return nil
	}
}

// fileRule is a glob that is ready to match: on whole paths, or on those from the workspace.
type fileRule struct {
	text, pattern string
	absolute      bool
}

// fileRules reads globs as .gitignore does: one with no slash matches at any depth of the workspace, and a relative
// one starts there. A leading slash is the disk's top and, where the rules deny, the workspace's as well.
func (p *Policy) fileRules(globs []string, deny bool) (rules []fileRule) {
	for _, glob := range globs {
		add := func(pattern string, absolute bool) { rules = append(rules, fileRule{glob, fold(pattern), absolute}) }
		switch pattern := cleanGlob(glob); {
		case strings.TrimSpace(glob) == "":
		case pattern == "~" || strings.HasPrefix(pattern, "~/"):
			add(p.resolveGlob(filepath.ToSlash(p.Home)+pattern[1:]), true)
		case pattern == ".." || strings.HasPrefix(pattern, "../"):
			add(p.resolveGlob(path.Join(filepath.ToSlash(p.Workspace), pattern)), true)
		case filepath.IsAbs(pattern) || pattern[0] == '/':
			add(p.resolveGlob(pattern), true)
			if deny {
				add(pattern[1:], false)
			}
		case strings.Contains(pattern, "/"):
			add(strings.TrimPrefix(pattern, "./"), false)
		default:
			add("**/"+pattern, false)
		}
	}
	return rules
}

// match returns the first rule that covers a path or a folder above it.
func (p *Policy) match(rules []fileRule, paths ...string) string {
	if len(rules) > 0 {
		paths = p.withTwins(paths)
	}
	for _, rule := range rules {
		for _, path := range paths {
			name := filepath.ToSlash(path)
			if !rule.absolute {
				if !within(p.Workspace, path) {
					continue
				}
				name = strings.TrimPrefix(name[len(p.Workspace):], "/")
			}
			name = fold(name)
			if doublestar.MatchUnvalidated(rule.pattern, name) || doublestar.MatchUnvalidated(rule.pattern+"/**", name) {
				return rule.text
			}
		}
	}
	return ""
}

// withTwins adds the original's name for a path of a worktree, and the other way round, so that a rule holds for both.
func (p *Policy) withTwins(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		if p.Original != "" && within(p.Workspace, path) {
			all = append(all, p.Original+path[len(p.Workspace):])
		} else if within(p.Original, path) {
			all = append(all, p.Workspace+path[len(p.Original):])
		}
	}
	return all
}

func (p *Policy) denial(paths ...string) string {
	return p.match(p.fileRules(p.DenyFiles, true), paths...)
}

func (p *Policy) allowsPath(path string) bool {
	return p.match(p.fileRules(p.AllowFiles, false), path) != ""
}

// resolveGlob follows links in the part of a glob that has no wildcard, because paths are judged resolved.
func (p *Policy) resolveGlob(pattern string) string {
	base, rest := doublestar.SplitPattern(pattern + "/**")
	if resolved, err := p.Resolve(filepath.FromSlash(base)); err == nil && !strings.ContainsAny(resolved, "*?[{") {
		return strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(resolved), "/")+"/"+rest, "/**")
	}
	return pattern
}
