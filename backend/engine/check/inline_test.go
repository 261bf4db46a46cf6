package check_test

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopagent/backend/base/filetest"
	"loopagent/backend/engine/check"
)

func graft(path, code, tests string) string {
	return string(check.Graft(path, []byte(code), []byte(tests)))
}

func TestAGraftHasOneVersionsCodeAndTheOthersDoctests(t *testing.T) {
	const five, six = "'''\n    >>> f()\n    5\n    '''", "r\"\"\"\n    >>> f()\n    6\"\"\""
	for _, c := range []struct{ name, code, tests, want string }{
		{"changed", "def f():\n    " + six + "\n    new\n", "def f():\n    " + five + "\n    old\n", "def f():\n    " + five + "\n    new\n"},
		{"removed", "async def f(\n  a: int,\n):  # why\n  if a: new\n", "def f():\n    " + five, "async def f(\n  a: int,\n):  # why\n  " + five + "\n  if a: new\n"},
		{"on one line", "def f(): new\n", "def f():\n    " + five, "def f(): " + five + "; new\n"},
		{"added", "def f():\n    " + five, "def f(): old", "def f():\n    '''\n    --> f()\n    5\n    '''"},
		{"of an item that is gone", "class B:\n  def f(): new\n", "class A:\n  def f():\n    " + five, "class B:\n  def f(): new\n"},
		{"of the module", "#!/bin/python\nimport os\n", five, "#!/bin/python\n" + five + "\nimport os\n"},
		{"in a string that is no docstring", "x = " + six, "x = " + five, "x = " + six},
		{"of a file that is gone", "", five, ""},
	} {
		if got := graft("calc.py", c.code, c.tests); got != c.want {
			t.Errorf("a doctest %s:\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

const oldRust = `//! Sums.
use std::collections::HashMap;
#[cfg(test)]
use std::{fmt::Debug, rc::Rc};
#[cfg(test)]
macro_rules! same { ($a:expr, $b:expr) => { assert_eq!($a, $b) }; }

/// ~~~
/// assert_eq!(calc::add(1, 1), 2); // old_doc
/// ~~~
#[inline]
pub fn add(a: i32, b: i32) -> i32 { let _old_code = ('}', "}", r#""}"#); a + b }
pub fn table() -> HashMap<i32, i32> { HashMap::new() }
pub const fn half<'a>(a: &'a i32) -> i32 { *a / 2 }
pub struct Sum;
impl Sum {
    #[cfg(test)]
    fn sample() -> Self { Sum }
}
#[test]
fn old_alone() { same!(add(0, 0), 0); let _: Rc<dyn Debug> = Rc::new(1); }
#[cfg(all(test, not(miri)))]
mod tests {
    use super::*;
    use super::{add, half as halve};
    fn two() -> i32 { halve(&4) }
    #[test]
    fn old_adds() { same!(add(2, 3), 5); Sum::sample(); HashMap::<i32, i32>::new(); }
    #[test]
    fn old_halves() { same!(two(), 2) }
}
`

const newRust = `//! Sums.
//!
//! ~~~
//! calc::add(0, 0); // new_doc
//! ~~~
use std::rc::Rc;
/* #[cfg(test)] /* { */ */
pub fn add(a: i32, b: i32) -> i32 { let _new_code = Rc::new(1); a + b }
/**
 * ~~~
 * calc::double(1); // new_double_doc
 * ~~~
 */
pub fn double(a: i32) -> i32 { a * 2 }
pub struct Sum;
impl Sum {}
pub fn old_alone() {}
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn new_adds() { assert_eq!(add(2, 2), *Rc::new(4)) }
    #[test]
    fn new_doubles() { assert_eq!(double(2), 4) }
} // the end`

func TestAGraftOfRustCompilesEitherWay(t *testing.T) {
	for _, c := range []struct{ name, code, tests, has, lacks string }{
		{"old tests", newRust, oldRust, "_new_code old_adds old_alone old_doc", "_old_code old_halves new_adds new_doc new_double_doc"},
		{"new tests", oldRust, newRust, "_old_code new_adds new_doc", "_new_code old_adds old_alone old_doc new_doubles new_double_doc"},
		{"no tests", oldRust, "", "_old_code", "#[test] cfg(test) ~~~"},
		{"tests switched off", strings.Replace(oldRust, "all(test, not(miri))", "any()", 1), oldRust, "not(miri) old_halves", "any()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := graft("src/lib.rs", c.code, c.tests)
			for word := range strings.FieldsSeq(c.has + " " + c.lacks) {
				if want := strings.Contains(" "+c.has+" ", " "+word+" "); strings.Contains(got, word) != want {
					t.Errorf("%s: want %v in\n%s", word, want, got)
				}
			}
			if _, err := exec.LookPath("rustc"); err != nil {
				t.Skip("no rustc")
			}
			rustc := exec.Command("rustc", "--edition=2021", "--test", "--emit=metadata", "calc.rs")
			rustc.Dir = string(filetest.New(t, map[string]string{"calc.rs": got}))
			if output, err := rustc.CombinedOutput(); err != nil {
				t.Errorf("%s\n%s", output, got)
			}
		})
	}
}

func TestHalfWrittenSourceIsJudgedWithoutAPanic(t *testing.T) {
	filetest.Must(t, flag.Set("rapid.seed", "1"))
	pieces := strings.Fields("#[test] #[cfg(test)] # ! [ ] { } ( ) ; : :: , fn mod impl use const self a /// //! /** /* */ ``` ' \" ''' r#\" \\ def class async >>>")
	text := rapid.Custom(func(t *rapid.T) string {
		words := rapid.SliceOfN(rapid.SampledFrom(append(pieces, "\n", "\n ")), 0, 30).Draw(t, "words")
		return strings.Join(words, rapid.SampledFrom([]string{" ", ""}).Draw(t, "gap"))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		for _, path := range []string{"a.rs", "a.py", "build.gradle", "package.json"} {
			roleOf(path, path, a, b)
			graft(path, a, b)
			graft(path, oldRust, b)
			graft(path, a, oldRust)
		}
		check.Renamed(check.Declared{Source: []byte(a), Title: "a", Line: 2}, check.Declared{Source: []byte(b), Title: "a"})
	})
}

func TestATestIsRenamedOnlyIfItsBodyIsMuchTheSame(t *testing.T) {
	const (
		py = "def test_first():\n    assert other()\n\n\ndef old():\n    assert div(4, 2) == 2\n\n\ndef test_last():\n    pass\n"
		js = "describe('div', () => {\n  it('old', () => {\n    expect(div(4, 2)).toBe('2')\n  })\n  it('more', () => { more() })\n})\n"
		g  = "func old(t *testing.T) {\n\tif Div(4, 2) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
		rs = "    #[test]\n    fn old() { assert_eq!(div(4, 2), 2); }\n}\n"
	)
	for _, c := range []struct {
		old, new string
		want     bool
	}{
		{py, "def new():\n    '''Divides.'''\n    assert div(4, 2) == 2  # exact\n", true},
		{py, "class T(TestCase):\n    def new(self):\n        self.assertEqual(div(4, 2), 2)\n", true},
		{py, "def new():\n    assert div(4, 2) == 2\n    assert div(6, 2) == 3\n", true},
		{py, "def new():\n    assert True\n", false},
		{py, "def new():\n    pass  # assert div(4, 2) == 2\n", false},
		{py, "def new():\n    div(4, 2) == 2\n", false},
		{py, "def new():\n    assert sub(4, 2) == 2\n", false},
		{py, "def new():\n    assert div(4, 2) == 8\n", false},
		{py, "def other():\n    assert div(4, 2) == 2\n", false},
		{js, "test(\"new\", async () => {\n  expect(div(4, 2)).toBe(\"2\");\n});\n", true},
		{js, "it('new', () => {\n  expect(2).toBe(2)\n})\n", false},
		{g, strings.Replace(g, "old", "new", 1), true},
		{g, "func new(t *testing.T) {}\n", false},
		{rs, "#[test]\nfn new() {\n    assert_eq!(div(4, 2), 2);\n}\n", true},
		{rs, "#[test]\nfn new() { assert_eq!(2, 2); }\n", false},
	} {
		old, new := check.Declared{Source: []byte(c.old), Title: "old"}, check.Declared{Source: []byte(c.new), Title: "new"}
		if got := check.Renamed(old, new); got != c.want {
			t.Errorf("%v for\n%s\nand\n%s", got, c.old, c.new)
		}
	}
	twice := []byte("class A:\n  def t(self):\n    assert a(1)\nclass B:\n  @slow\n  def t(self):\n    assert b(2)\n")
	moved := check.Declared{Source: []byte("def u():\n  assert b(2)\n"), Title: "u", Line: 1}
	if check.Renamed(check.Declared{Source: twice, Title: "t", Line: 2}, moved) || !check.Renamed(check.Declared{Source: twice, Title: "t", Line: 5}, moved) {
		t.Error("the line does not choose between two tests of one title")
	}
}
