package language

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/system/folder"
)

// maxProblems bounds the diagnostics that are kept of one file.
const maxProblems = 500

// document is a file whose text the server has from us, and not from the disk.
type document struct {
	text    string
	version int
	// passed is set once a server that names no versions can no longer be speaking of an earlier one.
	passed bool
	// outdated is set if something else has changed since its diagnostics were asked for.
	outdated bool
}

// finding is a file's diagnostics. version is that of the document which they are about, or 0 for the file on disk.
type finding struct {
	diagnostics []Diagnostic
	version     int
	at          time.Time
}

// put gives the server a file's text as a new version, and returns that.
func (s *server) put(n *session, path, text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	version := int(s.pool.versions.Add(1))
	named := object{"uri": addressOf(path), "version": version}
	if n.documents[path] == nil {
		named["languageId"], named["text"] = s.kind.idOf(path), text
		n.tell("textDocument/didOpen", object{"textDocument": named})
	} else {
		n.tell("textDocument/didChange", object{"textDocument": named, "contentChanges": []object{{"text": text}}})
	}
	for _, other := range n.documents {
		other.outdated = true
	}
	n.documents[path] = &document{text: text, version: version, outdated: true}
	return version
}

// drop has the server read a file from the disk again.
func (s *server) drop(n *session, path string) {
	s.mu.Lock()
	delete(n.documents, path)
	delete(n.found, path)
	n.tell("textDocument/didClose", object{"textDocument": documentAt(path)})
	s.mu.Unlock()
	s.outdate(n)
	s.pool.changed()
}

func (s *server) outdate(n *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, doc := range n.documents {
		doc.outdated = true
	}
	s.pool.stir()
}

// published keeps diagnostics only if they are about the text that the server has now.
func (s *server) published(n *session, params gjson.Result) {
	path, named := pathOf(params.Get("uri").Str), params.Get("version")
	s.mu.Lock()
	if s.kind.checksOnSave && n.pulls {
		s.mu.Unlock()
		s.noteCheck(n, path, diagnosticsOf(params.Get("diagnostics")))
		return
	}
	doc, version := n.documents[path], 0
	if doc != nil {
		version = doc.version
	}
	current := doc == nil || int(named.Int()) == version || (named.Type != gjson.Number && doc.passed && !n.pulls)
	s.mu.Unlock()
	if current && s.pool.Files.Contains(path) {
		s.note(n, path, version, params.Get("diagnostics"))
	}
}

func diagnosticsOf(listed gjson.Result) (diagnostics []Diagnostic) {
	_ = json.Unmarshal([]byte(listed.Raw), &diagnostics) // a field that does not fit is left empty
	for i := range diagnostics {
		diagnostics[i].Severity = max(diagnostics[i].Severity, severityError)
	}
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int { return a.Severity - b.Severity })
	return diagnostics[:min(len(diagnostics), maxProblems)]
}

func (s *server) note(n *session, path string, version int, listed gjson.Result) []Diagnostic {
	diagnostics := diagnosticsOf(listed)
	s.mu.Lock()
	if doc := n.documents[path]; (doc == nil && version == 0) || (doc != nil && doc.version == version) {
		n.found[path] = finding{diagnostics, version, time.Now()}
	}
	close(n.news)
	n.news = make(chan struct{})
	s.mu.Unlock()
	s.pool.changed()
	return diagnostics
}

// diagnose returns the diagnostics of a document as it is now, or false if they do not come in time.
func (s *server) diagnose(ctx context.Context, n *session, path string) ([]Diagnostic, bool) {
	s.mu.Lock()
	doc, pulls := n.documents[path], n.pulls
	if doc != nil {
		doc.outdated = false
	}
	s.mu.Unlock()
	switch {
	case doc == nil:
		return nil, false
	case !pulls:
		return s.awaitPublished(ctx, n, path, doc)
	}
	var report json.RawMessage
	if s.ask(ctx, n, "textDocument/diagnostic", object{"textDocument": documentAt(path)}, &report) != nil {
		return nil, false
	}
	return s.note(n, path, doc.version, gjson.GetBytes(report, "items")), true
}

// passBarrier makes a request of a server that sends diagnostics unasked, and perhaps without a version. Whatever
// follows the answer was said with the new text in hand.
func (s *server) passBarrier(ctx context.Context, n *session, path string, doc *document) {
	_ = n.call(ctx, "textDocument/documentSymbol", object{"textDocument": documentAt(path)}, nil) // a refusal is an answer too
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil {
		doc.passed, doc.outdated = true, false
	}
}

// awaitPublished waits until a server has spoken of a document and then been quiet, since some speak in instalments.
func (s *server) awaitPublished(ctx context.Context, n *session, path string, doc *document) ([]Diagnostic, bool) {
	const quiet = 300 * time.Millisecond
	s.passBarrier(ctx, n, path, doc)
	for {
		s.mu.Lock()
		found, news, replaced := n.found[path], n.news, n.documents[path] != doc
		s.mu.Unlock()
		var settled <-chan time.Time
		if found.version == doc.version {
			if settled = time.After(quiet - time.Since(found.at)); time.Since(found.at) >= quiet {
				return found.diagnostics, true
			}
		}
		select {
		case <-news:
		case <-settled:
		case <-n.over:
			return nil, false
		case <-ctx.Done():
			return nil, false
		}
		if replaced {
			return nil, false
		}
	}
}

// ask makes a request, and again for as long as the server says that it may be.
func (s *server) ask(ctx context.Context, n *session, method string, params, result any) error {
	for {
		if err := n.call(ctx, method, params, result); !isPassing(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// stamp tells that a file on disk has changed.
type stamp struct{ size, modified int64 }

func (s *server) survey(ctx context.Context) map[string]stamp {
	disk, files := map[string]stamp{}, s.pool.Files
	err := files.Walk(ctx, files.Root(), folder.WalkOptions{SkipGenerated: true}, func(entry folder.Entry) error {
		if entry.IsDir || !s.kind.concerns(entry.Path) {
			return nil
		}
		if info, err := os.Stat(entry.Path); err == nil {
			disk[entry.Path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return disk
}

// catchUp tells the server of every file that has changed on disk, whoever changed it. Most servers do not look themselves.
func (s *server) catchUp(ctx context.Context, n *session) {
	const created, changed, deleted = 1, 2, 3
	now := s.survey(ctx)
	if now == nil {
		return
	}
	s.mu.Lock()
	var changes []object
	var written []string
	paths := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(n.disk))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		before, was := n.disk[path]
		after, is := now[path]
		if how := map[[2]bool]int{{false, true}: created, {true, true}: changed, {true, false}: deleted}[[2]bool{was, is}]; before != after {
			changes = append(changes, object{"uri": addressOf(path), "type": how})
			if is {
				written = append(written, path)
			}
		}
		if !is && n.documents[path] == nil {
			delete(n.found, path)
			delete(n.checked, path)
		}
	}
	if n.disk = now; len(changes) > 0 {
		n.tell("workspace/didChangeWatchedFiles", object{"changes": changes})
	}
	if s.kind.checksOnSave && len(n.documents)+len(n.checked) > 0 { // with no editor, nobody would see the result
		for _, path := range written[:min(len(written), maxUsers)] {
			n.tell("textDocument/didSave", object{"textDocument": documentAt(path)})
		}
	}
	s.mu.Unlock()
	if len(changes) > 0 {
		s.outdate(n)
	}
}
