// Package outline parses source files for their imports, types and functions, and finds their syntax errors.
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
	MaxSource = 1 << 20
	// parseLimit bounds the parser's time on one file, in microseconds.
	parseLimit = 2_000_000
)

// Symbol is a declared name and its line.
type Symbol struct {
	Name string
	Line int
}

// Outline is what a file declares. Methods are among the functions, and every kind of type among the classes.
type Outline struct {
	Imports            []string
	Classes, Functions []Symbol
}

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

// NewSyntaxError describes a syntax error that after has and before had not, or returns "". Comparing the two keeps
// it quiet about syntax that the grammar does not know.
func NewSyntaxError(path, before, after string) string {
	now := syntaxErrors(path, after)
	if len(now) == 0 {
		return ""
	}
	old := syntaxErrors(path, before)
	if len(now) <= len(old) {
		return ""
	}
	for _, fault := range now {
		if !slices.ContainsFunc(old, func(known Symbol) bool { return known.Name == fault.Name }) {
			return fmt.Sprintf("line %d: %s", fault.Line, fault.Name)
		}
	}
	return fmt.Sprintf("line %d: %s", now[0].Line, now[0].Name)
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
