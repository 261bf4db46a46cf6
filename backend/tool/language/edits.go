package language

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff/lcs"

	"loopagent/backend/system/search"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

const (
	// editPatience is how long an edit's result waits for a server, and slowPatience the same once that was not enough.
	editPatience, slowPatience  = 8 * time.Second, time.Second
	maxUsers, maxNames, maxTold = 20, 30, 10
)

// Caused words the errors that an edit has newly caused, in its own file and in those that use what it changed. It
// is empty if there are none, or if that is not known in time. earlier gives the file as it was.
func (p *Pool) Caused(ctx context.Context, path string, earlier func() ([]byte, error), hidden func(string) bool) string {
	s := p.serverFor(path)
	if s == nil || !p.Files.Contains(path) || !p.Trusted() {
		return ""
	}
	if _, err := s.session(); err != nil {
		return ""
	}
	before, errRead := earlier()
	old, errOld := textfile.Decode(before)
	now, ok := onDisk(path)
	if !ok || errRead != nil || errOld != nil || len(before) > MaxText {
		return ""
	}
	s.mu.Lock()
	patience := map[bool]time.Duration{false: editPatience, true: slowPatience}[s.slow]
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var caused []located
	var cut bool
	_ = s.borrow(ctx, func(n *session) error { // a server that cannot be had has nothing to say
		e := edit{server: s, session: n, path: path, before: old.Text, after: now}
		caused, cut = e.newErrors(ctx, hidden)
		return nil
	})
	s.mu.Lock()
	s.slow = ctx.Err() != nil || (cut && len(caused) == 0)
	s.mu.Unlock()
	return p.word(caused)
}

// borrow has a server see the files as they are on disk while work runs, and then the editor's again.
func (s *server) borrow(ctx context.Context, work func(*session) error) error {
	n, err := s.await(ctx)
	if err != nil {
		return err
	}
	if !s.take(ctx) {
		return late(ctx, nil)
	}
	defer s.pool.stir()
	defer s.release()
	defer s.mirror(n)
	s.catchUp(ctx, n)
	for path, buffer := range s.pool.openBuffers() {
		if text, ok := onDisk(path); ok && s.kind.serves(path) && text != buffer.text {
			s.put(n, path, text)
		}
	}
	return work(n)
}

func onDisk(path string) (string, bool) {
	doc, err := textfile.Read(path)
	if err != nil || len(doc.Text) > MaxText {
		return "", false
	}
	return doc.Text, true
}

// edit is one change to one file.
type edit struct {
	*server
	session             *session
	path, before, after string
}

// located is an error with its file.
type located struct {
	path string
	Diagnostic
}

// newErrors compares the errors with the edit and without it. A file counts only if both are known: cut is set if
// time ran out for some.
func (e edit) newErrors(ctx context.Context, hidden func(string) bool) (caused []located, cut bool) {
	e.put(e.session, e.path, e.before)
	users := e.users(ctx, hidden)
	deadline, _ := ctx.Deadline()
	first, cancel := context.WithTimeout(ctx, time.Until(deadline)*2/3) // a slow file must leave time to compare the others
	defer cancel()
	after := e.errorsWith(first, e.after, append([]string{e.path}, users...))
	cut = first.Err() != nil
	var failing []string
	for _, path := range append([]string{e.path}, users...) {
		if len(after[path]) > 0 {
			failing = append(failing, path)
		}
	}
	if len(failing) == 0 {
		return nil, cut
	}
	before := e.errorsWith(ctx, e.before, failing)
	for _, path := range failing {
		old, known := before[path]
		for _, found := range after[path] {
			if at := slices.IndexFunc(old, func(d Diagnostic) bool { return sameError(d, found) }); at >= 0 {
				old = slices.Delete(old, at, at+1)
			} else if known {
				caused = append(caused, located{path, found})
			}
		}
	}
	return caused, cut
}

var digits = regexp.MustCompile(`:\d+`)

// sameError leaves positions aside, also those that a message holds, since an edit moves lines.
func sameError(a, b Diagnostic) bool {
	return digits.ReplaceAllString(a.Message, "") == digits.ReplaceAllString(b.Message, "")
}

// errorsWith returns the errors of each of some files that the server speaks of in time, given the edited file's text.
func (e edit) errorsWith(ctx context.Context, text string, paths []string) map[string][]Diagnostic {
	e.renew(e.path, text)
	for _, path := range paths {
		if other, ok := onDisk(path); ok && path != e.path {
			e.renew(path, other)
		}
	}
	errors := map[string][]Diagnostic{}
	for _, path := range paths {
		if found, known := e.diagnose(ctx, e.session, path); known {
			errors[path] = slices.DeleteFunc(slices.Clone(found), func(d Diagnostic) bool { return d.Severity != severityError })
		}
	}
	return errors
}

// renew gives a file a new version, so that what is said of it is said of this state. A server that rereads only on a
// save would say nothing of an unchanged text, or go by the headers that it has read before, so it gets the file anew.
func (e edit) renew(path, text string) {
	e.mu.Lock()
	open := e.session.documents[path] != nil
	e.mu.Unlock()
	if open && e.kind.rereadsOnSave {
		e.drop(e.session, path)
	}
	e.put(e.session, path, text)
}

// users returns the files that name something which the edit touched, the nearest first. Most servers speak only of
// files that they were given. The server has the text from before the edit.
func (e edit) users(ctx context.Context, hidden func(string) bool) (paths []string) {
	symbols, _ := e.symbols(ctx, e.session, e.path) // with none, only the file itself is looked at
	edits := lcs.DiffLines(strings.Split(e.before, "\n"), strings.Split(e.after, "\n"))
	var names []string
	for _, symbol := range symbols {
		touched := slices.ContainsFunc(edits, func(d lcs.Diff) bool {
			return d.Start <= symbol.Range.End.Line && max(d.End, d.Start+1) > symbol.Range.Start.Line
		})
		if name := symbol.word(); touched && name != "" && !symbol.local && len(names) < maxNames {
			names = append(names, regexp.QuoteMeta(name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	const mostFound = 500
	files := e.pool.Files
	query := search.Query{Pattern: `\b(` + strings.Join(names, "|") + `)\b`, Regexp: true, CaseSensitive: true, Skip: hidden}
	for _, extension := range e.kind.extensions {
		query.Globs = append(query.Globs, "*"+extension)
	}
	_ = search.Content(ctx, files, query, func(match search.Match) bool {
		if path, err := files.Resolve(match.Path); err == nil && path != e.path && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		return len(paths) < mostFound
	})
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(shared(b, e.path), shared(a, e.path)) })
	return paths[:min(len(paths), maxUsers)]
}

func shared(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func (p *Pool) word(caused []located) string {
	if len(caused) == 0 {
		return ""
	}
	lines := []string{"The language server finds new errors after this edit:"}
	for _, found := range caused[:min(len(caused), maxTold)] {
		message := tool.Clip(strings.Join(strings.Fields(found.Message), " "), 300)
		lines = append(lines, fmt.Sprintf("%s:%d: %s", p.Files.Rel(found.path), found.Range.Start.Line+1, message))
	}
	if more := len(caused) - maxTold; more > 0 {
		lines = append(lines, fmt.Sprintf("[and %d more]", more))
	}
	return strings.Join(lines, "\n")
}
