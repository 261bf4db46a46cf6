package secret

import (
	"slices"
	"strings"
	"sync"
)

const (
	// Masked stands where a secret stood.
	Masked = "[hidden key]"
	// minMasked keeps placeholder keys such as "ollama" from blanking ordinary words.
	minMasked = 8
)

type masker struct {
	lock sync.RWMutex
	// known is sorted longest first, so that a key that holds another is hidden whole.
	known []string
}

// Remember has Mask hide value from now on.
func (m *masker) Remember(value string) {
	value = strings.TrimSpace(value)
	m.lock.Lock()
	defer m.lock.Unlock()
	if len(value) >= minMasked && !slices.Contains(m.known, value) {
		m.known = append(m.known, value)
		slices.SortFunc(m.known, func(a, b string) int { return len(b) - len(a) })
	}
}

// Mask hides every secret that this store has read, saved or been told of.
func (m *masker) Mask(text string) string {
	m.lock.RLock()
	defer m.lock.RUnlock()
	for _, value := range m.known {
		text = strings.ReplaceAll(text, value, Masked)
	}
	return text
}
