package outline

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// commented names the files whose readers take comments and trailing commas.
var commented = regexp.MustCompile(`\.jsonc$|(^|/)([tj]sconfig|devcontainer|deno|\.eslintrc)[^/]*\.json$|(^|/)\.(vscode|loopagent)/`)

// newJSONError is NewSyntaxError for JSON, JSON lines and notebooks. A file that was not valid before is left alone.
func newJSONError(path, before, after string) string {
	checks := []func(string) string{strictFault, relaxedFault}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".ipynb":
		checks = []func(string) string{notebookFault, strictFault}
	case extension == ".jsonl" || extension == ".ndjson":
		checks = []func(string) string{linesFault}
	case extension != ".json" && extension != ".jsonc":
		return ""
	case commented.MatchString(filepath.ToSlash(path)):
		checks = checks[1:]
	}
	for _, fault := range checks {
		if before == "" || fault(before) == "" {
			return fault(after)
		}
	}
	return ""
}

func strictFault(text string) string {
	var value json.RawMessage
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &value))
	if !ok {
		return ""
	}
	line := 1 + strings.Count(text[:max(min(int(syntax.Offset), len(text))-1, 0)], "\n")
	return fmt.Sprintf("line %d: %v, so it is not valid JSON", line, syntax)
}

func relaxedFault(text string) string {
	if _, err := hujson.Parse([]byte(text + "\n")); err != nil {
		return strings.TrimPrefix(err.Error(), "hujson: ") + ", so it is not valid JSON"
	}
	return ""
}

func linesFault(text string) string {
	number := 0
	for line := range strings.Lines(text) {
		if number++; strings.TrimSpace(line) != "" && !json.Valid([]byte(line)) {
			return fmt.Sprintf("line %d: it is not valid JSON", number)
		}
	}
	return ""
}

func notebookFault(text string) string {
	if fault := strictFault(text); fault != "" {
		return fault + ". A cell's source is JSON strings: escape its quotes and line ends"
	}
	var notebook struct {
		Format int `json:"nbformat"`
		Cells  []struct {
			Type   string `json:"cell_type"`
			Source any    `json:"source"`
		} `json:"cells"`
	}
	if json.Unmarshal([]byte(text), &notebook) != nil || notebook.Cells == nil || notebook.Format == 0 {
		return "the top: a notebook needs nbformat and a list of cells"
	}
	for i, cell := range notebook.Cells {
		if cell.Type == "" || cell.Source == nil {
			return fmt.Sprintf("cell %d: it needs cell_type and source", i+1)
		}
	}
	return ""
}
