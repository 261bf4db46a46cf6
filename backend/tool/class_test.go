package tool_test

import (
	"testing"

	"loopagent/backend/tool"
)

func TestAFailureIsClassedByItsLastTellingLine(t *testing.T) {
	for output, want := range map[string]tool.Class{
		"  raise PermissionError(x)\nFileNotFoundError: [Errno 2] No such file or directory: 'a'": tool.FileError,
		"ModuleNotFoundError: No module named 'flask'":                                            tool.ImportError,
		"Error: Cannot find module 'x'\n    at require (node:internal)":                           tool.ImportError,
		"a.c:1:10: fatal error: nope.h: No such file or directory\ncompilation terminated.":       tool.ImportError,
		"./a.go:3:1: syntax error: non-declaration statement outside function body":               tool.SyntaxError,
		"./a.go:5:9: cannot use x (variable of type int) as string value":                         tool.TypeError,
		"error[E0308]: mismatched types\n --> src/main.rs:2:18":                                   tool.TypeError,
		"Error: getaddrinfo ENOTFOUND example.invalid":                                            tool.NetworkError,
		"curl: (7) Failed to connect to localhost port 1":                                         tool.NetworkError,
		"npm ERR! code EPERM":                                                             tool.PermissionError,
		"panic: test timed out after 30s":                                                 tool.Timeout,
		"ssh: connect to host a port 22: Connection timed out":                            tool.NetworkError,
		"touch: cannot touch '/x': Read-only file system":                                 tool.PermissionError,
		"    with raises(TypeError):\nAssertionError: PermissionError not raised\nFAILED": tool.Other,
		"": tool.Other,
	} {
		if got := tool.Classify(1, output); got != want {
			t.Errorf("%q is a %s, want %s", output, got, want)
		}
	}
}
