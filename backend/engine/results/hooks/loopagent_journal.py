"""Writes down what one start of a runner reports. hooks.go reads it."""

import os
import re
import time
from typing import Dict, Optional

HERE: str  # Set by loopagent_imports.
KEPT = 8000
TEST_BINARY = re.compile(r"\.test$|/deps/\w+-[0-9a-f]{16}$")


class Journal:
    # While a runner runs, any other in this process was started by one of its tests.
    current: Optional["Journal"] = None

    def __init__(self, runner: str) -> None:
        import json

        with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as file:
            settings = json.load(file)
        self.only = {(os.path.realpath(path), title) for path, title in settings["only"]}
        # Tests may replace these in their modules.
        self.encode, self.getpid = json.JSONEncoder().encode, os.getpid
        self.pid = os.getpid()
        self.file = open(os.path.join(HERE, "%020d-%d.journal" % (time.time() * 1e6, self.pid)), "ab", buffering=0)
        self.hidden = hide(settings["added"])
        self.write("begin", runner=runner, dir=os.getcwd())

    @classmethod
    def begin(cls, runner: str) -> Optional["Journal"]:
        if cls.current is not None or beneath_a_test_binary():
            return None
        try:
            cls.current = cls(runner)
        except (OSError, ValueError, AttributeError):
            return None
        return cls.current

    def write(self, kind: str, output: str = "", **fields: object) -> None:
        if len(output) > 2 * KEPT:
            output = output[:KEPT] + "\n" + output[-KEPT:]
        if self.getpid() == self.pid:
            try:
                self.file.write((self.encode(dict(fields, kind=kind, output=output)) + "\n").encode())
            except (OSError, ValueError):
                pass  # The journal then has no end, which is reported.

    def close(self, kind: Optional[str]) -> None:
        """Without a kind, the run counts as cut short."""
        if kind:
            self.write(kind)
        self.file.close()
        os.environ.update(self.hidden)
        Journal.current = None


def hide(added: Dict[str, str]) -> Dict[str, str]:
    """Takes our additions out of the environment, and returns what it held."""
    before = {name: os.environ[name] for name in added if added[name] in os.environ.get(name, "")}
    for name, value in before.items():
        separator = os.pathsep if name == "PYTHONPATH" else " "
        for ours in (added[name] + separator, separator + added[name], added[name]):
            value = value.replace(ours, "")
        if value:
            os.environ[name] = value
        else:
            del os.environ[name]
    return before


def beneath_a_test_binary() -> bool:
    """Go's and Rust's tests have no hook to take ours out of the environment. Only Linux shows them this cheaply."""
    pid = os.getppid()
    try:
        while pid > 1:
            with open("/proc/%d/environ" % pid, "rb") as file:
                if os.fsencode(HERE) not in file.read():
                    return False
            if TEST_BINARY.search(os.readlink("/proc/%d/exe" % pid)):
                return True
            with open("/proc/%d/stat" % pid, "rb") as file:
                pid = int(file.read().rpartition(b")")[2].split()[1])
    except (OSError, ValueError):
        pass
    return False
