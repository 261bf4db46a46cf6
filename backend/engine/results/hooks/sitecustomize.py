"""Loads Loop Agent's hook for a test runner when that runner is imported.

Every Python that a check starts runs this file, so it imports next to nothing, and its syntax is also Python 2's.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"unittest": "loopagent_unittest", "_pytest.config": "loopagent_pytest"}


def load(name):
    # type: (str) -> object
    from importlib.util import module_from_spec, spec_from_file_location

    if name not in sys.modules:
        spec = spec_from_file_location(name, os.path.join(HERE, name + ".py"))
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


class Finder(object):
    """Lets the other finders find a runner's module, and hooks it once it has run."""

    def find_spec(self, name, path=None, target=None):
        # type: (str, object, object) -> object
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

        def execute_and_hook(module):
            # type: (object) -> None
            del spec.loader.exec_module
            execute(module)
            try:
                load("loopagent_journal")
                load(hook).install(module)
            except Exception:
                pass  # Not the runner that the hook knows. Its output is still read.

        spec.loader.exec_module = execute_and_hook
        return spec


def step_aside():
    # type: () -> None
    """Leaves the path as it would have been, and runs the sitecustomize that this one hides."""
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Finder())
step_aside()
