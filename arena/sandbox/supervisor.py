"""Starts bots' processes, and sees that nothing is left of them."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.limits import MB, Limits
from arena.sandbox import grants, janitor
from arena.sandbox.output import Output
from arena.sandbox.process import Process
from arena.sandbox.process_group import Launch, OpenGroup, ProcessGroup
from arena.sandbox.support import landlock_abi
from arena.sandbox.watchdog import Watchdog
from arena.shipped import PACKAGE

_LONGEST_TEMPORARY_PATH = 60  # bytes: a socket's whole path must fit in about a hundred
_THREAD_POOLS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


@contextmanager
def supervise(*, sandboxed: bool) -> Iterator["Supervisor"]:
    """Raises `NoSandbox` if this machine has none. Use the supervisor from one thread, that outlives it."""
    abi = landlock_abi() if sandboxed else None
    parent = os.path.realpath(tempfile.gettempdir())
    if len(os.fsencode(parent)) > _LONGEST_TEMPORARY_PATH or not (parent.isascii() and _is_plain(parent)):
        parent = "/tmp"
    if sandboxed:
        grants.require_hidden([Path(parent)])
    root = tempfile.mkdtemp(prefix="arena-", dir=parent)
    with subprocess.Popen(
        [sys.executable, "-I", "-S", janitor.__file__, root],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as cleaner:
        assert cleaner.stdin
        watchdog = Watchdog()
        try:
            yield Supervisor(abi, Path(root), cleaner.stdin.fileno(), watchdog)
        finally:
            watchdog.stop()


def _is_plain(path: str) -> bool:
    """Whether it can stand in a URI and in PYTHONPATH as it is."""
    return all(character.isalnum() or character in "/._-" for character in path)


class Supervisor:
    def __init__(self, abi: int | None, root: Path, janitor_pipe: int, watchdog: Watchdog) -> None:
        self.root = root
        """A private folder, which is removed when the supervisor ends."""
        self._abi = abi
        self._janitor_pipe = janitor_pipe
        self._watchdog = watchdog
        # The package's parent may be a checkout, which a bot can't list. So it finds arena by a link.
        self._library = root / "lib"
        self._library.mkdir()
        (self._library / PACKAGE.name).symlink_to(PACKAGE)

    @contextmanager
    def run(
        self, command: Sequence[str], folder: Path, limits: Limits, output: Output, address_variable: str
    ) -> Iterator[Process]:
        """A new process with an empty scratch folder. Its code starts at `Process.release`."""
        if shutil.disk_usage(self.root).free < MB:
            raise ArenaError(
                f"{self.root.parent} is full, so no bot can start. Free some space, or set TMPDIR."
            )
        with ExitStack() as stack:
            scratch = tempfile.mkdtemp(prefix="", dir=self.root)
            stack.callback(_discard, scratch)
            socket_path = os.path.join(scratch, "bot.sock")
            folder = folder.resolve()
            program, needs = grants.find_program(command[0], folder)
            environment = self._environment(scratch) | {address_variable: f"unix:{socket_path}"}
            readable = [folder, self._library, *needs]
            reading, writing = os.pipe()
            os.set_blocking(reading, False)
            try:
                launch = Launch(
                    [program, *command[1:]], folder, scratch, environment, readable, limits, writing
                )
                group = self._start(launch)
            except BaseException:
                os.close(reading)
                raise
            finally:
                os.close(writing)
            self._tell_janitor(group.leader.pid)
            stack.callback(self._tell_janitor, -group.leader.pid)
            process = Process(group, socket_path, reading, output, self._watchdog)
            stack.callback(process.close)
            yield process

    def _start(self, launch: Launch) -> ProcessGroup:
        if self._abi is None:
            return OpenGroup(launch)
        from arena.sandbox.confined import ConfinedGroup

        return ConfinedGroup(launch, self._abi)

    def _environment(self, scratch: str) -> dict[str, str]:
        python_path = [self._library, *grants.extra_python_path()]
        path = grants.search_path()
        return dict.fromkeys(_THREAD_POOLS, "1") | {
            "HOME": scratch,
            "TMPDIR": scratch,
            "PATH": path if self._abi else os.pathsep.join([path, *os.get_exec_path()]),
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join(map(str, python_path)),
            "PYTHONHASHSEED": "0",  # or the order of a set could change a bot's play from run to run
            "PYTHONUNBUFFERED": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def _tell_janitor(self, group: int) -> None:
        os.write(self._janitor_pipe, b"%d\n" % group)


def _discard(scratch: str) -> None:
    with suppress(OSError):  # a child may still be dying; the janitor gets what is left
        janitor.remove_tree(scratch)
