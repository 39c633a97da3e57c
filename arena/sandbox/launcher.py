"""Confines its own process, and then becomes the bot.

It runs as `python -I -S launcher.py DESCRIPTOR`, so it imports only the standard library, and little
of that. The descriptor is a socket that brings the plan, and takes back the seccomp listener or an error.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import ctypes
import errno
import marshal
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PID_PLACEHOLDER = 0x3FA4E7A1
"""Stands for the bot's own process id in a seccomp filter, which is built before that is known."""
LISTENER, CONFINED, CANNOT_RUN, CANNOT_CONFINE = b"L", b"K", b"R", b"C"
"""The messages to the supervisor. An errno follows each of the last two."""

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _PR_SET_THP_DISABLE = 1, 38, 41
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_REG, _MAKE_SOCK, _REFER, _TRUNCATE = (1 << bit for bit in (7, 8, 9, 13, 14))
_ON_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = (
    (_READ_FILE | _WRITE_FILE | _TRUNCATE | _READ_DIR | _REFER)
    | (_MAKE_DIR | _MAKE_REG | _MAKE_SOCK)
    | (_REMOVE_DIR | _REMOVE_FILE)
)
_MAKE_FIFO, _MAKE_SYM = 1 << 10, 1 << 12
_BUILD = _WRITE | _EXECUTE | _MAKE_FIFO | _MAKE_SYM

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: object) -> int:
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _words(size: int, *values: int) -> bytes:
    return b"".join(value.to_bytes(size, sys.byteorder) for value in values)


def kernel_landlock_abi() -> int:
    return _call("syscall", _CREATE_RULESET, None, 0, 1)


def _drop_privileges(parent: int) -> None:
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # with this, not even root regains a capability
    _call("capset", _words(4, 0x20080522, 0), bytes(24))
    _call("prctl", _PR_SET_PDEATHSIG, _signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        sys.exit(1)


def _give_way_on_memory() -> None:
    # With huge pages, touching one entry of a large table would make 2 MB resident, on some machines.
    _libc.prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_long, (1, 0, 0, 0)))
    try:
        with open("/proc/self/oom_score_adj", "wb", buffering=0) as score:
            score.write(b"1000")  # if the host runs out, a bot goes before any program of the user's
    except (FileNotFoundError, PermissionError):
        return


def _give_way_on_waking() -> None:
    """A bot that is thawed or frozen would take the core from the referee, only to hand it straight back."""
    if os.sched_getscheduler(0) == os.SCHED_OTHER:
        _libc.sched_setscheduler(0, os.SCHED_BATCH, _words(4, 0))  # its share of a core stays the same


def _restrict_files(abi: int, readable: list[str], writable: list[str], is_build: bool) -> None:
    known = (1 << (16 if abi >= 5 else 15 if abi >= 3 else 12 + abi)) - 1
    tcp, scopes = (3 if abi >= 4 else 0), (3 if abi >= 6 else 0)
    ruleset = _call("syscall", _CREATE_RULESET, _words(8, known, tcp, scopes), 24, 0)
    for paths, rights in ((readable, _READ), (writable, _BUILD if is_build else _WRITE)):
        for path in paths:
            try:
                target = os.open(path, os.O_PATH)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                continue
            allowed = rights & known & (known if os.path.isdir(path) else _ON_FILES)
            _call("syscall", _ADD_RULE, ruleset, 1, _words(8, allowed) + _words(4, target), 0)
            os.close(target)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


def _install_filter(seccomp: int, program: bytes, flags: int) -> int:
    program = program.replace(_words(4, PID_PLACEHOLDER), _words(4, os.getpid()))

    class Header(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ushort), ("program", ctypes.c_char_p))

    return _call(
        "syscall", seccomp, _SET_MODE_FILTER, flags, ctypes.byref(Header(len(program) // 8, program))
    )


def _restrict_calls(seccomp: int, gated: bytes, ungated: bytes, control: _socket.socket) -> None:
    try:
        listener = _install_filter(seccomp, gated, _NEW_LISTENER)
    except OSError as error:
        if error.errno != errno.EBUSY:  # some containers, and WSL, hold the one listener there can be
            raise
        _install_filter(seccomp, ungated, 0)
    else:
        control.sendmsg([LISTENER], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, _words(4, listener))])


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    # A program that recurses deeply may ask for more stack, which counts as memory like any other.
    resource.setrlimit(limit, (value, hard if limit == resource.RLIMIT_STACK else value))


def confine(control: _socket.socket) -> "dict[str, Any]":
    """By the plan that `control` brings, which is returned."""
    plan: dict[str, Any] = marshal.loads(b"".join(iter(lambda: control.recv(1 << 16), b"")))
    try:
        _give_way_on_memory()
        _give_way_on_waking()
        _drop_privileges(plan["parent"])
        os.chdir(plan["folder"])
        _restrict_files(plan["abi"], plan["readable"], plan["writable"], plan["is_build"])
        _restrict_calls(plan["seccomp"], plan["gated"], plan["ungated"], control)
        for limit, value in plan["rlimits"]:
            _lower(limit, value)
    except OSError as error:
        control.send(CANNOT_CONFINE + b"%d" % (error.errno or 0))
        sys.exit(1)
    control.send(CONFINED)
    return plan


def main() -> None:
    control = _socket.socket(fileno=int(sys.argv[1]))
    os.set_inheritable(control.fileno(), False)
    plan = confine(control)
    try:
        _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)  # Python ignores it, and that is inherited
        os.execve(plan["command"][0], plan["command"], plan["environment"])
    except OSError as error:
        control.send(CANNOT_RUN + b"%d" % (error.errno or 0))
        sys.exit(1)


if __name__ == "__main__":
    main()
