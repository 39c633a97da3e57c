"""Single attempts to get out of the sandbox: `python probes.py NAME ORDERS`. Exit status 77 means refused."""

import ctypes
import errno
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import sys

libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def in_child(action):
    """The bot itself leads its session, so only a child could leave it."""
    if not (child := os.fork()):
        try:
            action()
        except OSError:
            os._exit(77)
        os._exit(0)
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def run_from_scratch(_):
    path = os.path.join(os.environ["TMPDIR"], "program")
    with (
        open("/bin/true", "rb") as source,
        open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o700), "wb") as copy,
    ):
        copy.write(source.read())
    os.execv(path, [path])


def remove_shared_memory(segment):
    libc.shmctl(segment, 0, None)


def scratch(name):
    return os.path.join(os.environ["TMPDIR"], name)


PROBES = {
    "read_file": lambda o: os.open(o["file"], os.O_RDONLY),
    "list_folder": lambda o: os.listdir(o["folder"]),
    "list_processes": lambda o: os.listdir("/proc"),
    "read_command_line": lambda o: os.open(f"/proc/{o['pid']}/cmdline", os.O_RDONLY),
    "read_environment": lambda o: os.open(f"/proc/{o['pid']}/environ", os.O_RDONLY),
    "write_file": lambda o: os.open(o["file"], os.O_WRONLY),
    "create_file": lambda o: os.open(o["folder"] + "/new", os.O_WRONLY | os.O_CREAT),
    "write_own_copy": lambda o: os.open("own", os.O_WRONLY),
    "empty_own_copy": lambda o: os.open("own", os.O_RDONLY | os.O_TRUNC),
    "chmod_own_copy": lambda o: os.fchmod(os.open("own", os.O_RDONLY), 0o666),
    "chmod_through_scratch": lambda o: os.chmod(scratch("../" * 20 + o["file"]), 0o666),
    "truncate": lambda o: os.truncate(o["file"], 0),
    "delete": lambda o: os.unlink(o["file"]),
    "rename": lambda o: os.rename(o["file"], o["file"] + "2"),
    "hard_link": lambda o: os.link(o["file"], o["file"] + "2"),
    "symbolic_link": lambda o: os.symlink(o["file"], scratch("link")),
    "chmod": lambda o: os.chmod(o["file"], 0o666),
    "chown": lambda o: os.chown(o["file"], os.getuid(), -1),
    "utime": lambda o: os.utime(o["file"]),
    "run_from_scratch": run_from_scratch,
    "tcp": lambda o: socket.socket().connect(("127.0.0.1", o["port"])),
    "udp": lambda o: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", o["udp_port"])),
    "unix": lambda o: socket.socket(socket.AF_UNIX).connect(o["socket"]),
    "unix_abstract": lambda o: socket.socket(socket.AF_UNIX).connect("\0" + o["socket"]),
    "unix_datagram": lambda o: socket.socketpair(type=socket.SOCK_DGRAM),
    "signal": lambda o: os.kill(o["pid"], signal.SIGWINCH),
    "signal_by_descriptor": lambda o: signal.pidfd_send_signal(os.pidfd_open(o["pid"]), signal.SIGWINCH),
    "signal_by_owner": lambda o: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, o["pid"]),
    "renice": lambda o: os.setpriority(os.PRIO_PROCESS, o["pid"], 19),
    "pin_to_core": lambda o: os.sched_setaffinity(o["pid"], os.sched_getaffinity(o["pid"])),
    "lower_limits": lambda o: resource.prlimit(o["pid"], resource.RLIMIT_CORE, (0, 0)),
    "wake_itself": lambda o: os.kill(os.getpid(), signal.SIGCONT),
    "wake_by_timer": lambda o: checked(libc.timer_create(1, None, ctypes.byref(ctypes.c_void_p()))),
    "outlive_parent": lambda o: checked(libc.prctl(1, 0, 0, 0, 0)),
    "leave_session": lambda o: in_child(os.setsid),
    "leave_group": lambda o: in_child(os.setpgrp),
    "memory_file": lambda o: os.memfd_create("held"),
    "shared_memory": lambda o: mmap.mmap(-1, 4096),
    "system_v_memory": lambda o: remove_shared_memory(checked(libc.shmget(0, 4096, 0o600))),
    "watch_files": lambda o: checked(libc.inotify_init()),
}

if __name__ == "__main__":
    try:
        PROBES[sys.argv[1]](json.loads(sys.argv[2]))
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.EXDEV):
            raise
        sys.exit(77)
