package language

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/uri"
)

// Position counts lines and UTF-16 units from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range ends before its End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// The severities that count as problems. Past them come information and hints.
const (
	severityError   = 1
	severityWarning = 2
)

// Diagnostic is one thing that a server has found in a file.
type Diagnostic struct {
	Range    Range  `json:"range"`
	Severity int    `json:"severity"`
	Message  string `json:"message"`
	Source   string `json:"source,omitempty"`
	// Tags are 1 for what is unused, and 2 for what is deprecated.
	Tags []int `json:"tags,omitempty"`
}

func addressOf(path string) string { return uri.File(path).String() }

// pathOf is empty for an address that is no file's.
func pathOf(address string) string {
	parsed, err := uri.Parse(address)
	if err != nil || !parsed.IsFile() {
		return ""
	}
	path := parsed.FsPath()
	volume := filepath.VolumeName(path) // an address has its letter in lower case
	return strings.ToUpper(volume) + path[len(volume):]
}

func documentAt(path string) object { return object{"uri": addressOf(path)} }

func unitsIn(text string) int { return len(utf16.Encode([]rune(text))) }

// greeting says what this client can do.
func greeting(root string, options map[string]any) object {
	formats := []string{"markdown", "plaintext"}
	completion := object{
		"snippetSupport": true, "documentationFormat": formats, "labelDetailsSupport": true,
		"resolveSupport": object{"properties": []string{"documentation", "detail", "additionalTextEdits"}},
	}
	return object{
		"processId": os.Getpid(), "clientInfo": object{"name": "Loop Agent"}, "initializationOptions": options,
		"rootUri": addressOf(root), "workspaceFolders": []object{{"uri": addressOf(root), "name": filepath.Base(root)}},
		"capabilities": object{
			"window": object{"workDoneProgress": true}, "experimental": object{"serverStatusNotification": true},
			"workspace": object{
				"configuration": true, "workspaceFolders": true, "symbol": object{}, "diagnostics": object{"refreshSupport": true},
				"didChangeWatchedFiles": object{"dynamicRegistration": true}, "workspaceEdit": object{"documentChanges": true},
			},
			"textDocument": object{
				"synchronization":    object{"didSave": true},
				"publishDiagnostics": object{"versionSupport": true, "relatedInformation": true, "tagSupport": object{"valueSet": []int{1, 2}}},
				"diagnostic":         object{"dynamicRegistration": true},
				"hover":              object{"contentFormat": formats},
				"completion":         object{"completionItem": completion, "contextSupport": true},
				"signatureHelp":      object{"signatureInformation": object{"documentationFormat": formats}},
				"documentSymbol":     object{"hierarchicalDocumentSymbolSupport": true},
				"definition":         object{}, "references": object{}, "rename": object{}, "formatting": object{},
			},
		},
	}
}
