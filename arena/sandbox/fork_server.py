"""Starting a Python script by a fork, in a tenth of the time that Python and its imports take. Linux only."""

import os
import re
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from arena.sandbox.fork_server_main import FORK, RUNNING
from arena.sandbox.process_group import STACK, Launch

_MAIN = "from arena.sandbox.fork_server_main import main; main()"
_SCRIPT = re.compile(r"[^-\0][^\0]*\.py")
_LONGEST_SCRIPT = 1 << 20


class ForkServer:
    """Its process starts when it is first needed, and its children end with it."""

    def __init__(self, library: str, folder: Path, environment: Mapping[str, str]) -> None:
        """`library` is the module to load. `environment` is a bot's, since Python reads some of it once."""
        self._library, self._folder, self._environment = library, folder, environment
        self._imports_it = re.compile(rb"^(from|import) %b\b" % re.escape(library).encode(), re.MULTILINE)
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._loaded: set[str] = set()

    @property
    def pid(self) -> int:
        assert self._running
        return self._running[0].pid

    def suits(self, launch: Launch) -> bool:
        """Whether the script would load the very same modules by itself."""
        program, *words = launch.command
        if (
            program != sys.executable
            or launch.profile.is_build
            or not (words and _SCRIPT.fullmatch(words[0]))
        ):
            return False
        if launch.environment["PYTHONPATH"] != self._environment["PYTHONPATH"]:
            return False
        script = Path(os.path.realpath(launch.folder / words[0]))
        if not (script.is_relative_to(launch.folder) and os.path.isfile(script)):
            return False
        with script.open("rb") as file:
            source = file.read(_LONGEST_SCRIPT)
        if not self._imports_it.search(source) or b"sys.path" in source:
            return False
        if resource.getrlimit(resource.RLIMIT_STACK)[0] != STACK:  # threads take their size from it
            return False
        self._start()
        return self._loaded.isdisjoint(name.partition(".")[0] for name in os.listdir(script.parent))

    def fork(self, control: int, output: int) -> "Forked":
        return Forked(self, self._ask(FORK, [control, output]))

    def status_of(self, pid: int, options: int) -> int | None:
        status = self._ask(b"%d %d" % (pid, options), [])
        return None if status == RUNNING else os.waitstatus_to_exitcode(status)

    def close(self) -> None:
        if self._running:
            with self._running[0] as process, self._running[1]:
                process.kill()

    def _start(self) -> None:
        if self._running:
            return
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-c", _MAIN, str(theirs.fileno()), self._library],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,  # as a bot's is
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._running = process, ours
        self._loaded = set(ours.recv(1 << 16).decode().split())

    def _ask(self, request: bytes, descriptors: list[int]) -> int:
        """`EOFError` ends a worker, so a bot that dies with this server is not charged for it."""
        assert self._running
        try:
            socket.send_fds(self._running[1], [request], descriptors)
            answer = int(self._running[1].recv(16))
        except (ConnectionError, ValueError):
            raise EOFError("the process that starts Python bots has ended") from None
        if answer < 0:
            raise OSError(-answer, os.strerror(-answer))
        return answer


class Forked:
    """A `Leader`. Its id stays its own until it is waited for."""

    def __init__(self, server: ForkServer, pid: int) -> None:
        self.pid = pid
        self._server = server
        self._status: int | None = None

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self._status is None:
            self._status = self._server.status_of(self.pid, options)
        return self._status

    def wait(self, timeout: float | None = None) -> int:
        ends = time.monotonic() + (timeout or 0)
        while (status := self.poll(0 if timeout is None else os.WNOHANG)) is None:
            if time.monotonic() >= ends:
                raise subprocess.TimeoutExpired("a bot", timeout or 0)
            time.sleep(0.005)
        return status
