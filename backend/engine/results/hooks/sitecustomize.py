"""Every Python that a check starts runs this file, so it imports next to nothing, and its syntax is also Python 2's."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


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
    # Code under a name in angle brackets stays out of the project's coverage.
    with open(os.path.join(HERE, "loopagent_imports.py"), "rb") as file:
        exec(compile(file.read(), "<loopagent_imports>", "exec"), {"__name__": "loopagent_imports", "HERE": HERE})
step_aside()
