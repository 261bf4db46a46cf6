package lineedit

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"loopagent/backend/base/atomicfile"
)

// The file holds at most about so many lines, each of at most so many bytes.
const (
	maxEntries = 1000
	maxEntry   = 16 << 10
)

// History is the lines that were entered. Its file has one JSON string a line, which several programs may append to.
type History struct {
	path string

	mu      sync.Mutex
	entries []string
}

// OpenHistory reads a file, if there is one, and skips what is damaged in it.
func OpenHistory(path string) *History {
	h := &History{path: path}
	data, _ := os.ReadFile(path)
	lines := slices.Collect(strings.Lines(string(data)))
	if len(lines) > maxEntries {
		lines = lines[len(lines)-maxEntries/2:]
		_ = atomicfile.WriteUnsynced(path, []byte(strings.Join(lines, "")), 0o600) // it is tried again at the next start
	}
	for _, line := range lines {
		var entry string
		if json.Unmarshal([]byte(line), &entry) == nil {
			h.entries = append(h.entries, entry)
		}
	}
	return h
}

// Add remembers a line until the program ends, and with keep also after.
func (h *History) Add(line string, keep bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.entries) > 0 && h.entries[len(h.entries)-1] == line {
		return nil
	}
	h.entries = append(h.entries, line)
	if !keep || len(line) > maxEntry {
		return nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(line), file.Close())
}

func (h *History) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.entries)
}

// at counts back from the latest.
func (h *History) at(back int) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.entries[len(h.entries)-1-back]
}
