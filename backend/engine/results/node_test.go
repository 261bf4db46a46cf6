package results

import "testing"

const nodeResults = `runner node
	passed calc.test.js > add > adds; passed calc.test.js > add > adds #2; failed calc.test.js > add > is wrong
	skipped calc.test.js > later; skipped calc.test.js > known; passed calc.test.js > outer; passed calc.test.js > outer > inner;`

func TestNodeTestIsRead(t *testing.T) {
	const unhooked = `runner node; passed add > adds @; passed add > adds #2 @; failed add > is wrong @
		skipped later @; skipped known @; passed outer > inner @; fault broken.js;`
	outputs := map[string]string{"calc.test.js > add > is wrong": "five is not six"}
	try(t, "node", []trial{
		{name: "with modules and plain scripts", command: "node --test calc.test.js esm.mjs script.js",
			want: nodeResults + "passed esm.mjs > imports; passed script.js", outputs: outputs},
		{name: "beneath npm, with its own reporter", command: "npm_config_update_notifier=false FORCE_COLOR=1 npm test", want: nodeResults},
		{name: "without a trace in its coverage", command: "node --test --experimental-test-coverage esm.mjs",
			want: "runner node; passed esm.mjs > imports", shown: []string{"coverage report"}, hidden: []string{"preload"}},
		{name: "from a script", command: "node calc.test.js", want: nodeResults},
		{name: "from TAP where NODE_OPTIONS is replaced", command: "NODE_OPTIONS= node --test --test-reporter=tap calc.test.js broken.js",
			want: unhooked, outputs: map[string]string{"add > is wrong": "five is not six"}},
		{name: "from its spec reporter where NODE_OPTIONS is replaced", command: "NODE_OPTIONS= node --test --test-reporter=spec calc.test.js broken.js",
			want: unhooked + "unnamed 1 passed, 0 skipped", outputs: map[string]string{"add > is wrong": "five is not six"}},
		{name: "when it finds nothing", command: "cd empty && node --test", want: "runner node"},
		{name: "when a file fails to load", command: "node --test broken.js", want: "runner node; fault broken.js",
			outputs: map[string]string{"broken.js": "no-such-module"}},
		{name: "when an import or a test exits", command: "node --test dies.js leaves.js", want: "runner node; cut dies.js; cut leaves.js"},
		{name: "without the runs that a test starts", command: "node --test spawns.js", want: "runner node; passed spawns.js > spawns"},
	})
}

// The projects of the other JavaScript runners declare the same tests.
const (
	scriptFailure = "failed test/calc.test.js > add > is wrong;"
	scriptCalc    = scriptFailure + `passed test/calc.test.js > add > adds
		skipped test/calc.test.js > add > later; passed test/calc.test.js > stands alone;`
	scriptResults = scriptCalc + "passed test/more.test.js > is fine;"
	scriptBroken  = "fault extra/broken.test.js;"
	scriptCounts  = "unnamed 3 passed, 1 skipped;"
)

func scriptOutputs() map[string]string {
	return map[string]string{"test/calc.test.js > add > is wrong": "five is not six", "extra/broken.test.js": "no-such-module"}
}

func TestJestIsRead(t *testing.T) {
	try(t, "jest", []trial{
		{name: "with a file that fails to load", command: "jest test/ broken", recording: "jest",
			want: "runner jest;" + scriptResults + scriptBroken, outputs: scriptOutputs()},
		{name: "beneath npm, with its own reporter", command: "npm test", recording: "jest-npm", want: "runner jest;" + scriptResults},
		{name: "from its output where NODE_OPTIONS is replaced", command: "NODE_OPTIONS= jest --colors test/ broken", recording: "jest-plain",
			want: "runner jest;" + scriptFailure + scriptBroken + scriptCounts, outputs: scriptOutputs()},
		{name: "when it bails", command: "jest -i --no-cache --bail test/", recording: "jest-bails", want: "runner jest; stopped;" + scriptCalc},
		{name: "when it finds nothing", command: "jest zzz", recording: "jest-nothing", want: "runner jest"},
		{name: "when an import exits", command: "jest dies", recording: "jest-dies", want: "runner jest; cut"},
	})
}

func TestVitestIsRead(t *testing.T) {
	need(t, "vitest", "--version")
	const run = "vitest run --globals --no-cache "
	try(t, "vitest", []trial{
		{name: "with files that fail to load or exit", command: run,
			want: "runner vitest; fault extra/dies.test.js;" + scriptResults + scriptBroken, outputs: scriptOutputs(), shown: []string{"Failed Tests"}},
		{name: "beneath npm, with its own reporter", command: "npm_config_update_notifier=false npm test", want: "runner vitest;" + scriptResults},
		{name: "beside the reporters of its configuration", command: run + "-c junit.config.js test/; cat report.xml",
			want: "runner vitest;" + scriptResults, shown: []string{"<testcase"}, hidden: []string{"Failed Tests"}},
		{name: "from its output where NODE_OPTIONS is replaced", command: "NODE_OPTIONS= " + run + "test/ broken",
			want: "runner vitest;" + scriptFailure + scriptBroken + scriptCounts, outputs: scriptOutputs()},
		{name: "from TAP", command: "NODE_OPTIONS= " + run + "--reporter=tap test/", want: "runner tap;" + scriptResults},
		{name: "when it bails", command: run + "--bail 1 calc", want: "runner vitest; stopped; passed test/calc.test.js > add > adds;" + scriptFailure},
		{name: "when it finds nothing", command: run + "nothing", want: "runner vitest"},
		{name: "when its set-up exits", command: run + "-c leaves.config.js", want: "runner vitest; cut"},
	})
}

func TestMochaIsRead(t *testing.T) {
	try(t, "mocha", []trial{
		{name: "with a hook that fails", command: "mocha test extra/hook.test.js", recording: "mocha",
			want:    "runner mocha; fault extra/hook.test.js; stopped;" + scriptResults,
			outputs: map[string]string{"test/calc.test.js > add > is wrong": "five is not six", "extra/hook.test.js": "no database"}},
		{name: "beneath npm, with its own reporter", command: "npm test", recording: "mocha-npm", want: "runner mocha;" + scriptResults},
		{name: "from its output where NODE_OPTIONS is replaced", command: "NODE_OPTIONS= mocha --color test extra/hook.test.js", recording: "mocha-plain",
			want: "runner mocha; failed add > is wrong @; fault;" + scriptCounts, outputs: map[string]string{"add > is wrong": "five is not six", "": "no database"}},
		{name: "when a file fails to load", command: "mocha extra/broken.test.js", recording: "mocha-broken", want: "runner mocha; fault"},
		{name: "when an import exits", command: "mocha extra/dies.test.js", recording: "mocha-dies", want: "runner mocha; cut"},
	})
}

func TestBunIsRead(t *testing.T) {
	const all = "runner bun; skipped test/more.test.js > is planned;" + scriptResults
	try(t, "bun", []trial{
		{name: "with a file that fails to load", command: "bun test test/ broken", recording: "bun", want: all + scriptBroken, outputs: scriptOutputs()},
		{name: "in a folder, with colour", command: "cd test && FORCE_COLOR=1 bun test", recording: "bun-colour", want: all},
		{name: "when it is quiet", command: "AGENT=1 bun test test/", recording: "bun-quiet", want: "runner bun; unnamed 3 passed, 2 skipped;" + scriptFailure},
		{name: "when it bails", command: "bun test --bail calc", recording: "bun-bails",
			want: "runner bun; stopped; passed test/calc.test.js > add > adds;" + scriptFailure},
		{name: "when it finds nothing", command: "bun test nothing", recording: "bun-nothing", want: "runner bun"},
		{name: "when an import exits", command: "bun test dies", recording: "bun-dies", want: "runner bun; cut"},
	})
}
