package results

import "testing"

const nodeResults = `runner node
	passed calc.test.js > add > adds; passed calc.test.js > add > adds #2; failed calc.test.js > add > is wrong
	skipped calc.test.js > later; skipped calc.test.js > known; passed calc.test.js > outer; passed calc.test.js > outer > inner;`

func TestNodeTestIsRead(t *testing.T) {
	outputs := map[string]string{"calc.test.js > add > is wrong": "five is not six"}
	try(t, "node", []trial{
		{name: "with modules and plain scripts", command: "node --test calc.test.js esm.mjs script.js",
			want: nodeResults + "passed esm.mjs > imports; passed script.js", outputs: outputs},
		{name: "beneath npm, with its own reporter", command: "npm_config_update_notifier=false FORCE_COLOR=1 npm test", want: nodeResults},
		{name: "from a script", command: "node calc.test.js", want: nodeResults},
		{name: "when it finds nothing", command: "cd empty && node --test", want: "runner node"},
		{name: "when a file fails to load", command: "node --test broken.js", want: "runner node; fault broken.js",
			outputs: map[string]string{"broken.js": "no-such-module"}},
		{name: "when an import or a test exits", command: "node --test dies.js leaves.js", want: "runner node; cut dies.js; cut leaves.js"},
		{name: "without the runs that a test starts", command: "node --test spawns.js", want: "runner node; passed spawns.js > spawns"},
	})
}
