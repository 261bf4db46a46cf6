package search

import (
	"regexp"
	"strconv"
	"strings"
)

// Place is where a hit starts, as Match counts.
type Place struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Replacer replaces chosen hits of one query.
type Replacer struct{ *matcher }

// NewReplacer takes a query with a Replacement.
func NewReplacer(q Query) (Replacer, error) {
	q.EveryHit = true
	m, err := compile(q)
	return Replacer{m}, err
}

// Apply returns text, whose lines end in LF, with the hits at the places replaced. It reports whether each had one.
func (r Replacer) Apply(text string, places []Place) (string, bool) {
	wanted, lines := map[Place]bool{}, map[int]bool{}
	for _, place := range places {
		wanted[place], lines[place.Line] = true, true
	}
	out, number := make([]byte, 0, len(text)), 0
	for whole := range strings.Lines(text) {
		copied := 0
		if number++; lines[number] {
			line := []byte(strings.TrimSuffix(whole, "\n"))
			for hit, column := range r.hits(line) {
				if place := (Place{number, column}); wanted[place] {
					delete(wanted, place)
					out = r.pattern.Expand(append(out, line[copied:hit[0]]...), r.template, line, hit)
					copied = hit[1]
				}
			}
		}
		out = append(out, whole[copied:]...)
	}
	return string(out), len(wanted) == 0
}

var replacementPart = regexp.MustCompile(`\\[nt\\]|\$(?:\d|\{\w+\}|[$&])?`)

// templateOf reads a replacement as editors do. regexp.Expand alone would take "$1_a" for a group, and drop it.
func templateOf(replacement string, isRegexp bool, pattern *regexp.Regexp) []byte {
	if !isRegexp {
		return []byte(strings.ReplaceAll(replacement, "$", "$$"))
	}
	fixed := map[string]string{`\n`: "\n", `\t`: "\t", `\\`: `\`, "$$": "$$", "$&": "${0}"}
	return []byte(replacementPart.ReplaceAllStringFunc(replacement, func(part string) string {
		if meant, ok := fixed[part]; ok {
			return meant
		}
		group := strings.Trim(part, "${}")
		if n, err := strconv.Atoi(group); err == nil && n <= pattern.NumSubexp() || pattern.SubexpIndex(group) > 0 {
			return "${" + group + "}"
		}
		return "$" + part
	}))
}
