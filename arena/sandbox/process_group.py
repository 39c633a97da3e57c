"""A bot's processes without the sandbox: they are timed and can be killed, on any Unix."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.limits import Limits


@dataclass(frozen=True)
class Launch:
    """What to start."""

    command: Sequence[str]
    folder: Path
    scratch: str
    environment: Mapping[str, str]
    readable: Sequence[Path]
    limits: Limits
    output: int
    """The descriptor for stdout and stderr."""


class CannotRun(Exception):
    """The command's program could not be executed. The text is the system's reason."""


class ProcessGroup:
    """The process group that a bot leads. `ConfinedGroup` fills in what this leaves empty."""

    is_frozen_between_turns = False
    listener: int | None = None
    refused_a_process = False
    peak_memory = 0

    def __init__(self, leader: "subprocess.Popen[bytes]") -> None:
        self.leader = leader

    def release(self) -> None:
        """Let the bot's own code start."""

    def freeze(self) -> None:
        pass

    def thaw(self) -> None:
        pass

    def cpu_seconds(self) -> float:
        raise NotImplementedError

    def is_kept_waiting(self) -> bool:
        """Whether it would be running if the machine were not busy."""
        return False

    def excess(self, cpu_seconds: float) -> str | None:
        """Words for a limit on resources that it has passed."""
        return None

    def measure_memory(self) -> None:
        """Bring `peak_memory` up to date."""

    def allows(self, call: int, arguments: list[int]) -> bool:
        return False

    def pin(self, path: str) -> str:
        """A name for the socket now at `path`, which the bot can't point elsewhere."""
        return path

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.leader.pid, number)

    def close(self) -> None:
        self.signal(signal.SIGKILL)
        self.leader.wait()


class OpenGroup(ProcessGroup):
    def __init__(self, launch: Launch) -> None:
        import psutil

        try:
            leader = subprocess.Popen(
                launch.command,
                cwd=launch.folder,
                env={**os.environ, **launch.environment},
                stdin=subprocess.DEVNULL,
                stdout=launch.output,
                stderr=launch.output,
                start_new_session=True,
            )
        except OSError as error:
            raise CannotRun(error.strerror) from error
        super().__init__(leader)
        self._process = psutil.Process(leader.pid)
        self._gone = psutil.Error
        self._cpu_seconds = 0.0

    def cpu_seconds(self) -> float:
        with suppress(self._gone):
            self._cpu_seconds = sum(self._process.cpu_times()[:4])
        return self._cpu_seconds
