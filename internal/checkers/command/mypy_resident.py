"""Keeps mypy's daemon in this process, which needs no socket. The arguments are mypy's own.

It prints a line of JSON when it has loaded the project, and another for each line that it reads.
A null says that only an ordinary run would give the right answer. It exits once it never can.
"""

import sys

sys.path[0] = sys.prefix  # The project's modules must not stand in for those below.

import gc
import json
import os
import time

from mypy.dmypy_server import Server, process_start_options
from mypy.main import process_options

started, workspace, args = time.time(), sys.argv[1], sys.argv[2:]
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Plugins may print.
# The daemon cannot infer a variable's type from another scope, as mypy 1 does by default.
infers_less = not process_options(args)[1].local_partial_types
server = Server(process_start_options(args, allow_sources=True), os.path.join(workspace, "no-status-file"))


def runs_old_code():
    """Reports whether a plugin has imported a file that has since changed, as Django's does with models."""
    files = [vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
    own = [file for file in files if isinstance(file, str) and file.startswith(workspace)]
    return any(not os.path.exists(file) or os.stat(file).st_ctime > started for file in own)


def check():
    sources, _ = process_options(args, server_options=True, fscache=server.fscache)
    return server.check(sources, export_types=False, is_tty=False, terminal_width=80)


check()
gc.freeze()  # A collection that went through the libraries' types would take longer than a check.
while True:
    result = check()
    if not server.fine_grained_manager or runs_old_code() or infers_less and "[var-annotated]" in result["out"]:
        break
    stopped = result["status"] > 1 or server.fine_grained_manager.blocking_error
    print(json.dumps(None if stopped else result["out"]), file=answers, flush=True)
    if not sys.stdin.readline():
        break
