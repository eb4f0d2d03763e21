"""Keeps mypy's daemon in this process, which needs no socket. The arguments are mypy's own.

It prints a line of JSON when it has loaded the project, and another for each line that it reads, which says whether a file came or went.
A null says that only an ordinary run would give the right answer. It exits once it never can.
"""

import sys

sys.path[0] = sys.prefix  # The project's modules must not stand in for those below.

import gc
import json
import os
import re
import time

from mypy.dmypy_server import Server, process_start_options
from mypy.main import process_options

started, workspace, args = time.time(), sys.argv[1], sys.argv[2:]
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Plugins may print.
# The daemon cannot infer a variable's type from another scope, as mypy 1 does by default.
infers_less = not process_options(args)[1].local_partial_types
server = Server(process_start_options(args, allow_sources=True), os.path.join(workspace, "no-status-file"))
library = re.compile(r"[/\\](site|dist)-packages[/\\]")
roots, own, known = [], {}, None  # As of the last full check: the files to check, the modules that are in no library, and their layout.


def runs_old_code():
    """Reports whether a plugin has imported a file that has since changed, as Django's does with models."""
    files = [vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
    own = [file for file in files if isinstance(file, str) and file.startswith(workspace)]
    return any(not os.path.exists(file) or os.stat(file).st_ctime > started for file in own)


def misses_module(out):
    """Reports whether an error is only the daemon's, which does not see a new module in a package without __init__.py."""
    absent = re.findall(r'Module "([\w.]+)" has no attribute "(\w+)"', out)
    return any(os.path.exists(os.path.join(own[package].path, name + end)) for package, name in absent if package in own for end in ("", ".py", ".pyi"))


def layout():
    """Gives what changes when one of the project's modules changes its imports, or a file comes or goes beside it."""
    graph = server.fine_grained_manager.graph
    imports = [name in graph and (set(graph[name].dependencies), set(graph[name].suppressed)) for name in own]
    folders = {os.path.dirname(state.path) or "." for state in own.values()} | {state.path for state in own.values()}
    return imports, {folder: set(os.listdir(folder)) for folder in folders if os.path.isdir(folder)}


def check_edits():
    """Checks the project's edited modules, if nothing else has changed. A full check goes through every module of every library."""
    manager = server.fine_grained_manager
    if manager.blocking_error or layout() != known or server.find_added_suppressed(own, set(), manager.manager.search_paths):
        return None
    paths = server.fswatcher.update_changed([], [state.path for state in own.values() if server.fscache.isfile(state.path)])
    edited = [(name, state.path) for name, state in own.items() if state.path in paths]
    messages = manager.update(edited, [], followed=server.following_imports())
    server.flush_caches()
    if not manager.blocking_error and layout() == known:
        return server.increment_output(messages, [], False, 80)
    server.fswatcher.remove_watched_paths(paths)
    server.fswatcher.add_watched_paths(paths)  # They count as changed again.
    return None


def find_sources():
    return process_options(args, server_options=True, fscache=server.fscache)[0]


def check_all():
    global roots, own, known
    sources = find_sources()
    roots = [source.path for source in sources]
    result = server.check(sources, export_types=False, is_tty=False, terminal_width=80)
    if server.fine_grained_manager:
        graph = server.fine_grained_manager.graph
        own = {name: state for name, state in graph.items() if state.path and not library.search(state.path.replace(workspace, ""))}
        known = layout()
    return result


check_all()
gc.freeze()  # A collection that went through the libraries' types would take longer than a check.
moved = "true\n"
while moved:
    same_roots = known and (moved == "false\n" or [source.path for source in find_sources()] == roots)
    result = same_roots and check_edits() or check_all()
    if not server.fine_grained_manager or runs_old_code() or misses_module(result["out"]) or infers_less and "[var-annotated]" in result["out"]:
        break
    stopped = result["status"] > 1 or server.fine_grained_manager.blocking_error
    print(json.dumps(None if stopped else result["out"]), file=answers, flush=True)
    moved = sys.stdin.readline()
