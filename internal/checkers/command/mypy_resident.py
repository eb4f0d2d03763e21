"""Keeps mypy's daemon in this process, which needs no socket. The arguments are mypy's own.

It prints a line of JSON when it has loaded the project, and another for each line that it reads, which says whether a file came or went.
A null says that only an ordinary run would give the right answer. It exits once it never can.
"""

import sys

sys.path[0] = sys.prefix  # The project's modules must not stand in for those below.

import functools
import gc
import json
import os
import re
import time

from mypy.dmypy_server import Server, process_start_options
from mypy.errorcodes import UNUSED_IGNORE
from mypy.main import process_options
from mypy.modulefinder import BuildSource
from mypy.nodes import FuncDef, TypeInfo
from mypy.server.update import find_relative_leaf_module, find_targets_recursive
from mypy.typestate import type_state
from mypy.version import __version__

if tuple(map(int, __version__.split(".")[:2])) < (1, 17):
    sys.exit()  # Its daemon overlooks comments that become unused.

started, workspace, args = time.time(), sys.argv[1], sys.argv[2:]
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Plugins may print.
# The daemon cannot infer a variable's type from another scope, as mypy 1 does by default.
infers_less = not process_options(args)[1].local_partial_types
server = Server(process_start_options(args, allow_sources=True), os.path.join(workspace, "no-status-file"))
library = re.compile(r"[/\\](site|dist)-packages[/\\]")
roots, own, known = [], {}, None  # As of the last full check: the files to check, the modules that are in no library, and their layout.
stale = set()  # The modules to reload.
loaded = {}  # For each of the project's modules, as of its last load: its state, its declarations, and the errors that match whole_module.
# The daemon finds these errors only as it loads a module, and may forget them at the next update.
whole_module = re.compile(r"  \[(unused-ignore|ignore-without-code|used-before-def|possibly-undefined)\]$")
position = re.compile(r"(line|column)': -?\d+")


def in_library(path):
    return library.search(path.replace(workspace, ""))


@functools.lru_cache(maxsize=1)
def imported_files(_module_count):
    files = [vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
    return [file for file in files if isinstance(file, str) and file.startswith(workspace)]


def runs_old_code():
    """Reports whether a plugin has imported a file that has since changed, as Django's does with models."""
    return any(not os.path.exists(file) or os.stat(file).st_ctime > started for file in imported_files(len(sys.modules)))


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


def is_plain(node):
    """Reports whether a symbol is a function with no decorator and no special meaning. The daemon follows any change to one."""
    if not isinstance(node, FuncDef) or node.name.endswith("__") and node.name != "__init__":
        return False
    return not getattr(node.type, "type_guard", None) and not getattr(node.type, "type_is", None)


def declarations(state):
    """Gives a hash of what an ordinary run would cache of each of a module's symbols, without plain functions and positions."""
    hashes = {}
    for name, symbol in state.tree.names.items():
        if name != "__builtins__" and not symbol.no_serialize and not is_plain(symbol.node):
            data = symbol.serialize(state.id, name)
            if "node" in data and isinstance(symbol.node, TypeInfo):
                node, members = data["node"], symbol.node.names
                node["names"] = {key: value for key, value in node["names"].items() if key not in members or not is_plain(members[key].node)}
                node["metadata"] = position.sub("", repr(node["metadata"]))
            hashes[f"{state.id}.{name}"] = hash(repr(data))
    return hashes


def reached_by(triggers):
    manager = server.fine_grained_manager
    reached = find_targets_recursive(manager.manager, manager.graph, set(triggers), manager.deps, set())[0]
    return [name for name in reached if name in own and not manager.graph[name].ignore_all]  # A reload would end its silence.


def users(names):
    """Gives the modules that depend on some symbols, on their subclasses, or on a member of either."""
    graph = server.fine_grained_manager.graph
    classes = [symbol.node for name in own if name in graph for symbol in graph[name].tree.names.values() if isinstance(symbol.node, TypeInfo)]
    names = names | {info.fullname for info in classes if any(base.fullname in names for base in info.mro)}
    starts = tuple(f"<{name}{end}" for name in names for end in ">.[")
    return reached_by(trigger for trigger in server.fine_grained_manager.deps if trigger.startswith(starts))


def spellers(module, names):
    """Gives the importers that spell some of a module's symbols as attributes. Of one that is only passed on, mypy 1 records no use."""
    graph, endings = server.fine_grained_manager.graph, [b"." + name.rpartition(".")[2].encode() for name in names]
    importers = [graph[name] for name in own if name in graph and module in graph[name].dependencies and not graph[name].ignore_all]
    return [s.id for s in importers if server.fscache.isfile(s.path) and any(end in server.fscache.read(s.path) for end in endings)]


def may_have_unused_ignore(state):
    return state.tree.ignored_lines and (state.options.warn_unused_ignores or UNUSED_IGNORE in state.options.enabled_error_codes)


def record(name):
    manager = server.fine_grained_manager
    state = manager.graph[name]
    start = manager.manager.errors.simplify_path(state.xpath) + ":"
    errors = [line for line in manager.previous_messages if line.startswith(start) and whole_module.search(line)]
    loaded[name] = state, declarations(state), errors


def reload_stale():
    """Loads the stale modules again, and the users of what that changes.

    The daemon's own comparison overlooks much of a declaration, and when it checks a user again, it keeps some of what it inferred before.
    """
    manager = server.fine_grained_manager
    graph = manager.graph
    stale.intersection_update(name for name in own if name in graph and server.fscache.isfile(graph[name].path))
    failing = set()  # Each update checks again all that has errors, which only the last needs to.
    while stale and not manager.blocking_error:
        failing |= manager.previous_targets_with_errors
        manager.previous_targets_with_errors = set(failing if len(stale) == 1 else ())
        name, path = find_relative_leaf_module([(name, graph[name].path) for name in stale], graph)
        manager.stale = []  # What a syntax error has once held up, it would load with every update.
        manager.update([(name, path)], [], followed=server.following_imports())
        manager.flush_cache()
        if manager.blocking_error:
            manager.previous_targets_with_errors |= failing
            break
        before = loaded.get(name)
        record(name)
        if changed := before and {symbol for symbol, _ in before[1].items() ^ loaded[name][1].items()}:
            type_state.reset_all_subtype_caches()
            stale.update(users(changed), spellers(name, changed & before[1].keys()))
        if triggers := [trigger for trigger in manager.triggered if trigger.startswith("<")]:
            stale.update(user for user in reached_by(triggers) if may_have_unused_ignore(graph[user]))
        if not triggers or name not in manager.processed_targets[1:]:  # If not, an import cycle has cost it its whole_module errors.
            stale.discard(name)
    server.flush_caches()


def check_edits():
    """Checks the project's edited modules, and reports whether that is enough. A full check goes through every module of every library."""
    manager = server.fine_grained_manager
    if manager.blocking_error or layout() != known:
        return False
    if any(state.suppressed for state in own.values()) and server.find_added_suppressed(own, set(), manager.manager.search_paths):
        return False
    paths = server.fswatcher.update_changed([], [state.path for state in own.values() if server.fscache.isfile(state.path)])
    stale.update(name for name, state in own.items() if state.path in paths)
    reload_stale()
    if not manager.blocking_error and layout() == known:
        return True
    server.fswatcher.remove_watched_paths(paths)
    server.fswatcher.add_watched_paths(paths)  # They count as changed again.
    return False


def find_sources():
    return process_options(args, server_options=True, fscache=server.fscache)[0]


def check_all():
    global roots, own, known
    sources = find_sources()
    if not all(os.path.exists(source.path) for source in sources):
        server.flush_caches()
        roots = []
        return False
    roots = [source.path for source in sources]
    if known and server.following_imports():
        # A file that is no longer hidden, as by a stub, counts as changed.
        server.fswatcher.remove_watched_paths([s.path for s in sources if s.module in own and own[s.module].path != s.path])
        # The daemon would unload a library that is no longer imported module by module, and check the rest again after each.
        graph = server.fine_grained_manager.graph
        sources += [BuildSource(state.path, name, followed=True) for name, state in graph.items() if state.path and in_library(state.path)]
    server.check(sources, export_types=False, is_tty=False, terminal_width=80)
    if not server.fine_grained_manager:
        sys.exit()
    graph = server.fine_grained_manager.graph
    own = {name: state for name, state in graph.items() if state.path and not in_library(state.path)}
    for name, state in own.items():
        if not known or os.path.isdir(state.path):
            record(name)
    changed = {name for name in own.keys() | loaded.keys() if name not in loaded or loaded[name][0] is not own.get(name)}
    importers = [name for name, state in own.items() if changed.intersection(state.dependencies + state.suppressed)]
    stale.update(changed, (name for name in importers if may_have_unused_ignore(own[name])))
    for name in changed - own.keys():
        del loaded[name]
    reload_stale()
    known = layout()
    return True


check_all() or sys.exit()
gc.freeze()  # A collection that went through the libraries' types would take longer than a check.
moved = "true\n"
while moved:
    same_roots = roots and (moved == "false\n" or [source.path for source in find_sources()] == roots)
    checked = same_roots and check_edits() or check_all()
    lines = [line for line in server.fine_grained_manager.previous_messages if not whole_module.search(line)]
    out = "\n".join(lines + [line for _, _, errors in loaded.values() for line in errors])
    if runs_old_code() or misses_module(out) or infers_less and "[var-annotated]" in out:
        break
    print(json.dumps(out if checked and not server.fine_grained_manager.blocking_error else None), file=answers, flush=True)
    moved = sys.stdin.readline()
