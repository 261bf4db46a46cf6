package phrase

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// Each language has a folder, with one file for each part of the program.
//
//go:embed zh-CN/*.json
var translations embed.FS

// Catalog holds one language's words by code. In them, {1} is the first argument.
type Catalog map[string]string

// Load returns the catalog of a language. That of English, or of an unknown one, is empty.
func Load(language string) (Catalog, error) {
	catalog := Catalog{}
	files, _ := fs.ReadDir(translations, language)
	for _, file := range files {
		data, err := translations.ReadFile(language + "/" + file.Name())
		if err == nil {
			err = json.Unmarshal(data, &catalog)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the translations in %s: %w", file.Name(), err)
		}
	}
	return catalog, nil
}

var placeholders = regexp.MustCompile(`\{\d+\}`)

// Say words a phrase. One that the catalog lacks stays in English.
func (c Catalog) Say(p Phrase) string {
	if p.Code == Joined && len(c) > 0 {
		var text strings.Builder
		for _, part := range p.Args {
			text.WriteString(c.Say(part))
		}
		return text.String()
	}
	words, known := c[p.Code]
	if !known {
		return p.Text
	}
	return placeholders.ReplaceAllStringFunc(words, func(placeholder string) string {
		n, _ := strconv.Atoi(strings.Trim(placeholder, "{}"))
		if n < 1 || n > len(p.Args) {
			return ""
		}
		return c.Say(p.Args[n-1])
	})
}
