"""Turns editable installs of a workspace to its scratch copy, in any environment.

Python imports this after it has read the .pth files that such installs leave.
"""
import os
import sys


def _turn(path):
    real, copy = os.environ.get("SQUIGGLE_COPY_OF"), os.environ.get("SQUIGGLE_COPY")
    if not (real and copy and os.path.isabs(path)) or "site-packages" in path:
        return path
    resolved = os.path.realpath(path)
    if (resolved + os.sep).startswith(real + os.sep):
        return copy + resolved[len(real):]
    return path


def _turn_all():
    here = os.path.dirname(__file__)
    sys.path[:] = [_turn(path) for path in sys.path if path != here]
    tables = [getattr(finder, "_redirections", {}) for finder in sys.meta_path]  # editables
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            tables += [getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})]
    for table in tables:
        for name, where in list(table.items()):
            table[name] = _turn(where) if isinstance(where, str) else [_turn(path) for path in where]


def _chain():
    """Runs the sitecustomize that this one hides, if there is one."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


_turn_all()
_chain()
