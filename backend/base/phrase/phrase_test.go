package phrase_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"loopagent/backend/base/phrase"
)

func TestAnErrorKeepsItsCodesThroughAnyWrapping(t *testing.T) {
	catalog := phrase.Catalog{"inner": "内 {1}", "outer": "{2} 外 {1}", "system.missing": "不存在"}
	inner := phrase.Errorf("inner", "no %q at 100%%", "{1}")
	_, missing := os.Open("no-such-file")
	for want, err := range map[string]error{
		`内 "{1}"`:            inner,
		`内 "{1}" 外 0.50`:     phrase.Errorf("outer", "%.2f: %w", 0.5, inner),
		`plain: 内 "{1}" end`: fmt.Errorf("plain: %w end", inner),
		"other\n内 \"{1}\"":   errors.Join(errors.New("other"), inner),
		"no-such-file: 不存在":  missing,
		"not in the catalog": phrase.Errorf("unknown", "not in the catalog"),
	} {
		said := phrase.Of(err)
		if got := catalog.Say(said); got != want || (phrase.Catalog{}).Say(said) != err.Error() {
			t.Errorf("%q is said as %q, and in English as %q", err, got, said.Text)
		}
	}
	if !errors.Is(phrase.Errorf("outer", "%w", missing), fs.ErrNotExist) {
		t.Error("the cause is lost")
	}
}

// formats finds each code in the source, with its English.
func formats(t *testing.T) map[string]string {
	found := map[string]string{}
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "frontend" || entry.Name() == "build") {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok || !makesPhrase(file, call) {
				continue
			}
			code, format := literal(call.Args[0]), literal(call.Args[1])
			if known, seen := found[code]; code == "" || format == "" || (seen && known != format) {
				t.Errorf("%s: the code %q must be a literal, with one literal format", path, code)
			}
			found[code] = format
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func makesPhrase(file *ast.File, call *ast.CallExpr) bool {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		return file.Name.Name == "phrase" && function.Name == "New"
	case *ast.SelectorExpr:
		from, ok := function.X.(*ast.Ident)
		return ok && from.Name == "phrase" && (function.Sel.Name == "New" || function.Sel.Name == "Errorf")
	}
	return false
}

func literal(expression ast.Expr) string {
	switch value := expression.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(value.Value)
		return text
	case *ast.BinaryExpr:
		return literal(value.X) + literal(value.Y)
	}
	return ""
}

func TestEveryCodeHasATranslationThatFitsItsArguments(t *testing.T) {
	catalog, err := phrase.Load("zh-CN")
	if err != nil {
		t.Fatal(err)
	}
	english := formats(t)
	for code, format := range english {
		if catalog[code] == "" {
			t.Errorf("%q has no translation: %s", code, format)
		}
		count := strings.Count(strings.ReplaceAll(format, "%%", ""), "%")
		for _, match := range regexp.MustCompile(`\{(\d+)\}`).FindAllStringSubmatch(catalog[code], -1) {
			if n, _ := strconv.Atoi(match[1]); n < 1 || n > count {
				t.Errorf("%q has no argument %d", code, n)
			}
		}
	}
	for code := range catalog {
		if english[code] == "" {
			t.Errorf("nothing says %q", code)
		}
	}
}
