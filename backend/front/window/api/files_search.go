package api

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor"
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
	Replacement   string   `json:"replacement"`
}

func (q SearchQuery) query() search.Query {
	return search.Query{
		Pattern: q.Pattern, Regexp: q.Regexp, CaseSensitive: q.CaseSensitive, Globs: q.Globs,
		EveryHit: true, Replacement: &q.Replacement,
	}
}

// SearchHit is one match, with the line around it.
type SearchHit struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
	// Replaced is what the query's replacement would put in the match's place.
	Replaced string `json:"replaced"`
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
	reported := time.Now()
	err = search.Content(f.restart("search"), ws, q.query(), func(m search.Match) bool {
		if result.Capped = len(result.Hits) == maxHits; result.Capped {
			return false
		}
		before := strings.TrimLeft(m.Text[:m.Start], " \t")
		hit := SearchHit{m.Path, m.Line, m.Column, before, m.Text[m.Start:m.End], m.Text[m.End:], m.Replaced}
		result.Hits = append(result.Hits, hit)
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

// Replace replaces the given hits of a search, all or none.
func (f *Files) Replace(q SearchQuery, hits []supervisor.HitsIn) (err error) {
	for i := range hits {
		if _, hits[i].Path, err = f.entry(hits[i].Path); err != nil {
			return err
		}
	}
	done, err := f.session.supervisor.ReplaceInFiles(q.query(), hits)
	if err == nil {
		f.swapReplaced(done)
	}
	return err
}

// UndoReplace takes back the last Replace.
func (f *Files) UndoReplace() error {
	last := f.swapReplaced(nil)
	if last == nil {
		return phrase.Errorf("files.noReplacement", "there is no replacement to undo")
	}
	return f.session.supervisor.UndoReplacement(last)
}

func (f *Files) swapReplaced(next *supervisor.Replacement) (last *supervisor.Replacement) {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, f.replaced = f.replaced, next
	return last
}

// Find returns up to limit paths whose names fit query loosely, best first; with folders, those too.
// A file that query spells out comes first, also if it is ignored or lies elsewhere.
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
	spelled, err := ws.Resolve(query)
	if err != nil || query == "" {
		return f.index.Find(query, folders, limit), nil //nolint:nilerr // the query need not be a path
	}
	exact := search.Name{Path: ws.Rel(spelled)}
	if filepath.IsAbs(query) || strings.HasPrefix(filepath.ToSlash(query), "./") {
		query = exact.Path
	}
	names := f.index.Find(query, folders, limit)
	if info, err := os.Stat(spelled); err == nil && info.Mode().IsRegular() {
		names = append([]search.Name{exact}, slices.DeleteFunc(names, func(n search.Name) bool { return n == exact })...)
	}
	return names, nil
}
