package language

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/tool"
)

// providers names, for each request that the editor may make, what a server must have said that it can do.
func providers() map[string]string {
	return map[string]string{
		"textDocument/hover": "hoverProvider", "textDocument/completion": "completionProvider",
		"textDocument/signatureHelp": "signatureHelpProvider", "textDocument/definition": "definitionProvider",
		"textDocument/references": "referencesProvider", "textDocument/rename": "renameProvider",
		"textDocument/formatting": "documentFormattingProvider", "textDocument/documentSymbol": "documentSymbolProvider",
		"workspace/symbol": "workspaceSymbolProvider", "completionItem/resolve": "completionProvider.resolveProvider",
	}
}

// Ask puts one of the editor's requests about a file to its server. The answer has paths where the server's has addresses.
func (p *Pool) Ask(ctx context.Context, path, method string, params map[string]any) (answer any, err error) {
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	err = p.forEditor(ctx, path, func(s *server, n *session) error {
		if able := n.capabilities.Get(providers()[method]); providers()[method] == "" || !able.Exists() || able.Type == gjson.False {
			return phrase.Errorf("language.unable", "the language server for %s cannot do that; Settings, Languages can name another", s.kind.name)
		}
		if !triggers(n, params) {
			return nil
		}
		params = maps.Collect(maps.All(params))
		if strings.HasPrefix(method, "textDocument/") {
			params["textDocument"] = documentAt(path)
		}
		if method == "textDocument/rename" { // its edits must fit the files that are not open too
			s.catchUp(ctx, n)
		}
		var raw json.RawMessage
		if err := s.ask(ctx, n, method, params, &raw); err != nil {
			return late(ctx, err)
		}
		return json.Unmarshal(raw, &answer)
	})
	return p.withPaths(answer), err
}

// triggers is false for a completion that a character has set off which means nothing in the server's language.
func triggers(n *session, params object) bool {
	cause, _ := params["context"].(object)
	character, typed := cause["triggerCharacter"].(string)
	known := n.capabilities.Get("completionProvider.triggerCharacters").Array()
	return !typed || slices.ContainsFunc(known, func(one gjson.Result) bool { return one.Str == character })
}

func late(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return phrase.Errorf("language.late", "the language server did not answer in time; it may still be indexing, and the status bar can restart it")
	}
	return err
}

// forEditor does something once a file's server has the editor's text.
func (p *Pool) forEditor(ctx context.Context, path string, work func(*server, *session) error) error {
	s := p.serverFor(path)
	if s == nil {
		return phrase.Errorf("language.none", "no language server is known for this kind of file; the setting languages can name one")
	}
	n, err := s.await(ctx)
	if err != nil {
		return err
	}
	if !s.take(ctx) {
		return late(ctx, nil)
	}
	s.mirror(n)
	s.release()
	return work(s, n)
}

func (p *Pool) withPaths(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = p.withPaths(item)
		}
	case map[string]any:
		named := make(map[string]any, len(value))
		for key, item := range value {
			if key == "data" { // the server's own, which goes back as it came
				named[key] = item
				continue
			}
			if address, ok := item.(string); ok && (key == "uri" || key == "targetUri") {
				item = p.Files.Rel(pathOf(address))
			} else if strings.HasPrefix(key, "file:") {
				key = p.Files.Rel(pathOf(key))
			}
			named[key] = p.withPaths(item)
		}
		return named
	}
	return value
}

// Lines returns some lines of a file, counted from 0, as the editor or else the disk has them.
func (p *Pool) Lines(path string, wanted []int) []string {
	buffer, open := p.openBuffers()[path]
	if !open {
		buffer.text, _ = onDisk(path)
	}
	all, lines := strings.Split(buffer.text, "\n"), make([]string, len(wanted))
	for i, line := range wanted {
		if line >= 0 && line < len(all) {
			lines[i] = tool.Clip(strings.TrimSpace(all[line]), 200)
		}
	}
	return lines
}
