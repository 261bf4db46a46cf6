package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Masked stands where a secret stood.
	Masked = "[hidden key]"
	// minMasked keeps placeholder keys such as "ollama" from blanking ordinary words.
	minMasked = 8
)

// cutMark is what stands where a long line or output was cut.
var cutMark = regexp.MustCompile(`(?:\n\[)?…(?:\]\n)?`)

type masker struct {
	lock sync.RWMutex
	// known is sorted longest first, so that a key that holds another is hidden whole.
	known []string
}

// Remember has Mask hide value from now on.
func (m *masker) Remember(value string) {
	value = strings.TrimSpace(value)
	if len(value) < minMasked {
		return
	}
	quoted := strconv.Quote(value) // as it stands in a call's arguments, or in the log
	m.lock.Lock()
	defer m.lock.Unlock()
	for _, spelling := range []string{value, quoted[1 : len(quoted)-1]} {
		if !slices.Contains(m.known, spelling) {
			m.known = append(m.known, spelling)
		}
	}
	slices.SortFunc(m.known, func(a, b string) int { return len(b) - len(a) })
}

// Mask hides every secret that this store has read, saved or been told of, also where a cut runs through it.
func (m *masker) Mask(text string) string {
	m.lock.RLock()
	defer m.lock.RUnlock()
	for _, value := range m.known {
		text = strings.ReplaceAll(text, value, Masked)
	}
	if len(m.known) == 0 || !strings.Contains(text, "…") {
		return text
	}
	var masked strings.Builder
	from := 0
	for _, mark := range cutMark.FindAllStringIndex(text, -1) {
		if mark[0] < from {
			continue
		}
		before, after := m.stumps(text[from:mark[0]], text[mark[1]:])
		masked.WriteString(text[from : mark[0]-before])
		if before > 0 {
			masked.WriteString(Masked)
		}
		masked.WriteString(text[mark[0]:mark[1]])
		if after > 0 {
			masked.WriteString(Masked)
		}
		from = mark[1] + after
	}
	return masked.String() + text[from:]
}

// stumps measures what a cut has left of secrets: the start of one before it, and the end of one after it.
func (m *masker) stumps(head, tail string) (before, after int) {
	for _, value := range m.known {
		for n := minMasked; n < len(value); n++ {
			if strings.HasSuffix(head, value[:n]) {
				before = max(before, n)
			}
			if strings.HasPrefix(tail, value[len(value)-n:]) {
				after = max(after, n)
			}
		}
	}
	return before, after
}

// MaskSoFar masks text that is still arriving. It holds back an end that may be the start of a secret.
func (m *masker) MaskSoFar(text string) (safe, held string) {
	text = m.Mask(text)
	m.lock.RLock()
	defer m.lock.RUnlock()
	cut := len(text)
	for _, value := range m.known {
		for at := max(len(text)-len(value)+1, 0); at < cut; at++ {
			if strings.HasPrefix(value, text[at:]) {
				cut = at
			}
		}
	}
	return text[:cut], text[cut:]
}
