"""The few calls into libseccomp, which knows each architecture, that compile a filter."""

import ctypes
import os
from functools import cache

ALLOW = 0x7FFF0000
NOTIFY = 0x7FC00000
_MASKED_EQUAL = 7
_OPTIMIZE, _BINARY_TREE = 8, 2


class Condition(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def failing(error_number: int) -> int:
    return 0x00050000 | error_number


def masked(argument: int, mask: int, value: int) -> Condition:
    return Condition(argument, _MASKED_EQUAL, mask, value)


def equal(argument: int, value: int) -> Condition:
    """For an `int`, of which the kernel reads the low 32 bits."""
    return masked(argument, 0xFFFFFFFF, value)


@cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL("libseccomp.so.2")
    loaded.seccomp_init.restype = ctypes.c_void_p
    return loaded


def number_of(name: str) -> int:
    """Negative for a call that this architecture lacks."""
    return int(library().seccomp_syscall_resolve_name(name.encode()))


class Filter:
    """Calls made under another architecture's numbering end the process."""

    def __init__(self, default: int) -> None:
        self.mentioned: set[int] = set()
        self._context = ctypes.c_void_p(library().seccomp_init(ctypes.c_uint32(default)))
        library().seccomp_attr_set(self._context, _OPTIMIZE, _BINARY_TREE)

    def add(self, action: int, call: str | int, *conditions: Condition) -> None:
        number = number_of(call) if isinstance(call, str) else call
        if number >= 0:
            self.mentioned.add(number)
            array = (Condition * len(conditions))(*conditions)
            add_rule = library().seccomp_rule_add_array
            _check(add_rule(self._context, ctypes.c_uint32(action), number, len(conditions), array))

    def compiled(self) -> bytes:
        # Conda's Python and uv's have no `os.memfd_create`.
        descriptor = ctypes.CDLL(None, use_errno=True).memfd_create(b"filter", 0)
        _check(-ctypes.get_errno() if descriptor < 0 else 0)
        with open(descriptor, "rb") as program:
            _check(library().seccomp_export_bpf(self._context, program.fileno()))
            library().seccomp_release(self._context)
            program.seek(0)
            return program.read()


def _check(result: int) -> None:
    if result < 0:
        raise OSError(-result, f"libseccomp: {os.strerror(-result)}")
