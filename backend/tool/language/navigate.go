package language

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/system/folder"
	"loopagent/backend/tool"
)

const (
	navigatePatience = time.Minute
	loadPatience     = 30 * time.Second
	maxPlaces        = 100
)

// Question is what the model asks about a file.
type Question struct {
	// Action is definition, references, hover or symbols.
	Action, Path, Symbol string
	// Line, from 1, says which use of the symbol is meant. With 0 it is its declaration, or else its first use.
	Line int
}

// Fits reports whether a server can be had for any language of the checkout's first files.
func (p *Pool) Fits(ctx context.Context) (fits bool) {
	if !p.Trusted() {
		return false
	}
	files, left := p.Source(), 2000
	kinds := kindsOf(p.Settings())
	_ = files.Walk(ctx, files.Root(), folder.WalkOptions{SkipGenerated: true}, func(entry folder.Entry) error {
		if at := slices.IndexFunc(kinds, func(k kind) bool { return k.concerns(entry.Path) }); at >= 0 {
			fits = kinds[at].find(files.Root(), p.Procs) != nil
			kinds = slices.Delete(kinds, at, at+1)
		}
		if left--; fits || left == 0 {
			return fs.SkipAll
		}
		return nil
	})
	return fits
}

// Navigate answers a question about the files as they are on disk. It shows nothing of a hidden one.
func (p *Pool) Navigate(ctx context.Context, q Question, hidden func(string) bool) (answer string, err error) {
	s := p.serverFor(q.Path)
	if s == nil {
		return "", errors.New("no language server is known for this kind of file; use file_search")
	}
	text, ok := onDisk(q.Path)
	if !ok {
		return "", tool.Errorf(tool.FileError, "%s is no text file of at most %d MB", p.Files.Rel(q.Path), MaxText>>20)
	}
	ctx, cancel := context.WithTimeout(ctx, navigatePatience)
	defer cancel()
	attempt := func(n *session) error {
		s.put(n, q.Path, text)
		answer, err = s.answer(ctx, n, q, text, hidden)
		return late(ctx, err)
	}
	asked := time.Now()
	if err = s.borrow(ctx, attempt); q.Action != "symbols" && s.awaitLoaded(ctx, asked) {
		err = s.borrow(ctx, attempt)
	}
	if err == nil && s.status().State == Indexing {
		answer += "\n[The server is still indexing, so this may not be all.]"
	}
	return answer, err
}

// awaitLoaded waits while a young server reads the project, since until then it finds nothing. It reports whether
// it has been reading since a question was asked.
func (s *server) awaitLoaded(ctx context.Context, asked time.Time) bool {
	for ctx.Err() == nil {
		s.mu.Lock()
		n := s.current
		young := n != nil && asked.Sub(n.began) < loadPatience
		loading := young && len(n.working) > 0 && time.Since(n.began) < loadPatience
		again := young && n.worked.After(asked)
		s.mu.Unlock()
		if !loading {
			return again
		}
		time.Sleep(100 * time.Millisecond)
	}
	return false
}

func (s *server) answer(ctx context.Context, n *session, q Question, text string, hidden func(string) bool) (string, error) {
	symbols, err := s.symbols(ctx, n, q.Path)
	if q.Action == "symbols" {
		var lines []string
		for _, one := range slices.DeleteFunc(symbols, func(one symbol) bool { return one.local }) {
			lines = append(lines, fmt.Sprintf("%s%d: %s %s", strings.Repeat("  ", one.depth), one.Range.Start.Line+1, one.Name, one.Detail))
		}
		return cmp.Or(strings.Join(lines, "\n"), "The file declares nothing."), err
	}
	at, err := locate(text, q, symbols)
	if err != nil {
		return "", err
	}
	params := object{"textDocument": documentAt(q.Path), "position": at}
	if q.Action == "references" {
		params["context"] = object{"includeDeclaration": true}
	}
	var raw json.RawMessage
	if err := s.ask(ctx, n, "textDocument/"+q.Action, params, &raw); err != nil {
		return "", err
	}
	if q.Action == "hover" {
		return cmp.Or(hoverText(gjson.GetBytes(raw, "contents")), "The server knows nothing of it."), nil
	}
	return cmp.Or(s.pool.places(gjson.ParseBytes(raw), hidden), "The server found none."), nil
}

// symbol is a declaration. Its Range is all of it, and SelectionRange its name.
type symbol struct {
	Name, Detail          string
	Kind                  int
	Range, SelectionRange Range
	Location              *struct{ Range Range }
	Children              []symbol
	depth                 int
	// local is set inside a function.
	local bool
}

var lastWord = regexp.MustCompile(`[\pL\pN_$]+$`)

// word is the name by which code refers to a symbol, such as Read for (*File).Read.
func (s symbol) word() string { return lastWord.FindString(s.Name) }

func (s *server) symbols(ctx context.Context, n *session, path string) (flat []symbol, err error) {
	const method, constructor, function = 6, 9, 12
	var tree []symbol
	err = s.ask(ctx, n, "textDocument/documentSymbol", object{"textDocument": documentAt(path)}, &tree)
	var flatten func(symbols []symbol, depth int, local bool)
	flatten = func(symbols []symbol, depth int, local bool) {
		for _, one := range symbols {
			if one.depth, one.local = depth, local; one.Location != nil {
				one.Range, one.SelectionRange = one.Location.Range, one.Location.Range
			}
			flat = append(flat, one)
			flatten(one.Children, depth+1, local || one.Kind == method || one.Kind == constructor || one.Kind == function)
		}
	}
	flatten(tree, 0, false)
	return flat, err
}

// locate finds the symbol in the text, on the line nearest to the one given, since a model's count is often a little off.
func locate(text string, q Question, symbols []symbol) (Position, error) {
	name := lastWord.FindString(strings.TrimSuffix(strings.TrimSpace(q.Symbol), "()"))
	if name == "" {
		return Position{}, tool.Errorf(tool.TypeError, "give the symbol's name, as it is written in the file")
	}
	near := q.Line - 1
	if at := slices.IndexFunc(symbols, func(one symbol) bool { return one.word() == name }); q.Line <= 0 && at >= 0 {
		near = symbols[at].SelectionRange.Start.Line
	}
	word := regexp.MustCompile(`(?:^|[^\pL\pN_$])(` + regexp.QuoteMeta(name) + `)(?:$|[^\pL\pN_$])`)
	var uses, comments []Position
	for i, line := range strings.Split(text, "\n") {
		if found := word.FindStringSubmatchIndex(line); found != nil && comment.MatchString(line) {
			comments = append(comments, Position{i, unitsIn(line[:found[2]])})
		} else if found != nil {
			uses = append(uses, Position{i, unitsIn(line[:found[2]])})
		}
	}
	if len(uses) == 0 {
		if uses = comments; len(uses) == 0 {
			return Position{}, fmt.Errorf("%s is not written in that file; file_search finds one that uses it", name)
		}
	}
	return slices.MinFunc(uses, func(a, b Position) int { return max(a.Line-near, near-a.Line) - max(b.Line-near, near-b.Line) }), nil
}

var comment = regexp.MustCompile(`^\s*(//|/\*|\* |# )`)

func hoverText(contents gjson.Result) string {
	var parts []string
	for _, part := range contents.Array() {
		parts = append(parts, cmp.Or(part.Str, part.Get("value").Str))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// places lists locations with their lines. Of a file outside the checkout it gives no text, since reading that is for the gate to allow.
func (p *Pool) places(found gjson.Result, hidden func(string) bool) string {
	var listed []string
	texts := map[string][]string{}
	for _, place := range found.Array() {
		path := pathOf(cmp.Or(place.Get("uri").Str, place.Get("targetUri").Str))
		line := int(place.Get("range.start.line").Int() + place.Get("targetSelectionRange.start.line").Int())
		if path == "" || hidden(path) {
			continue
		}
		if _, read := texts[path]; !read && p.Files.Contains(path) && len(listed) < maxPlaces {
			text, _ := onDisk(path)
			texts[path] = strings.Split(text, "\n")
		}
		entry := fmt.Sprintf("%s:%d", p.Files.Rel(path), line+1)
		if lines := texts[path]; line < len(lines) {
			entry += ": " + tool.Clip(strings.TrimSpace(lines[line]), 200)
		}
		listed = append(listed, entry)
	}
	if listed = slices.Compact(listed); len(listed) > maxPlaces {
		listed = append(listed[:maxPlaces], fmt.Sprintf("[and %d more]", len(listed)-maxPlaces))
	}
	return strings.Join(listed, "\n")
}
