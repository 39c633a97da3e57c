"""A Python that has loaded a library once, and forks a launcher for each script that uses it.

Every bot inherits its memory, so it is told nothing: it gets descriptors, and each child reads its own plan.
"""

import ctypes
import gc
import os
import socket
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import ModuleType

from arena.sandbox import launcher

FORK = b"fork"
"""With the descriptors of a launcher's socket and its output. Any other request is for `os.waitpid`."""
RUNNING = 1 << 16
"""In place of a status."""
_DESCRIPTORS = 64  # far more than this process ever has
_ARGUMENTS = slice(45, 47)  # in /proc/self/stat, after the name: where the command line starts and ends


def main() -> None:
    import_module(sys.argv[2])
    gc.freeze()
    with socket.socket(fileno=int(sys.argv[1])) as requests:
        control, output = _serve(requests)
    os.setsid()
    for stream in (1, 2):
        os.dup2(output, stream)
    _run(*_confined(control))


def _serve(requests: socket.socket) -> list[int]:
    """It returns only in a child."""
    requests.send(" ".join({name.partition(".")[0] for name in sys.modules}).encode())
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, 32, 2)
        if not request:
            os._exit(0)
        try:
            if request != FORK:
                ended, status = os.waitpid(*map(int, request.split()))
                answer = status if ended else RUNNING
            elif not (answer := os.fork()):
                return descriptors
        except OSError as error:
            answer = -(error.errno or 1)
        for descriptor in descriptors:
            os.close(descriptor)
        requests.send(b"%d" % answer)


def _confined(descriptor: int) -> tuple[list[str], dict[str, str]]:
    control = socket.socket(fileno=descriptor)
    plan = launcher.confine(control)
    control.detach()
    # Without an exec, nothing closes itself, and the seccomp listener is among these.
    os.closerange(3, _DESCRIPTORS)
    return plan["command"], plan["environment"]


def _run(command: list[str], environment: dict[str, str]) -> None:
    """As `python SCRIPT` would."""
    os.environ.clear()
    os.environ.update(environment)
    _retitle(command)
    path = os.path.join(os.getcwd(), command[1])
    sys.orig_argv, sys.argv, sys.path[0] = command, command[1:], os.path.dirname(os.path.realpath(path))
    sys.path_importer_cache.clear()
    sys.modules["__main__"] = script = ModuleType("__main__")
    loader = SourceFileLoader("__main__", path)
    vars(script).update(__file__=path, __cached__=None, __loader__=loader, __annotations__={})
    vars(script).update(__builtins__=sys.modules["builtins"])
    try:
        exec(compile(loader.get_data(path), path, "exec"), vars(script))
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


def _retitle(command: list[str]) -> None:
    """For `ps`."""
    with open("/proc/self/stat", "rb") as stat:
        start, end = map(int, stat.read().rpartition(b")")[2].split()[_ARGUMENTS])
    title = os.fsencode("\0".join(command))[: end - start - 1]
    ctypes.memmove(start, title.ljust(end - start, b"\0"), end - start)
