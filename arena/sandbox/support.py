"""Whether this machine can confine a bot."""

import os
import sys

from arena.errors import ArenaError

ABI_VARIABLE = "ARENA_LANDLOCK_ABI"
"""Caps the Landlock ABI, so that tests on a new kernel meet the gaps of an old one."""


class NoSandbox(ArenaError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Bots can't be sandboxed here: {reason}.\n"
            "If you trust every bot, --no-sandbox runs them with all your rights."
        )


def landlock_abi() -> int:
    """The Landlock ABI to use. Raises `NoSandbox` if a part of the sandbox is missing."""
    if sys.platform != "linux":
        raise NoSandbox(f"the sandbox needs Linux, and this is {sys.platform}")
    from arena.sandbox import launcher, seccomp

    try:
        abi = launcher.kernel_landlock_abi()
    except OSError:
        abi = 0
    cap = os.environ.get(ABI_VARIABLE, "")
    abi = min(abi, int(cap)) if cap.isdecimal() else abi
    if not abi:
        raise NoSandbox(
            f"Linux {os.uname().release} offers no Landlock. It needs 5.13 or newer, "
            "with `landlock` among its security modules"
        )
    try:
        seccomp.library()
    except OSError:
        raise NoSandbox("libseccomp is missing. Its package is called libseccomp2 or libseccomp") from None
    return abi
