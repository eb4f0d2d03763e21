"""Mounts the folder argv[1] at argv[2], where a name then matches in any case and Unicode form, as on macOS.

It prints a line once it serves, and unmounts at the end of its input.
"""
import os
import signal
import sys
import threading
from unicodedata import normalize

from fusepy import FUSE, Operations


def listed(folder, name):
    if os.path.lexists(os.path.join(folder, name)) or not os.path.isdir(folder):
        return name
    spellings = {normalize("NFC", entry).lower(): entry for entry in os.listdir(folder)}
    return spellings.get(normalize("NFC", name).lower(), name)


def stored(path):
    folder, name = os.path.split(path)
    if not name:
        return sys.argv[1]
    folder = stored(folder)
    return os.path.join(folder, listed(folder, name))


class Folding(Operations):
    use_ns = True
    chmod, mkdir, readlink, rmdir, unlink = map(staticmethod, (os.chmod, os.mkdir, os.readlink, os.rmdir, os.unlink))

    def __call__(self, operation, path, *args):
        return super().__call__(operation, path and stored(path), *args)

    def init(self, _):
        print(flush=True)

    def getattr(self, path, fd=None):
        info = os.lstat(path)
        times = {f"st_{kind}time": getattr(info, f"st_{kind}time_ns") for kind in "acm"}
        return times | {f"st_{key}": getattr(info, f"st_{key}") for key in "gid ino mode nlink size uid".split()}

    def rename(self, old, new):
        target = stored(new)
        os.rename(old, os.path.join(os.path.dirname(old), os.path.basename(new)) if target == old else target)

    def chown(self, path, user, group): os.lchown(path, user, group)
    def create(self, path, mode): return os.open(path, os.O_CREAT | os.O_RDWR, mode)
    def link(self, path, source): os.link(stored(source), path)
    def open(self, path, flags): return os.open(path, flags)
    def read(self, _, size, offset, fd): return os.pread(fd, size, offset)
    def readdir(self, path, _): return os.listdir(path)
    def release(self, _, fd): os.close(fd)
    def symlink(self, path, target): os.symlink(target, path)
    def truncate(self, path, size, fd=None): os.truncate(path, size)
    def write(self, _, data, offset, fd): return os.pwrite(fd, data, offset)


def stop_at_end_of_input():
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)


threading.Thread(target=stop_at_end_of_input, daemon=True).start()
try:
    FUSE(Folding(), sys.argv[2], foreground=True, nothreads=True, use_ino=True, attr_timeout=0, entry_timeout=0)
except RuntimeError as error:
    sys.exit(f"FUSE ended with status {error}")
