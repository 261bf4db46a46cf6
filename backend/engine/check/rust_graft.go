package check

import (
	"slices"
	"strings"
)

// rustGraft moves the tests of one version of a Rust file, the donor, into the code of another.
type rustGraft struct {
	code, tests string
	donors      map[string][]*rustItem
	// used holds each word of the code outside its tests. gone holds the names that only the donor defines.
	used, gone map[string]bool
	// filled holds the containers that have their tests: a type may have several impl blocks.
	filled map[string]bool
	edits  []edit
}

func graftRust(code, tests string) string {
	into, from := parseRust(code), parseRust(tests)
	g := &rustGraft{code: code, tests: tests, donors: map[string][]*rustItem{"": {from}},
		used: map[string]bool{}, gone: map[string]bool{}, filled: map[string]bool{}}
	into.walk(func(item *rustItem) {
		if item.forTests {
			return
		}
		for _, t := range item.ownTokens() {
			g.used[t.text] = true
		}
	})
	from.walk(func(item *rustItem) {
		g.donors[item.key] = append(g.donors[item.key], item)
		if item.defines() && !item.forTests && !g.used[item.name] {
			g.gone[item.name] = true
		}
	})
	for g.spreadLoss(from, false) {
	}
	g.fill(into)
	return edited(code, g.edits)
}

// ownTokens leaves out the items of a container.
func (it *rustItem) ownTokens() []token {
	if len(it.items) == 0 {
		return it.tokens
	}
	return it.tokens[:slices.IndexFunc(it.tokens, func(t token) bool { return t.text == "{" })]
}

func (it *rustItem) defines() bool {
	return !slices.Contains([]string{"", innerDocs, "impl", "use"}, it.kind)
}

// spreadLoss marks as gone the tests' helpers and imports that need what is gone, and reports whether it found any.
func (g *rustGraft) spreadLoss(container *rustItem, inTests bool) (found bool) {
	lose := func(name string) {
		if !g.gone[name] && !g.used[name] && name != "*" {
			g.gone[name], found = true, true
		}
	}
	for _, item := range container.items {
		forTests := inTests || item.forTests
		for _, imported := range item.imports() {
			if forTests && g.needsGone(tokenize(imported.path, rust)) {
				lose(imported.name)
			}
		}
		if forTests && item.defines() && !item.isTest && g.needsGone(item.ownTokens()) {
			lose(item.name)
		}
		found = g.spreadLoss(item, forTests) || found
	}
	return found
}

func (g *rustGraft) needsGone(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return g.gone[t.text] })
}

// fill takes the tests out of one of the code's containers, and puts in the donor's.
func (g *rustGraft) fill(container *rustItem) {
	var staying []*rustItem
	for _, item := range container.items {
		donors := g.donors[item.key]
		// A test that lost its attribute is still that test. A helper that the code itself calls must stay.
		disguised := len(donors) > 0 && (donors[0].isTest || (donors[0].forTests && len(donors[0].items) > 0 && item.kind == "mod"))
		needed := item.defines() && !item.isTest && item.kind != "mod" && g.used[item.name] &&
			!slices.ContainsFunc(donors, func(donor *rustItem) bool { return donor.forTests })
		if disguised || (item.forTests && !needed) {
			g.edits = append(g.edits, edit{item.start, item.end, ""})
		} else {
			staying = append(staying, item)
		}
	}
	if !g.filled[container.key] {
		g.filled[container.key] = true
		for _, donor := range g.donors[container.key] {
			g.insert(donor, staying, container.itemsEnd)
		}
	}
	for _, item := range staying {
		if g.document(item); len(item.items) > 0 {
			g.fill(item)
		}
	}
}

// insert keeps each of the donor's tests before the item that followed it, since a macro must precede its uses.
func (g *rustGraft) insert(donor *rustItem, staying []*rustItem, end int) {
	bound := map[string]bool{}
	for _, item := range staying {
		if item.defines() && !item.notForTests {
			bound[item.name] = true
		}
		for _, imported := range item.imports() {
			bound[imported.name] = bound[imported.name] || (!item.notForTests && imported.name != "*")
		}
	}
	var waiting, all string
	for _, item := range donor.items {
		at := slices.IndexFunc(staying, func(other *rustItem) bool { return other.key == item.key })
		switch {
		case item.forTests && (!item.defines() || !bound[item.name]):
			text := "\n" + g.pruned(item, bound) + "\n"
			waiting, all = waiting+text, all+text
		case at >= 0 && waiting != "":
			g.edits = append(g.edits, edit{staying[at].start, staying[at].start, waiting})
			waiting = ""
		}
	}
	g.edits = append(g.edits, edit{end, end, waiting + g.borrowedImports(donor, all, bound)})
}

// borrowedImports returns the imports of the donor's code on which its tests rely through `use super::*`.
func (g *rustGraft) borrowedImports(donor *rustItem, tests string, bound map[string]bool) (text string) {
	words := strings.Fields(spelled(tokenize(tests, rust)))
	for _, item := range donor.items {
		for _, imported := range item.imports() {
			// A trait is used without being named, and one of the standard library is sure to exist still.
			wanted := slices.Contains(words, imported.name) || (len(words) > 0 && strings.HasPrefix(imported.path, "std::"))
			if wanted && !item.forTests && item.start == item.tokens[0].start && !bound[imported.name] &&
				imported.name != "*" && !g.needsGone(tokenize(imported.path, rust)) {
				text += "\n#[cfg(test)]\n#[allow(unused_imports)]\nuse " + imported.path + ";\n"
			}
		}
	}
	return text
}

// pruned returns the text of one of the donor's test items, less what needs something that is gone,
// and less the imports of names that are bound already.
func (g *rustGraft) pruned(item *rustItem, bound map[string]bool) string {
	if imports := item.imports(); len(imports) > 0 {
		var paths []string
		for _, imported := range imports {
			if !bound[imported.name] && !g.needsGone(tokenize(imported.path, rust)) {
				paths = append(paths, imported.path)
			}
		}
		if len(paths) < len(imports) {
			keyword := item.tokens[slices.IndexFunc(item.tokens, func(t token) bool { return t.text == "use" })]
			return g.tests[item.start:keyword.end()] + " {" + strings.Join(paths, ", ") + "};"
		}
	}
	if g.needsGone(item.ownTokens()) {
		return ""
	}
	var edits []edit
	for _, inner := range item.items {
		edits = append(edits, edit{inner.start - item.start, inner.end - item.start, g.pruned(inner, nil)})
	}
	return edited(g.tests[item.start:item.end], edits)
}

// document gives an item the doc tests that it has in the donor.
func (g *rustGraft) document(item *rustItem) {
	lines, have := item.docs.split()
	wanted := ""
	if donors := g.donors[item.key]; len(donors) > 0 && !g.filled["docs"+item.key] {
		g.filled["docs"+item.key] = true
		if _, examples := donors[0].docs.split(); examples != "" && !g.needsGone(tokenize(examples, rust)) {
			lines, wanted = donors[0].docs.lines(), examples
		}
	}
	if have != wanted {
		g.edits = append(g.edits, item.docs.rewritten(lines)...)
	}
}
