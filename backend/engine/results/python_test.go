package results

import "testing"

const pytestResults = `runner pytest
	passed tests/test_calc.py::TestAdd::test_doubles[1]
	passed tests/test_calc.py::TestAdd::test_doubles[a - b]
	failed tests/test_calc.py::test_wrong
	failed tests/test_calc.py::test_teardown
	skipped tests/test_calc.py::test_known
`

func TestPytestIsRead(t *testing.T) {
	need(t, "python3", "-c", "import pytest")
	const run, all = "python3 -m pytest ", pytestResults + "skipped tests/test_calc.py::test_later\n"
	outputs := map[string]string{"tests/test_calc.py::test_wrong": "five is not six", "tests/test_calc.py::test_teardown": "still open"}
	try(t, "pytest", []trial{
		{name: "with doctests", command: run + "-q --doctest-modules calc.py tests", want: all + "passed calc.py::calc.add",
			outputs: outputs, hidden: []string{"PASSED", "loopagent"}},
		{name: "in a folder", command: "cd tests && " + run + "--color=yes", want: all},
		{name: "from its output where PYTHONPATH is replaced", command: "PYTHONPATH=. " + run + "--color=yes tests",
			want: pytestResults + "unnamed 0 passed, 1 skipped", outputs: outputs, hidden: []string{"PASSED"}},
		{name: "with subtests as one test", command: run + "extra/parts.py", want: "runner pytest; failed extra/parts.py::Parts::test_each"},
		{name: "when it stops at a failure", command: run + "-x tests -k 'wrong or teardown'",
			want: "runner pytest; failed tests/test_calc.py::test_wrong; stopped"},
		{name: "narrowed", command: run + "tests", only: []Test{{File: "tests/test_calc.py", Title: "test_wrong"}},
			want: "runner pytest; failed tests/test_calc.py::test_wrong"},
		{name: "when it finds nothing", command: run + "tests -k nothing", want: "runner pytest"},
		{name: "when a file fails to load", command: run + "extra/broken.py", want: "runner pytest; fault extra/broken.py; stopped",
			outputs: map[string]string{"extra/broken.py": "no_such_module"}},
		{name: "when a conftest fails to load", command: run + "extra/conf", want: "runner pytest; fault extra/conf/conftest.py"},
		{name: "when a test tells it to exit", command: run + "extra/leaves.py", want: "runner pytest; passed extra/leaves.py::test_first; cut"},
		{name: "when an import exits", command: run + "extra/dies.py", want: "runner pytest; cut"},
		{name: "without the pytest that a test starts", command: run + "-s extra/spawns.py", want: "runner pytest; passed extra/spawns.py::test_spawns"},
		{name: "once beside its JUnit report", command: "true; " + run + "tests --junitxml=report.xml", want: all},
		{name: "under xdist", command: run + "-n2 tests", recording: "pytest-xdist", want: all, outputs: outputs},
	})
}

func TestUnittestIsRead(t *testing.T) {
	const run = "python3 -m unittest "
	const failures = "runner unittest; failed test_calc.Add.test_each @test_calc.py; failed test_calc.Add.test_wrong @test_calc.py\n"
	const all = failures + `passed test_calc.Add.test_adds @test_calc.py
		skipped test_calc.Add.test_known @test_calc.py; skipped test_calc.Add.test_later @test_calc.py;`
	outputs := map[string]string{"test_calc.Add.test_each": "two is not one", "test_calc.Add.test_wrong": "five is not six"}
	try(t, "unittest", []trial{
		{name: "when it is quiet", command: run + "-q", want: all, outputs: outputs},
		{name: "from a script", command: "python3 test_calc.py", want: all},
		{name: "from its output where PYTHONPATH is replaced", command: "PYTHONPATH=. " + run,
			want: failures + "unnamed 1 passed, 2 skipped", outputs: outputs},
		{name: "from its verbose output", command: "PYTHONPATH=. " + run + "-v test_calc broken fixture",
			want: all + "fault broken.py; fault fixture.py"},
		{name: "when it stops at a failure", command: run + "-f",
			want: "runner unittest; passed test_calc.Add.test_adds @test_calc.py; failed test_calc.Add.test_each @test_calc.py; stopped"},
		{name: "when a file or a fixture fails", command: run + "broken fixture", want: "runner unittest; fault broken.py; fault fixture.py",
			outputs: map[string]string{"broken.py": "no_such_module", "fixture.py": "no database"}},
		{name: "when it finds nothing", command: "cd empty && " + run, want: "runner unittest"},
		{name: "when an import ends the process", command: run + "dies", want: "runner unittest; cut"},
		{name: "when an import exits", command: run + "leaves", want: "runner unittest; cut"},
		{name: "without the runs that a test starts", command: "true; " + run + "spawns", want: "runner unittest; passed spawns.Spawns.test_spawns @spawns.py"},
	})
}
