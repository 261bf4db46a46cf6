package results

import "testing"

func TestCargoTestIsRead(t *testing.T) {
	const library = `runner cargo; passed src/lib.rs tests::adds @src/tests.rs
		passed src/lib.rs tests::inner::adds @src/tests.rs; skipped src/lib.rs tests::later @src/tests.rs;`
	try(t, "cargo", []trial{
		{name: "in a workspace, with doctests", command: "cargo test --workspace --no-fail-fast --color always -- --color always", recording: "cargo",
			want:    library + "failed tests/api.rs wrong; passed tax/src/lib.rs tests::adds; passed src/lib.rs - add; failed src/lib.rs - add #2",
			outputs: map[string]string{"tests/api.rs wrong": "five is not six", "src/lib.rs - add #2": "left: 5"}},
		{name: "when it stops at a failure", command: "cargo test -- --test-threads 1", recording: "cargo-stops", want: library + "failed tests/api.rs wrong; stopped"},
		{name: "when it is quiet", command: "cargo test -q", recording: "cargo-quiet",
			want: "runner cargo; failed wrong @tests/api.rs; unnamed 2 passed, 1 skipped; stopped"},
		{name: "when it does not build", command: "cargo test -F broken", recording: "cargo-broken", want: "runner cargo; fault src/lib.rs",
			outputs: map[string]string{"src/lib.rs": "mismatched types"}},
		{name: "when code exits", command: "cargo test -F dies --test api", recording: "cargo-dies", want: "runner cargo; cut tests/api.rs"},
		{name: "when code exits quietly", command: "cargo test -q -F dies", recording: "cargo-dies-quiet", want: "runner cargo; cut; unnamed 2 passed, 0 skipped"},
		{name: "when code aborts", command: "cargo test -F aborts --test api", recording: "cargo-aborts", want: "runner cargo; fault tests/api.rs; stopped"},
	})
}
