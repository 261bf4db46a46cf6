"""Reports the results of unittest's text runner, which Django's and most scripts' runners are built on."""

import functools
import os
import re
import sys
import traceback
from types import ModuleType
from typing import Any, Callable, Dict, List, Optional, Tuple

from loopagent_journal import Journal

OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
}


def install(unittest: ModuleType) -> None:
    hook = Hook()
    for owner, name, wrapper in [
        (unittest.TestProgram, "__init__", hook.program),
        (unittest.TextTestRunner, "run", hook.run),
        (unittest.TextTestRunner, "_makeResult", hook.make_result),
    ]:
        setattr(owner, name, around(getattr(owner, name), wrapper))


def around(original: Callable[..., Any], wrapper: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    return call


class Hook:
    def __init__(self) -> None:
        # The journal of a program that is still loading its tests.
        self.loading: Optional[Journal] = None
        self.listener: Optional[Listener] = None

    def program(self, original: Callable[..., None], program: Any, *args: Any, **kwargs: Any) -> None:
        """Surrounds the import of the tests, where the process may already end."""
        journal = Journal.begin("unittest")
        if journal is None:
            return original(program, *args, **kwargs)
        self.loading, ending = journal, None
        try:
            original(program, *args, **kwargs)
        except BaseException as error:
            if self.loading and not hasattr(program, "result") and (not isinstance(error, SystemExit) or error.code):
                journal.write("fault", output=traceback.format_exc(-3))
                ending = "end"
            raise
        finally:
            if self.loading:
                self.loading = None
                # A result that we did not hear of is that of some other runner.
                journal.close("void" if hasattr(program, "result") else ending)

    def run(self, original: Callable[..., Any], runner: Any, *args: Any, **kwargs: Any) -> Any:
        journal, self.loading = self.loading or Journal.begin("unittest"), None
        if journal is None:
            return original(runner, *args, **kwargs)
        listener = self.listener = Listener(journal, runner)
        ending = None
        try:
            result = original(runner, *args, **kwargs)
            ending = "end" if listener.result is not None else "void"
            if getattr(result, "shouldStop", False):
                journal.write("stopped")
                ending = None if result.wasSuccessful() else ending
            return result
        finally:
            self.listener = None
            journal.close(ending)

    def make_result(self, original: Callable[..., Any], runner: Any) -> Any:
        result = original(runner)
        if self.listener and self.listener.runner is runner:
            self.listener.listen(result)
        return result


class Listener:
    def __init__(self, journal: Journal, runner: Any) -> None:
        self.journal, self.runner = journal, runner
        self.result: Any = None
        self.heard: Dict[int, List[Tuple[str, str]]] = {}
        self.folder = os.getcwd()

    def listen(self, result: Any) -> None:
        self.result = result
        for name in [*OUTCOMES, "addSubTest", "stopTest"]:
            setattr(result, name, around(getattr(result, name), functools.partial(self.hear, name)))

    def hear(self, name: str, original: Callable[..., Any], test: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            self.note(name, test, *args, *kwargs.values())
        except Exception:
            self.journal.write("fault", output="A result of %r could not be read.\n%s" % (test, traceback.format_exc()))
        return original(test, *args, **kwargs)

    def note(self, name: str, test: Any, *args: Any) -> None:
        """A test's subtests and clean-ups make one result."""
        if name == "stopTest":
            self.finish(test, self.heard.pop(id(test), []))
        elif name == "addSubTest":
            if args[1] is not None:
                self.heard.setdefault(id(test), []).append(("failed", "%s\n%s" % (args[0], self.describe(args[1], test))))
        elif type(test).__name__ in ("_ErrorHolder", "_FailedTest"):
            if OUTCOMES[name] == "failed":
                self.journal.write("fault", file=self.module_file(test), output="%s\n%s" % (test, self.describe(args[0], test)))
        elif hasattr(test, "test_case"):
            self.heard.setdefault(id(test.test_case), []).append(("skipped", ""))
        else:
            output = self.describe(args[0], test) if name in ("addFailure", "addError") else ""
            if name == "addUnexpectedSuccess":
                output = "It passed, and is marked as an expected failure."
            self.heard.setdefault(id(test), []).append((OUTCOMES[name], output))

    def describe(self, error: Any, test: Any) -> str:
        return self.result._exc_info_to_string(error, test)

    def finish(self, test: Any, heard: List[Tuple[str, str]]) -> None:
        if not heard:
            return
        outcomes = [outcome for outcome, _ in heard]
        name, (file, line) = test.id(), place(test)
        if name.startswith("__main__."):
            name = os.path.splitext(os.path.basename(file))[0] + name[len("__main__"):]
        self.journal.write(
            "test",
            name=name,
            title=name.rpartition(".")[2] if hasattr(test, "_dt_test") else getattr(test, "_testMethodName", name),
            file=os.path.join(self.folder, file) if file else "",
            line=line,
            outcome=next(outcome for outcome in ("failed", "passed", "skipped") if outcome in outcomes),
            output="\n".join(output for _, output in heard if output),
        )

    def module_file(self, test: Any) -> str:
        """Finds the module that failed to load, or whose fixture failed."""
        dotted = getattr(test, "_testMethodName", None) or re.sub(r".*\((.*)\)", r"\1", str(test))
        for name in (dotted, dotted.rpartition(".")[0]):
            for folder in sys.path:
                file = os.path.join(self.folder, folder, *name.split(".")) + ".py"
                if os.path.isfile(file):
                    return file
        return ""


def place(test: Any) -> Tuple[str, int]:
    doctest = getattr(test, "_dt_test", None)
    if doctest is not None:
        return doctest.filename or "", (doctest.lineno or 0) + 1
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
    method = getattr(type(test), getattr(test, "_testMethodName", ""), None)
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    return file, code.co_firstlineno if code and code.co_filename == file else 0
