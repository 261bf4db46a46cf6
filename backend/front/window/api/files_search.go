package api

import (
	"strings"
	"time"

	"loopagent/backend/system/search"
)

const (
	maxHits       = 5000
	progressEvery = 150 * time.Millisecond
	// indexLife spares a walk at each key press, and is short enough for a new file to be found.
	indexLife = 2 * time.Second
)

// SearchQuery is a search across files.
type SearchQuery struct {
	// ID names the event, "files:found:ID", that carries the results so far.
	ID            string   `json:"id"`
	Pattern       string   `json:"pattern"`
	Regexp        bool     `json:"regexp"`
	CaseSensitive bool     `json:"caseSensitive"`
	Globs         []string `json:"globs"`
}

// SearchHit is one matching line, split around the match.
type SearchHit struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
}

// SearchResult is the hits of a search, in path order.
type SearchResult struct {
	Hits []SearchHit `json:"hits"`
	// Capped is set if the search stopped at its limit.
	Capped bool `json:"capped"`
}

// Search looks through the workspace's files. It ends early at CancelSearch or the next Search.
func (f *Files) Search(q SearchQuery) (SearchResult, error) {
	result := SearchResult{Hits: []SearchHit{}}
	ws, _, err := f.resolve("")
	if err != nil {
		return result, err
	}
	query := search.Query{Pattern: q.Pattern, Regexp: q.Regexp, CaseSensitive: q.CaseSensitive, Globs: q.Globs}
	reported := time.Now()
	err = search.Content(f.restart("search"), ws, query, func(m search.Match) bool {
		if result.Capped = len(result.Hits) == maxHits; result.Capped {
			return false
		}
		before := strings.TrimLeft(m.Text[:m.Start], " \t")
		result.Hits = append(result.Hits, SearchHit{m.Path, m.Line, m.Column, before, m.Text[m.Start:m.End], m.Text[m.End:]})
		if time.Since(reported) > progressEvery {
			f.session.Emit("files:found:"+q.ID, result)
			reported = time.Now()
		}
		return true
	})
	return result, err
}

// CancelSearch ends the Search under way.
func (f *Files) CancelSearch() { f.restart("search") }

// Find returns up to limit paths whose names fit query loosely, best first; with folders, those too.
func (f *Files) Find(query string, folders bool, limit int) ([]search.Name, error) {
	ws, _, err := f.resolve("")
	if err != nil {
		return nil, err
	}
	f.indexing.Lock()
	defer f.indexing.Unlock()
	if f.indexOf != ws || query == "" || time.Since(f.indexAt) > indexLife {
		index, err := search.NewIndex(f.session.Context(), ws)
		if err != nil {
			return nil, err
		}
		f.index, f.indexOf, f.indexAt = index, ws, time.Now()
	}
	return f.index.Find(query, folders, limit), nil
}
