package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
)

// Class is the kind of a failure.
type Class string

// The classes of the contract.
const (
	SyntaxError     Class = "syntax_error"
	ImportError     Class = "import_error"
	PermissionError Class = "permission_error"
	NetworkError    Class = "network_error"
	FileError       Class = "file_error"
	TypeError       Class = "type_error"
	Timeout         Class = "timeout"
	Other           Class = "other"
)

type classed struct {
	error
	class Class
}

func (c classed) Unwrap() error { return c.error }

// Errorf makes an error of a known class.
func Errorf(class Class, format string, args ...any) error {
	return classed{fmt.Errorf(format, args...), class}
}

// Failure turns an error into the result that the model reads.
func Failure(err error) Result {
	return Result{Text: "Error: " + err.Error(), Class: classOf(err)}
}

func classOf(err error) Class {
	if known, ok := errors.AsType[classed](err); ok {
		return known.class
	}
	_, isPath := errors.AsType[*fs.PathError](err)
	_, isNet := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return PermissionError
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case isPath, errors.Is(err, fs.ErrNotExist):
		return FileError
	case isNet:
		return NetworkError
	default:
		return Other
	}
}

// signs lists what toolchains print for each class, in lower case. Within one line an earlier class wins.
func signs() []struct {
	class Class
	words string
} {
	return []struct {
		class Class
		words string
	}{
		{PermissionError, "permission denied|permissionerror|operation not permitted|eacces|eperm:|code eperm|access is denied|" +
			"read-only file system|accessdeniedexception|unauthorizedaccess|are you root"},
		{ImportError, "modulenotfounderror|importerror|no module named|cannot find module|module_not_found|cannot find package|" +
			"no required module provides|is not in std|unresolved import|can't find crate|undeclared crate|classnotfoundexception|" +
			"noclassdeffounderror|error: package |cannot load such file|.h: no such file|.hpp: no such file|failed to resolve import|" +
			"command not found|: not found|is not recognized as"},
		{NetworkError, "connection refused|connectionrefused|connection reset|connectionreset|connectionerror|econnrefused|econnreset|" +
			" enotfound|eai_again|etimedout|could not resolve host|name resolution|name or service not known|no such host|" +
			"network is unreachable|no route to host|connection timed out|failed to connect|couldn't connect|unknownhostexception|" +
			"connectexception|certificate verify failed|address already in use|eaddrinuse|gaierror|urlerror|dial tcp|fetch failed"},
		{Timeout, "timeouterror|timeoutexpired|timeoutexception|timed out|deadline exceeded"},
		{SyntaxError, "syntaxerror|syntax error|indentationerror|taberror|parse error|unexpected token|unexpected eof|" +
			"unclosed delimiter|error: expected|: expected '|' expected|error ts1|jsondecodeerror|unterminated"},
		{TypeError, "typeerror|attributeerror|mismatched types|incompatible type|is not assignable to|cannot use |" +
			"invalid operation:|error ts2|classcastexception|invalid conversion|cannot convert"},
		{FileError, "no such file|filenotfound|enoent|is a directory|isadirectoryerror|not a directory|notadirectoryerror|eisdir|" +
			"enotdir|file exists|fileexistserror|eexist|no space left|cannot find the path|cannot find the file|nosuchfileexception|" +
			"directory not empty"},
	}
}

// Classify names a failed command's class from its exit status and output. The last telling line decides,
// because a traceback quotes source and earlier errors before it names the one that ended the program.
func Classify(exit int, output string) Class {
	lines := strings.Split(strings.ToLower(output), "\n")
	for i := len(lines) - 1; i >= max(0, len(lines)-200); i-- {
		line := lines[i]
		if strings.Contains(line, "assertionerror") || strings.HasPrefix(line, "--- fail") {
			return Other
		}
		for _, sign := range signs() {
			for word := range strings.SplitSeq(sign.words, "|") {
				if strings.Contains(line, word) {
					return sign.class
				}
			}
		}
	}
	switch exit {
	case 124:
		return Timeout
	case 126:
		return PermissionError
	case 127:
		return ImportError
	default:
		return Other
	}
}

// Hint tells the model what usually mends a command's failure of this class.
func (c Class) Hint() string {
	switch c {
	case SyntaxError:
		return "Read the lines that the error names and mend the syntax before you run it again."
	case ImportError:
		return "A module, a name in one, or a program was not found. Look in the project's own files first, and " +
			"install only a dependency that belongs to the project."
	case PermissionError:
		return "This call will not be retried. Find another way, or say what access is needed."
	case NetworkError:
		return "Check the address and that the server is running. If there is no network, work without it."
	case FileError:
		return "Check the path with file_list; relative paths start at the workspace."
	case TypeError:
		return "Read the definition of what is being called, and make the types agree."
	case Timeout:
		return "Raise timeoutSeconds, do less at once, or use background for something that never ends."
	default:
		return ""
	}
}
