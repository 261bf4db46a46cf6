//go:build cgo

package outline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

const (
	// MaxSource bounds a file that is parsed.
	MaxSource  = 1 << 20
	hasParsers = true
	// parseLimit bounds the parser's time on one file, in microseconds.
	parseLimit = 2_000_000
)

// Parse outlines a file in the language that its name shows. Any other gives an empty outline.
func Parse(path, source string) Outline {
	c := collector{source: source}
	withTree(path, source, func(lang language, root *sitter.Node) {
		cursor := sitter.NewTreeCursor(root)
		defer cursor.Close()
		for {
			if node := cursor.CurrentNode(); node.IsNamed() {
				lang.visit(&c, node)
			}
			if cursor.GoToFirstChild() {
				continue
			}
			for !cursor.GoToNextSibling() {
				if !cursor.GoToParent() {
					return
				}
			}
		}
	})
	return c.outline
}

func withTree(path, source string, use func(language, *sitter.Node)) {
	lang, ok := languageOf(path)
	if !ok || len(source) > MaxSource {
		return
	}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(lang.grammar())
	parser.SetOperationLimit(parseLimit)
	tree, err := parser.ParseCtx(context.Background(), nil, []byte(source))
	if err != nil {
		return
	}
	defer tree.Close()
	use(lang, tree.RootNode())
}

type collector struct {
	source  string
	outline Outline
}

func (c *collector) text(node *sitter.Node) string {
	if node == nil {
		return ""
	}
	return c.source[node.StartByte():node.EndByte()]
}

func (c *collector) imported(node *sitter.Node) {
	if name := strings.Trim(c.text(node), "\"'`<>"); name != "" && !slices.Contains(c.outline.Imports, name) {
		c.outline.Imports = append(c.outline.Imports, strings.Clone(name))
	}
}

func (c *collector) class(node *sitter.Node) {
	c.symbol(&c.outline.Classes, node.ChildByFieldName("name"))
}

func (c *collector) function(name *sitter.Node) { c.symbol(&c.outline.Functions, name) }

func (c *collector) symbol(list *[]Symbol, name *sitter.Node) {
	if text := c.text(name); text != "" {
		*list = append(*list, Symbol{Name: strings.Clone(text), Line: int(name.StartPoint().Row) + 1})
	}
}

func syntaxErrors(path, source string) []Symbol {
	var faults []Symbol
	var search func(node *sitter.Node)
	search = func(node *sitter.Node) {
		line, found := int(node.StartPoint().Row)+1, len(faults)
		switch {
		case node.IsMissing():
			faults = append(faults, Symbol{Name: fmt.Sprintf("%q is missing", node.Type()), Line: line})
		case node.IsError():
			text, _, _ := strings.Cut(source[node.StartByte():node.EndByte()], "\n")
			faults = append(faults, Symbol{Name: fmt.Sprintf("cannot parse %.80q", text), Line: line})
		case node.HasError():
			for i := range int(node.ChildCount()) {
				search(node.Child(i))
			}
			if len(faults) == found {
				faults = append(faults, Symbol{Name: "something is missing", Line: line})
			}
		}
	}
	withTree(path, source, func(_ language, root *sitter.Node) { search(root) })
	return faults
}
