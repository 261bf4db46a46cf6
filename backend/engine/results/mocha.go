package results

import (
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	mochaCount   = lazy.Compile(`^  (\d+) (passing) \(\d+m?[smh]\)$|^  (\d+) (pending|failing)$`)
	mochaFailure = lazy.Compile(`^  \d+\) (.+)$`)
	mochaHook    = lazy.Compile(`^"(?:before|after) (?:all|each)" hook|^Uncaught error outside test suite`)
)

// mocha reads Mocha's ordinary output, for where the hook was not loaded: the failures by name, and the rest in numbers.
type mocha struct {
	sheet *sheet
	draft
	// totals come before the failures, and are nil until then.
	totals map[string]int
	// titles are those of a failure whose heading goes on.
	titles []string
}

func (m *mocha) busy() bool { return m.totals != nil && len(m.items) < m.totals["failing"] }

func (m *mocha) read(l line) bool {
	text := l.text
	switch count, failure := mochaCount.FindStringSubmatch(text), mochaFailure.FindStringSubmatch(text); {
	case count != nil && count[2] != "":
		m.end()
		m.totals = map[string]int{"passing": number(count[1])}
	case m.totals == nil:
	case count != nil:
		m.totals[count[4]] = number(count[3])
	case failure != nil && m.busy():
		m.titles = nil
		m.heading(failure[1])
	case m.titles != nil:
		m.heading(strings.TrimSpace(text))
	case text != "" && text[0] != ' ' && !m.busy():
		m.end()
	default:
		m.keep(text)
	}
	return false
}

func (m *mocha) heading(text string) {
	const deepest = 50
	title, last := strings.CutSuffix(text, ":")
	m.titles = append(m.titles, title)
	if last || len(m.titles) == deepest {
		m.add(titled("", "", m.titles, Failed)).fault = mochaHook.MatchString(title)
		m.titles = nil
	}
}

func (m *mocha) end() {
	if m.totals != nil {
		r := m.into(m.sheet.begin("mocha", printed))
		r.tally(m.totals["passing"], m.totals["failing"], m.totals["pending"])
		r.stopped = m.totals["failing"] > 0 && m.sheet.mentions("--bail")
	}
	m.totals, m.titles = nil, nil
}
