"""Whose fault a failure is. Nothing else decides that.

A bot is charged only for what it did. What the host lacks is a `HostFault`: the bot's matches wait, and
nothing is stored against it.
"""

import errno
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from arena.errors import ArenaError
from arena.model.program import Program
from arena.referee import mistakes
from arena.referee.failure import BotFailure
from arena.sandbox import grants, shortage
from arena.sandbox.process import Process
from arena.sandbox.process_group import CannotRun
from arena.sandbox.toolchains import TOOLS
from arena.text import printable

_SPARE_DESCRIPTORS = 2
_LONGEST_PATH, _MOST_SOURCES, _HEAD = 4096, 200, 1 << 14
_SYSTEM = ("/bin/", "/sbin/", "/usr/", "/opt/", "/nix/", "/snap/")
_RUNTIME = re.compile(r"[\w+-]+(\.\d+)*")  # node and python3.12, but not main.exe
_NOT_FOUND = re.compile(
    r"(?<!\S)([\w./+-]+): (?:command )?not found$|env: \W?([\w.+-]+)\W?: No such file", re.M
)
_NO_TOOL = re.compile(r"(?<![\w+/.-])([\w+-]+)`?:? (?:No such file|(?:[Cc]ommand )?not found)")
_NO_LIBRARY = re.compile(r"error while loading shared libraries: (lib[\w.+-]+): cannot open")
_NO_MODULE = re.compile(r"^ModuleNotFoundError: No module named '(\w+)'$", re.M)


class HostFault(ArenaError):
    """`reason` completes "The bot ...", and says what to mend."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The bot {reason}.")
        self.reason = reason


def is_about_a_program(reason: str) -> bool:
    """Whether a `HostFault` only says that something is not installed. Any submission can cause that."""
    return ", which is not installed. " in reason or ", which is not on PATH. " in reason


class Blame:
    """For one bot in one job. Each method gives the bot's failure or the host's."""

    def __init__(self, program: Program, root: Path, *, passed_trials: bool) -> None:
        self.has_started = False
        """Once it has, what it prints can't shift the blame: it could be trying to void a match."""
        self._program = program
        self._root = root
        self._passed_trials = passed_trials

    def for_error(self, error: OSError) -> HostFault:
        """The referee itself was refused something."""
        if isinstance(error, FileNotFoundError) and not self._program.home.is_dir():
            return HostFault(f"can't be run, since its copy {self._program.home} is missing")
        return HostFault(f"can't be run, since {shortage.in_words(error, self._root.parent)}")

    def for_command(self, error: CannotRun) -> BotFailure | HostFault:
        word, folder = self._program.command[0], self._program.home
        if error.errno == errno.ENOENT:
            for name in (word, *grants.interpreter_of(word, folder)[:1]):
                if missing := self._missing_runtime(name):
                    return missing
        advice = mistakes.about_no_build(self._program) or mistakes.about_command(word, folder, error.errno)
        return BotFailure("crash", f"could not be run: {printable(word)}: {error}. {advice}".rstrip(". "))

    def for_process(self, process: Process) -> HostFault | None:
        """A call has failed, or a decision in it. The scratch folder must still be there."""
        try:
            shortage.require_room(self._root, _SPARE_DESCRIPTORS)
            if process.breach is None and process.group.was_killed_for_memory():
                raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))
        except OSError as error:
            return self.for_error(error)
        if process.breach and process.breach.limit == "unmeasured":
            return HostFault(f"can't be run, since its limits can't be measured: {process.breach.words}")
        return None

    def for_last_words(self, failure: BotFailure) -> BotFailure | HostFault:
        """A shell, the dynamic linker or Python may have said what is not installed.

        Any bot can print such words, so its own files must bear them out.
        """
        if self.has_started or failure.kind != "crash":
            return failure
        if advice := mistakes.about_no_build(self._program):
            return BotFailure("crash", f"{failure.detail}. {advice}".rstrip("."), failure.output)
        command, folder = self._program.command, self._program.home
        if "status 127" in failure.detail and command[0] not in ("python", "python3"):
            if library := _NO_LIBRARY.search(failure.output):
                return HostFault(f"needs the library {library[1]}, which is not installed. Install it")
            if found := _NOT_FOUND.search(failure.output):
                word = found[1] or found[2]
                scripts = [folder / each for each in command if len(each) < _LONGEST_PATH]
                if word in " ".join(command) or self._has_line(re.escape(word), scripts):
                    return self._missing_runtime(word) or failure
        module = _NO_MODULE.search(failure.output)
        if module and self._passed_trials and not _is_installed(module[1]):
            sources = islice(folder.rglob("*.py"), _MOST_SOURCES)
            if self._has_line(rf"^(from|import)( .*,)? *{module[1]}\b", sources):
                return HostFault(f"needs the Python module {module[1]}, which is gone. Install it again")
        return failure

    def for_build(self, failure: BotFailure) -> BotFailure | HostFault:
        """A build may call a compiler through `make` or a script."""
        for tool in sorted(TOOLS.intersection(_NO_TOOL.findall(failure.output))):
            if missing := self._missing_runtime(tool):
                return missing
        return failure.with_advice(mistakes.about_build(failure.output))

    def _missing_runtime(self, word: str) -> HostFault | None:
        if os.sep in word:
            is_missing = word.startswith(_SYSTEM) and word.isprintable() and not os.path.exists(word)
            return HostFault(f"needs {word}, which is not installed. Install it") if is_missing else None
        is_runtime = _RUNTIME.fullmatch(word) and not mistakes.is_of_the_bot(word, self._program.home)
        if is_runtime and not grants.on_path(word):
            return HostFault(f"needs {word}, which is not on PATH. Install it, or add its folder to PATH")
        return None

    def _has_line(self, pattern: str, paths: Iterable[Path]) -> bool:
        for path in paths:
            with suppress(OSError, ValueError):
                if Path(os.path.realpath(path)).is_relative_to(self._program.home.resolve()):
                    with path.open(errors="replace") as file:
                        if re.search(pattern, file.read(_HEAD), re.MULTILINE):
                            return True
        return False


def _is_installed(module: str) -> bool:
    return module == "__main__" or find_spec(module) is not None
