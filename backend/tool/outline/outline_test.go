package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"loopagent/backend/tool/outline"
)

func TestEachLanguageIsParsedAndNotMatched(t *testing.T) {
	for path, c := range map[string]struct{ source, want string }{
		"a.go":   {"package a\nimport (\"fmt\"; x \"os\")\n// func no()\ntype (Cart struct{}; ID = int)\nfunc (c *Cart) Add() {}\nfunc New[T any]() {}", "[fmt os] [Cart ID] [Add New]"},
		"a.py":   {"import os.path as p, sys\nfrom .x import y\nT = '''\ndef no():\n'''\n@dec\nclass Shop:\n    async def sell(self): pass", "[os.path sys .x] [Shop] [sell]"},
		"a.js":   {"const fs = require('fs');\nimport a from \"a\";\nclass V { draw() {} go = () => 1 }\nfunction* gen() {}\nconst f = function () {};", "[fs a] [V] [draw go gen f]"},
		"a.ts":   {"export * from './b';\ninterface I {}\ntype T = 1;\nenum E {}\nexport const f = <X>(x: X) => x;", "[./b] [I T E] [f]"},
		"a.tsx":  {"import React from 'react';\nexport default function App() { return <p>function no() {}</p>; }", "[react] [] [App]"},
		"a.rs":   {"use std::io::{self, Read};\nuse a::B;\nstruct S;\ntrait T { fn sig(&self); }\nimpl S { pub fn new() -> S { S } }", "[std::io a::B] [S T] [sig new]"},
		"A.java": {"import java.util.List;\nclass A { A() {} void run() {} record P(int x) {} }", "[java.util.List] [A P] [A run]"},
		"a.c":    {"#include <stdio.h>\n#include \"a.h\"\ntypedef struct { int (*no)(void); } Pt;\nstruct Pt2 *make(void) { return 0; }", "[stdio.h a.h] [Pt] [make]"},
		"a.cpp":  {"#include <vector>\nnamespace n { class W { int size() const { return 0; } }; }\nvoid n::W::draw() {}", "[vector] [W] [size draw]"},
		"a.txt":  {"def no(): pass", "[] [] []"},
	} {
		got := outline.Parse(path, c.source)
		names := func(symbols []outline.Symbol) (list []string) {
			for _, symbol := range symbols {
				list = append(list, symbol.Name)
			}
			return list
		}
		if text := fmt.Sprint(got.Imports, names(got.Classes), names(got.Functions)); text != c.want {
			t.Errorf("%s: %s, want %s", path, text, c.want)
		}
	}
}

func TestOnlyASyntaxErrorThatAnEditIntroducedIsReported(t *testing.T) {
	const good, bad = "def a():\n    return 1\n", "def a():\n    return (1\n"
	if got := outline.NewSyntaxError("a.py", good, bad); !strings.HasPrefix(got, "line ") {
		t.Errorf("a new error gives %q", got)
	}
	if got := outline.NewSyntaxError("a.go", "", "package a\n\nfunc f() {\n"); got == "" {
		t.Error("a missing brace in a new file goes unseen")
	}
	for _, c := range [][2]string{{bad, "# note\n" + bad}, {bad, good}, {good, good + "x = 1\n"}} {
		if got := outline.NewSyntaxError("a.py", c[0], c[1]); got != "" {
			t.Errorf("%q gives %q", c[1], got)
		}
	}
}
