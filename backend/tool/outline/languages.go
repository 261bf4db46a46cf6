//go:build cgo

package outline

import (
	"path/filepath"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// language is a grammar, and a function that notes what one node of it declares.
type language struct {
	grammar func() *sitter.Language
	visit   func(*collector, *sitter.Node)
}

func languageOf(path string) (language, bool) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".go":
		return language{golang.GetLanguage, visitGo}, true
	case ".py", ".pyi", ".pyw":
		return language{python.GetLanguage, visitPython}, true
	case ".js", ".jsx", ".mjs", ".cjs":
		return language{javascript.GetLanguage, visitScript}, true
	case ".ts", ".mts", ".cts":
		return language{typescript.GetLanguage, visitScript}, true
	case ".tsx":
		return language{tsx.GetLanguage, visitScript}, true
	case ".rs":
		return language{rust.GetLanguage, visitRust}, true
	case ".java":
		return language{java.GetLanguage, visitJava}, true
	case ".c":
		return language{c.GetLanguage, visitC}, true
	case ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx":
		return language{cpp.GetLanguage, visitC}, true
	default:
		return language{}, false
	}
}

func visitGo(c *collector, node *sitter.Node) {
	switch node.Type() {
	case "import_spec":
		c.imported(node.ChildByFieldName("path"))
	case "type_spec", "type_alias":
		c.class(node)
	case "function_declaration", "method_declaration":
		c.function(node.ChildByFieldName("name"))
	}
}

func visitPython(c *collector, node *sitter.Node) {
	switch node.Type() {
	case "import_statement":
		for i := range int(node.NamedChildCount()) {
			module := node.NamedChild(i)
			if module.Type() == "aliased_import" {
				module = module.ChildByFieldName("name")
			}
			c.imported(module)
		}
	case "import_from_statement":
		c.imported(node.ChildByFieldName("module_name"))
	case "class_definition":
		c.class(node)
	case "function_definition":
		c.function(node.ChildByFieldName("name"))
	}
}

func visitScript(c *collector, node *sitter.Node) {
	switch node.Type() {
	case "import_statement", "export_statement", "import_require_clause":
		c.imported(node.ChildByFieldName("source"))
	case "call_expression":
		callee, args := c.text(node.ChildByFieldName("function")), node.ChildByFieldName("arguments")
		if (callee == "require" || callee == "import") && args != nil && args.NamedChildCount() > 0 &&
			args.NamedChild(0).Type() == "string" {
			c.imported(args.NamedChild(0))
		}
	case "class_declaration", "abstract_class_declaration", "interface_declaration", "type_alias_declaration", "enum_declaration":
		c.class(node)
	case "function_declaration", "generator_function_declaration", "method_definition", "abstract_method_signature":
		c.function(node.ChildByFieldName("name"))
	case "variable_declarator", "public_field_definition", "field_definition":
		if value := node.ChildByFieldName("value"); value != nil {
			switch value.Type() {
			case "arrow_function", "function_expression", "function", "generator_function":
				c.function(node.ChildByFieldName("name"))
				c.function(node.ChildByFieldName("property"))
			case "class":
				c.class(node)
			}
		}
	}
}

func visitRust(c *collector, node *sitter.Node) {
	switch node.Type() {
	case "use_declaration":
		used := node.ChildByFieldName("argument")
		if used != nil && (used.Type() == "scoped_use_list" || used.Type() == "use_as_clause") {
			used = used.ChildByFieldName("path")
		}
		c.imported(used)
	case "extern_crate_declaration":
		c.imported(node.ChildByFieldName("name"))
	case "struct_item", "enum_item", "union_item", "trait_item", "type_item":
		c.class(node)
	case "function_item", "function_signature_item":
		c.function(node.ChildByFieldName("name"))
	}
}

func visitJava(c *collector, node *sitter.Node) {
	switch node.Type() {
	case "import_declaration":
		c.imported(node.NamedChild(0))
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
		c.class(node)
	case "method_declaration", "constructor_declaration":
		c.function(node.ChildByFieldName("name"))
	}
}

func visitC(c *collector, node *sitter.Node) {
	switch node.Type() {
	case "preproc_include":
		c.imported(node.ChildByFieldName("path"))
	case "struct_specifier", "union_specifier", "enum_specifier", "class_specifier":
		if node.ChildByFieldName("body") != nil {
			c.class(node)
		}
	case "alias_declaration":
		c.class(node)
	case "type_definition":
		if name := node.ChildByFieldName("declarator"); name != nil && name.Type() == "type_identifier" {
			c.symbol(&c.outline.Classes, name)
		}
	case "function_declarator":
		name := node.ChildByFieldName("declarator")
		for name != nil && (name.Type() == "qualified_identifier" || name.Type() == "template_function") {
			name = name.ChildByFieldName("name")
		}
		if name != nil && name.Type() != "parenthesized_declarator" { // that is a pointer to a function
			c.function(name)
		}
	}
}
