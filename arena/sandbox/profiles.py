"""The two shapes of the sandbox. Both have the same walls round the host's files and the network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.limits import MB


@dataclass(frozen=True)
class Profile:
    threads: int
    open_files: int
    scratch_bytes: int
    scratch_entries: int
    scratch_period: float
    """The CPU seconds between measurements of what it has written."""
    is_build: bool = False
    """A build may write in its own folder too, make links, and run what it has written."""
    readable: tuple[Path, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    """Its PATH goes before the usual one."""


PLAY = Profile(threads=128, open_files=256, scratch_bytes=64 * MB, scratch_entries=2000, scratch_period=0.04)
BUILD = Profile(
    threads=1024,
    open_files=4096,
    scratch_bytes=2048 * MB,
    scratch_entries=100_000,
    scratch_period=0.5,
    is_build=True,
)
