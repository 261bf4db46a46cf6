"""Loads the hook for a test runner when that runner is imported."""

import os
import sys

HERE: str  # Set by sitecustomize.
HOOKS = {"unittest": "loopagent_unittest", "_pytest.config": "loopagent_pytest"}
Module = type(sys)


def load(name: str) -> Module:
    if name not in sys.modules:
        module = sys.modules[name] = Module(name)
        module.HERE = HERE
        with open(os.path.join(HERE, name + ".py"), "rb") as file:
            exec(compile(file.read(), "<%s>" % name, "exec"), module.__dict__)
    return sys.modules[name]


class Finder:
    """Lets the other finders find a runner's module, and hooks it once it has run."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        hook = HOOKS.pop(name, None)
        if hook is None:
            return None
        from importlib.util import find_spec

        try:
            spec = find_spec(name)
        finally:
            HOOKS[name] = hook  # `python -m` looks a module up before it imports it.
        # A loader that serves one file can be changed without touching other modules.
        if spec is None or not hasattr(spec.loader, "path"):
            return spec
        execute = spec.loader.exec_module

        def execute_and_hook(module: Module) -> None:
            vars(spec.loader).pop("exec_module", None)
            execute(module)
            try:
                load("loopagent_journal")
                load(hook).install(module)
            except Exception:
                pass  # Not the runner that the hook knows. Its output is still read.

        spec.loader.exec_module = execute_and_hook
        return spec


sys.meta_path.insert(0, Finder())
